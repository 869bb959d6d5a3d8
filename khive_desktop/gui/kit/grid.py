"""The look and the keys that the window's tables share."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTableView

from khive_desktop.gui.kit.widgets import bind_key


class Grid(QTableView):
    """A table of which whole rows are selected."""

    copy_requested = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        bind_key(self, "Ctrl+C", self.copy_requested.emit, "Copy the selected rows")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def allow_sorting(self) -> None:
        """It only moves the header's sort indicator. A click on a heading then selects nothing."""
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        bind_key(self, "Alt+Up", self.sort_up, "Sort up by this column")
        bind_key(self, "Alt+Down", self.sort_down, "Sort down by this column")

    def sort_up(self) -> None:
        self.horizontalHeader().setSortIndicator(max(self.currentIndex().column(), 0), Qt.SortOrder.AscendingOrder)

    def sort_down(self) -> None:
        self.horizontalHeader().setSortIndicator(max(self.currentIndex().column(), 0), Qt.SortOrder.DescendingOrder)
