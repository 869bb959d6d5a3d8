"""The table of one page of matches."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTableView

from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.features.library.copying import spreadsheet_text
from khive_desktop.gui.features.library.query.sheet import Column, cell_text, columns_of, sort_key
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_XL
from khive_desktop.gui.kit.widgets import as_tooltip, popup_menu
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.records import shortened

_NO_PARENT = QModelIndex()
_WIDEST = 320
_MEASURED_ROWS = 40
_SHOWN_OF_A_CELL = 200


class _Matches(QAbstractTableModel):
    """`order` holds the place in the page of each line of the table."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.page = Page([], [], has_more=False)
        self.columns: list[Column] = []
        self.order: list[int] = []

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.order)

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
        return self.page.rows[self.order[line]].get(self.columns[place].key)

    def seq(self, index: Index) -> int:
        return self.page.matches[self.order[index.row()]].at(self.columns[index.column()].slot)

    def replace(self, page: Page, columns: list[Column], sorted_by: int, *, descending: bool) -> None:
        self.beginResetModel()
        self.page = page
        self.columns = columns
        self.order = list(range(len(page.rows)))
        if 0 <= sorted_by < len(columns):
            self.order.sort(key=lambda at: sort_key(page.rows[at].get(columns[sorted_by].key)), reverse=descending)
        self.endResetModel()


class MatchGrid(Grid):
    """`picked` and `chosen` give the seq of a cell's record: to inspect, and to show on the map."""

    picked = Signal(object)
    chosen = Signal(object)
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
        header.sortIndicatorChanged.connect(lambda: self._fill(self.matches.page, self.matches.columns))
        self.selectionModel().selectionChanged.connect(self._pick)
        self.selectionModel().currentColumnChanged.connect(self._pick)
        self.clicked.connect(self._pick)
        self.activated.connect(lambda index: self.chosen.emit(self.matches.seq(index)))
        self.customContextMenuRequested.connect(self._open_menu)
        self.copy_requested.connect(self._copy_rows)

    def show_page(self, query: Query, page: Page) -> None:
        columns = columns_of(query, page)
        if page.matches[:1] != self.matches.page.matches[:1]:
            self.scrollToTop()
        if columns != self.matches.columns:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._fill(page, columns)
            self._fit_columns()
        elif page != self.matches.page:
            self._fill(page, columns)

    def _fill(self, page: Page, columns: list[Column]) -> None:
        """Stays on the same match, if it is still there."""
        model = self.matches
        header = self.horizontalHeader()
        current = self.currentIndex()
        was_on = model.page.matches[model.order[current.row()]] if current.isValid() else None
        place = current.column()
        is_descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        model.replace(page, columns, header.sortIndicatorSection(), descending=is_descending)
        if was_on in page.matches:
            index = model.index(model.order.index(page.matches.index(was_on)), place)
            with QSignalBlocker(self):
                flags = QItemSelectionModel.SelectionFlag
                self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def _fit_columns(self) -> None:
        model = self.matches
        for place, column in enumerate(model.columns):
            texts = [model.index(line, place).data() for line in range(min(len(model.order), _MEASURED_ROWS))]
            widest = max(map(self.fontMetrics().horizontalAdvance, [column.title + "  ", *texts]))
            self.setColumnWidth(place, min(widest + GAP_XL, _WIDEST))

    def _pick(self) -> None:
        if self.currentIndex().isValid() and self.selectionModel().hasSelection():
            self.picked.emit(self.matches.seq(self.currentIndex()))

    def _open_menu(self, at: QPoint) -> None:
        menu = popup_menu(self)
        current = self.currentIndex()
        copy = menu.addAction("Copy the selected rows\tCtrl+C", self._copy_rows)
        copy.setEnabled(self.selectionModel().hasSelection())
        if current.isValid():
            seq = self.matches.seq(current)
            text = self.matches.text(current.row(), current.column())
            menu.addAction("Copy this cell's text", lambda: QGuiApplication.clipboard().setText(text))
            menu.addAction("Show this record on the map\tEnter", lambda: self.chosen.emit(seq))
            menu.addAction("Sort up by this column\tAlt+Up", self.sort_up)
            menu.addAction("Sort down by this column\tAlt+Down", self.sort_down)
        menu.popup(self.viewport().mapToGlobal(at))

    def _copy_rows(self) -> None:
        model = self.matches
        lines = sorted(index.row() for index in self.selectionModel().selectedRows())
        if lines:
            values = ([model.value(line, place) for place in range(len(model.columns))] for line in lines)
            QGuiApplication.clipboard().setText(spreadsheet_text(values))
            self.copied.emit(len(lines))
