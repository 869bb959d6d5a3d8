"""The editor and what is shown beside it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from khive_desktop.gui.kit.theme import GAP_M

_LEAST_WIDTH_FOR_TWO_COLUMNS = 560


class Halves(QSplitter):
    """Side by side, or one above the other where each would be too narrow."""

    def __init__(self, *halves: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=GAP_M)
        self.setStyleSheet("QSplitter::handle { background: none; }")
        for half in halves:
            self.addWidget(half)
        self.setSizes([1000] * len(halves))

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= _LEAST_WIDTH_FOR_TWO_COLUMNS
        self.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)
        super().resizeEvent(event)
