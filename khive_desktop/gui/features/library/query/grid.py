"""The table of one page of matches."""

import csv
import io
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTableView

from khive_desktop.formats.csv_writer import guarded
from khive_desktop.gui.features.library.query.sheet import Column, cell_text, columns_of, sort_key
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_XL
from khive_desktop.gui.kit.widgets import as_tooltip, bind_key, popup_menu
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.records import shortened
from khive_desktop.store.query.answer import Page

_NO_PARENT = QModelIndex()
_WIDEST, _MEASURED_ROWS, _SHOWN_OF_A_CELL = 320, 40, 200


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
        self.page, self.columns, self.order = page, columns, list(range(len(page.rows)))
        if 0 <= sorted_by < len(columns):
            self.order.sort(key=lambda at: sort_key(page.rows[at].get(columns[sorted_by].key)), reverse=descending)
        self.endResetModel()


class MatchGrid(Grid):
    """`picked` and `chosen` give the seq of a cell's record: to inspect, and to show on the canvas."""

    picked, chosen = Signal(object), Signal(object)

    def __init__(self) -> None:
        super().__init__("Matches")
        self.matches = _Matches(self)
        self.setModel(self.matches)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.allow_sorting()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self._fill(self.matches.page, self.matches.columns))
        self.selectionModel().selectionChanged.connect(self._pick)
        self.clicked.connect(self._pick)
        self.activated.connect(lambda index: self.chosen.emit(self.matches.seq(index)))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        bind_key(self, "Ctrl+C", self._copy, "Copy the selected cells")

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
        model, header, current = self.matches, self.horizontalHeader(), self.currentIndex()
        was_on = model.page.matches[model.order[current.row()]] if current.isValid() else None
        place, is_descending = current.column(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        model.replace(page, columns, header.sortIndicatorSection(), descending=is_descending)
        if was_on in page.matches:
            index = model.index(model.order.index(page.matches.index(was_on)), place)
            with QSignalBlocker(self):
                self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _fit_columns(self) -> None:
        model = self.matches
        for place, column in enumerate(model.columns):
            texts = [model.index(line, place).data() for line in range(min(len(model.order), _MEASURED_ROWS))]
            widest = max(map(self.fontMetrics().horizontalAdvance, [column.title + "  ", *texts]))
            self.setColumnWidth(place, min(widest + GAP_XL, _WIDEST))

    def _pick(self) -> None:
        if self.currentIndex().isValid():
            self.picked.emit(self.matches.seq(self.currentIndex()))

    def _open_menu(self, at: QPoint) -> None:
        menu, current = popup_menu(self), self.currentIndex()
        menu.addAction("Copy\tCtrl+C", self._copy).setEnabled(self.selectionModel().hasSelection())
        if current.isValid():
            seq = self.matches.seq(current)
            menu.addAction("Show this record on the canvas\tEnter", lambda: self.chosen.emit(seq))
            menu.addAction("Sort up by this column\tAlt+Up", self.sort_up)
            menu.addAction("Sort down by this column\tAlt+Down", self.sort_down)
        menu.popup(self.viewport().mapToGlobal(at))

    def _copy(self) -> None:
        """One cell as it is; several with tabs between them, and guarded as in a CSV file, for a spreadsheet."""
        cells = {(index.row(), index.column()) for index in self.selectionModel().selectedIndexes()}
        lines, places = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
        values = ([self.matches.value(line, at) if (line, at) in cells else None for at in places] for line in lines)
        table = ([guarded(each) if isinstance(each, str) else cell_text(each) for each in row] for row in values)
        csv.writer(text := io.StringIO(), "excel-tab", lineterminator="\n").writerows(table)
        if cells:
            QGuiApplication.clipboard().setText(self.matches.text(*cells.pop()) if len(cells) == 1 else text.getvalue())
