from khive_desktop.gui.feature import Feature


class MemoriesFeature(Feature):
    pass
