from khive_desktop.gui.feature import Feature


class DuplicatesFeature(Feature):
    pass
