from khive_desktop.gui.merge.dialog import MergeDialog

__all__ = ["MergeDialog"]
