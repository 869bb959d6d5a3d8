"""The table of one page of matches."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTableView

from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.features.library.copying import spreadsheet_text
from khive_desktop.gui.features.library.query.sheet import Heading, cell_text, headings_of
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_XL
from khive_desktop.gui.kit.widgets import as_tooltip, popup_menu
from khive_desktop.model.query.syntax import Order, Query
from khive_desktop.model.records import shortened

_NO_PARENT = QModelIndex()
_WIDEST = 320
_MEASURED_ROWS = 40
_SHOWN_OF_A_CELL = 200


class _Matches(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.page = Page([], [], has_more=False)
        self.columns: list[Heading] = []

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.page.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.columns[section].title if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return shortened(self.text(index.row(), index.column()), _SHOWN_OF_A_CELL)
        return as_tooltip(self.text(index.row(), index.column())) if role == Qt.ItemDataRole.ToolTipRole else None

    def text(self, line: int, place: int) -> str:
        return cell_text(self.value(line, place))

    def value(self, line: int, place: int) -> Any:
        return self.page.rows[line].get(self.columns[place].key)

    def seq(self, index: Index) -> int | None:
        slot = self.columns[index.column()].slot
        return None if slot is None else self.page.matches[index.row()].at(slot)

    def replace(self, page: Page, columns: list[Heading]) -> None:
        self.beginResetModel()
        self.page = page
        self.columns = columns
        self.endResetModel()


class MatchGrid(Grid):
    """`picked` and `chosen` give the seq of a cell's record: to inspect, and to show on the map."""

    picked = Signal(object)
    chosen = Signal(object)
    #: The `Order` of a heading that was clicked, or `None`.
    sort_requested = Signal(object)
    #: How many rows.
    copied = Signal(int)

    def __init__(self) -> None:
        super().__init__("Matches")
        self.matches = _Matches(self)
        self.setModel(self.matches)
        self.allow_sorting()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._pick)
        self.selectionModel().currentColumnChanged.connect(self._pick)
        self.clicked.connect(self._pick)
        self.activated.connect(self._choose)
        self.customContextMenuRequested.connect(self._open_menu)
        self.copy_requested.connect(self._copy_rows)

    def show_page(self, query: Query, page: Page, sorted_by: Order | None) -> None:
        columns = headings_of(query, page)
        if page.matches[:1] != self.matches.page.matches[:1]:
            self.scrollToTop()
        if columns != self.matches.columns:
            self._fill(page, columns)
            self._fit_columns()
        elif page != self.matches.page:
            self._fill(page, columns)
        if sorted_by is None:
            with QSignalBlocker(self):
                self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _sort(self, place: int, way: Qt.SortOrder) -> None:
        is_descending = way == Qt.SortOrder.DescendingOrder
        columns = self.matches.columns
        self.sort_requested.emit(Order(columns[place].column, is_descending) if 0 <= place < len(columns) else None)

    def _fill(self, page: Page, columns: list[Heading]) -> None:
        """Stays on the same match, if it is still there."""
        model = self.matches
        current = self.currentIndex()
        was_on = model.page.matches[current.row()] if current.isValid() else None
        place = current.column()
        model.replace(page, columns)
        if was_on in page.matches:
            index = model.index(page.matches.index(was_on), place)
            with QSignalBlocker(self):
                flags = QItemSelectionModel.SelectionFlag
                self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def _fit_columns(self) -> None:
        model = self.matches
        for place, column in enumerate(model.columns):
            texts = [model.index(line, place).data() for line in range(min(model.rowCount(), _MEASURED_ROWS))]
            widest = max(map(self.fontMetrics().horizontalAdvance, [column.title + "  ", *texts]))
            self.setColumnWidth(place, min(widest + GAP_XL, _WIDEST))

    def _pick(self) -> None:
        current = self.currentIndex()
        if current.isValid() and self.selectionModel().hasSelection() and (seq := self.matches.seq(current)):
            self.picked.emit(seq)

    def _choose(self, index: QModelIndex) -> None:
        if seq := self.matches.seq(index):
            self.chosen.emit(seq)

    def _open_menu(self, at: QPoint) -> None:
        menu = popup_menu(self)
        current = self.currentIndex()
        copy = menu.addAction("Copy the selected rows\tCtrl+C", self._copy_rows)
        copy.setEnabled(self.selectionModel().hasSelection())
        menu.addAction("Copy this page, with its headings", self._copy_page)
        if current.isValid():
            seq = self.matches.seq(current)
            text = self.matches.text(current.row(), current.column())
            menu.addAction("Copy this cell's text", lambda: QGuiApplication.clipboard().setText(text))
            menu.addAction("Show this record on the map\tEnter", lambda: self.chosen.emit(seq)).setEnabled(bool(seq))
            menu.addAction("Sort up by this column\tAlt+Up", self.sort_up)
            menu.addAction("Sort down by this column\tAlt+Down", self.sort_down)
        menu.popup(self.viewport().mapToGlobal(at))

    def _copy_rows(self) -> None:
        if lines := sorted(index.row() for index in self.selectionModel().selectedRows()):
            self._copy(lines, [])

    def _copy_page(self) -> None:
        self._copy(range(self.matches.rowCount()), [[heading.title for heading in self.matches.columns]])

    def _copy(self, lines: Sequence[int], above: list[list[str]]) -> None:
        model = self.matches
        values = ([model.value(line, place) for place in range(len(model.columns))] for line in lines)
        QGuiApplication.clipboard().setText(spreadsheet_text([*above, *values]))
        self.copied.emit(len(lines))
