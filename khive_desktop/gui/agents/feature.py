from khive_desktop.gui.feature import Feature


class AgentsFeature(Feature):
    pass
