from khive_desktop.gui.feature import Feature


class TasksFeature(Feature):
    pass
