"""A table of text in which some cells are drop-down lists."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import as_tooltip


class Choice(NamedTuple):
    """`name` is for a screen reader. A choice of one is shown, and cannot be changed."""

    name: str
    titles: Mapping[Any, str]
    chosen: Any
    on_choice: Callable[[Any], object]


class ChoiceTable(QTableWidget):
    """A list is made only when its cell comes into sight, since a file may have a thousand columns."""

    def __init__(self, name: str, column_width: int) -> None:
        super().__init__()
        self._cells: Sequence[Sequence[str | Choice]] = []
        self._shown: set[tuple[int, int]] = set()
        self.setAccessibleName(name)
        self.setProperty("role", "boxed")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        # Tab goes to its lists. The table would hand the keyboard straight back to one.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setStyleSheet(f"QTableView::item {{ padding: 2px {GAP_S}px; }}")
        across = self.horizontalHeader()
        down = self.verticalHeader()
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setDefaultSectionSize(column_width)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setStretchLastSection(True)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.hide()
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.valueChanged.connect(self._fill_what_shows)
        across.sectionResized.connect(self._fill_what_shows)

    def show_cells(self, headers: Sequence[str], cells: Sequence[Sequence[str | Choice]]) -> None:
        """The lists that are there already are kept, and so are the focus and the scrolling."""
        self._cells = []
        self.setColumnCount(len(headers))
        self.setRowCount(len(cells))
        self.setHorizontalHeaderLabels([" ".join(header.split()) for header in headers])
        line = self.fontMetrics().height()
        for row, each in enumerate(cells):
            self.setRowHeight(row, line + (GAP_L + GAP_S if any(isinstance(cell, Choice) for cell in each) else GAP_M))
        self._cells = cells
        self._shown = set()
        self._fill_what_shows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill_what_shows()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill_what_shows()

    def _fill_what_shows(self) -> None:
        if not (self._cells and self.isVisible()):
            return
        size = self.viewport().size()
        # One more each way, so that the keyboard can move on to it.
        rows = _span(self.rowAt(0), self.rowAt(size.height()), self.rowCount())
        columns = _span(self.columnAt(0), self.columnAt(size.width()), self.columnCount())
        for row, column in ((row, column) for row in rows for column in columns):
            if (row, column) not in self._shown:
                self._shown.add((row, column))
                self._fill(row, column, self._cells[row][column] if column < len(self._cells[row]) else "")

    def _fill(self, row: int, column: int, cell: str | Choice) -> None:
        if isinstance(cell, str):
            item = QTableWidgetItem(cell)
            item.setToolTip(as_tooltip(cell))
            self.setItem(row, column, item)
            return
        box = self.cellWidget(row, column)
        if not isinstance(box, ChoiceBox):
            box = ChoiceBox(cell.on_choice)
            self.setCellWidget(row, column, box)
        box.on_choice = cell.on_choice
        box.offer(cell.titles, cell.chosen).setAccessibleName(cell.name)
        box.setEnabled(len(cell.titles) > 1)


def _span(first: int, last: int, count: int) -> range:
    return range(max(first - 1, 0), count if last < 0 else min(last + 2, count))
