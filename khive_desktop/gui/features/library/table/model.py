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
from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.store.tables import ENTITIES

PAGE_ROWS = 100
_PAGES_KEPT = 8
_DISPLAY, _TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
_LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter | side for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class SheetModel(QAbstractTableModel):
    """`seqs` holds the record on each line."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.sheet = Sheet(session.graph, ENTITIES)
        self.seqs: Seqs = np.empty(0, np.int64)
        self._rows: Rows = np.empty(0, np.intp)
        self.pages: dict[int, dict[int, GraphRecord]] = {}

    def replace(self, sheet: Sheet, rows: Rows) -> None:
        self.beginResetModel()
        self.sheet, self._rows, self.seqs, self.pages = sheet, rows, sheet.arrays.seq[rows], {}
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self._rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.sheet.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        return (
            self.sheet.columns[section].title
            if role == _DISPLAY
            else self.alignment(section)
            if role == _ALIGNMENT
            else None
        )

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        text = self.text(index.row(), index.column())
        return text if role == _DISPLAY else as_tooltip(text)

    def alignment(self, place: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.sheet.columns[place].is_number else _LEFT

    def icon(self, line: int, place: int) -> QIcon | None:
        node, nodes = self.sheet.node_shown(self._rows[line], place), self.sheet.graph.nodes
        if node is None:
            return None
        return theme.kind_icon(nodes.kind.at(node), is_note=substrate_of(int(nodes.seq[node])) == Substrate.NOTE)

    def text(self, line: int, place: int) -> str:
        column = self.sheet.columns[place]
        if column.of_row:
            return column.of_row(self._rows[line])
        page = line // PAGE_ROWS
        if page not in self.pages:
            self.pages[page] = {}
            if len(self.pages) > _PAGES_KEPT:
                del self.pages[next(iter(self.pages))]
            self._session.background.spawn(self._read(page, self.pages[page]))
        record = self.pages[page].get(int(self.seqs[line]))
        return column.of_record(record) if record and column.of_record else ""

    async def _read(self, page: int, into: dict[int, GraphRecord]) -> None:
        first, table = page * PAGE_ROWS, self.sheet.table
        seqs = self.seqs[first : first + PAGE_ROWS].tolist()
        records = await self._session.read(lambda reader: reader.records(table, seqs))
        if self.pages.get(page) is into:
            into |= {record.seq: record for record in records}
            self.dataChanged.emit(self.index(first, 0), self.index(first + len(seqs) - 1, self.columnCount() - 1))
