from khive_desktop.gui.feature import Feature


class MeaningFeature(Feature):
    pass
