from khive_desktop.gui.feature import Feature


class PagesFeature(Feature):
    pass
