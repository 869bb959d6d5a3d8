from khive_desktop.gui.feature import Feature


class RepositoriesFeature(Feature):
    pass
