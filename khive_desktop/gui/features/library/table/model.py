"""Gives Qt the cells of a sheet, and reads stored records a page at a time, as they scroll into sight."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QIcon

from khive_desktop.gui.features.library.table.sheets import Rows, Sheet
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.substrate import Substrate

PAGE_ROWS = 100
_PAGES_KEPT = 8
_NO_PARENT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


class SheetModel(QAbstractTableModel):
    """For each line, `rows` holds its row of the graph's arrays, and `seqs` its record."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._background = session.background
        self.sheet = Sheet(session, session.graph, Substrate.ENTITY)
        self.rows: Rows = np.empty(0, np.intp)
        self.seqs: Seqs = np.empty(0, np.int64)
        self.pages: dict[int, dict[int, GraphRecord]] = {}

    def replace(self, sheet: Sheet, rows: Rows) -> None:
        self.beginResetModel()
        self.sheet = sheet
        self.rows = rows
        self.seqs = sheet.arrays.seq[rows]
        self.pages = {}
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.sheet.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _DISPLAY:
            return self.sheet.columns[section].title
        return self.alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self.text(index.row(), index.column())
        return text if role == _DISPLAY else as_tooltip(text)

    def alignment(self, place: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.sheet.columns[place].is_number else _LEFT

    def icon(self, line: int, place: int) -> QIcon | None:
        node = self.sheet.node_shown(self.rows[line], place)
        if node is None:
            return None
        nodes = self.sheet.graph.nodes
        return theme.kind_icon(nodes.kind.at(node), is_note=bool(nodes.is_note[node]))

    def text(self, line: int, place: int) -> str:
        column = self.sheet.columns[place]
        if column.of_row:
            return column.of_row(self.rows[line])
        page = line // PAGE_ROWS
        if page not in self.pages:
            self.pages[page] = {}
            if len(self.pages) > _PAGES_KEPT:
                del self.pages[next(iter(self.pages))]
            self._background.spawn(self._read(page, self.pages[page]))
        record = self.pages[page].get(int(self.seqs[line]))
        return column.of_record(record) if record and column.of_record else ""

    async def _read(self, page: int, into: dict[int, GraphRecord]) -> None:
        first = page * PAGE_ROWS
        rows = self.rows[first : first + PAGE_ROWS]
        records = await self.sheet.records(rows)
        if self.pages.get(page) is into:
            into |= records
            self.dataChanged.emit(self.index(first, 0), self.index(first + len(rows) - 1, self.columnCount() - 1))
