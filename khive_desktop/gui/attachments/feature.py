from khive_desktop.gui.feature import Feature


class AttachmentsFeature(Feature):
    pass
