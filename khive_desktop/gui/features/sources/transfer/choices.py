"""A table of text in which some cells are drop-down lists."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.model.own_words import Sort, Vocabulary


class Choice(NamedTuple):
    """`name` is for a screen reader. A choice of one is shown, and cannot be changed."""

    name: str
    titles: Mapping[Any, str]
    chosen: Any
    on_choice: Callable[[Any], object]


class WordChoice(NamedTuple):
    """A kind or a relation, which may be typed."""

    name: str
    sort: Sort
    titles: Mapping[str, str]
    words: Vocabulary
    chosen: str
    on_choice: Callable[[str], object]


Cell = str | Choice | WordChoice


class PreviewWordBox(WordBox):
    """Enter does not import, and leaving it keeps what was typed: the choice changes only the preview."""

    def __init__(self, sort: Sort, on_choice: Callable[[str], object]) -> None:
        super().__init__(sort, acts_at_once=True)
        self.on_choice = on_choice
        self.chosen.connect(self._tell)

    def _tell(self, word: str) -> None:
        self._standing = word
        self.on_choice(word)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.line.isModified() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._confirm()
        super().focusOutEvent(event)


class ChoiceTable(QTableWidget):
    """A list is made only when its cell comes into sight, since a file may have a thousand columns."""

    def __init__(self, name: str, column_width: int) -> None:
        super().__init__()
        self._cells: Sequence[Sequence[Cell]] = []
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

    def show_cells(self, headers: Sequence[str], cells: Sequence[Sequence[Cell]]) -> None:
        """The lists that are there already are kept, and so are the focus and the scrolling."""
        self._cells = []
        self.setColumnCount(len(headers))
        self.setRowCount(len(cells))
        self.setHorizontalHeaderLabels([" ".join(header.split()) for header in headers])
        line = self.fontMetrics().height()
        for row, each in enumerate(cells):
            self.setRowHeight(row, line + (GAP_M if all(isinstance(cell, str) for cell in each) else GAP_L + GAP_S))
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

    def _fill(self, row: int, column: int, cell: Cell) -> None:
        if isinstance(cell, str):
            self.removeCellWidget(row, column)
            item = QTableWidgetItem(cell)
            item.setToolTip(as_tooltip(cell))
            self.setItem(row, column, item)
            return
        self.takeItem(row, column)
        box = self.cellWidget(row, column)
        if isinstance(cell, WordChoice):
            if not isinstance(box, PreviewWordBox):
                box = PreviewWordBox(cell.sort, cell.on_choice)
                self.setCellWidget(row, column, box)
            box.on_choice = cell.on_choice
            box.offer(cell.titles, cell.words, cell.chosen).setAccessibleName(cell.name)
            return
        if not isinstance(box, ChoiceBox):
            box = ChoiceBox(cell.on_choice)
            self.setCellWidget(row, column, box)
        box.on_choice = cell.on_choice
        box.offer(cell.titles, cell.chosen).setAccessibleName(cell.name)
        box.setEnabled(len(cell.titles) > 1)


def _span(first: int, last: int, count: int) -> range:
    return range(max(first - 1, 0), count if last < 0 else min(last + 2, count))
