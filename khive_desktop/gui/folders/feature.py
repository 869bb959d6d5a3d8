from khive_desktop.gui.feature import Feature


class FoldersFeature(Feature):
    pass
