from khive_desktop.gui.feature import Feature


class QueryFeature(Feature):
    pass
