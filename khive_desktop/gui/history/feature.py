from khive_desktop.gui.feature import Feature


class HistoryFeature(Feature):
    pass
