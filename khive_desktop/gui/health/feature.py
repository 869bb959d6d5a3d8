from khive_desktop.gui.feature import Feature


class HealthFeature(Feature):
    pass
