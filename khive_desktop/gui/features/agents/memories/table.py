"""The table of memories. It holds only their seqs, and reads the rows that come into sight."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from khive_desktop.gui.api import memories as api
from khive_desktop.gui.api.memories import Entry, Recalled
from khive_desktop.gui.features.agents.memories.wording import UNNAMED
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model import memories
from khive_desktop.model.records import shortened
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.unshared import is_unshared

#: Each column's width. The memory's text takes what is left.
_COLUMNS = {"Rank": 56, "Memory": 0, "Who": 96, "When": 124, "Type": 84, "Strength": 104, "Source": 120, "Shared": 72}
_TITLES = list(_COLUMNS)
_RANK = _TITLES.index("Rank")
_CONTENT = _TITLES.index("Memory")
_STRENGTH = _TITLES.index("Strength")
#: In a narrow table the last ones give way. The page says all that they do.
_BY_IMPORTANCE = ("Who", "Strength", "Shared", "When", "Type", "Source")
_LEAST_CONTENT_WIDTH = 240
_AROUND = 100
_MOST_HELD = 5000
_BAR_WIDTH = 44
_BAR_HEIGHT = 6


def around(seqs: Sequence[int], line: int) -> Sequence[int]:
    return seqs[max(0, line - _AROUND) : line + _AROUND]


class _Row(NamedTuple):
    """`cells` are in the order of the columns."""

    strength: float
    cells: tuple[str, ...]


class MemoryModel(QAbstractTableModel):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.seqs: Sequence[int] = []
        self.hits: Mapping[int, Recalled] = {}
        self._held: dict[int, _Row | None] = {}
        self._wanted = 0

    def replace(self, seqs: Sequence[int], hits: Mapping[int, Recalled], in_sight: Mapping[int, Entry]) -> None:
        """With the rows that are `in_sight`, so that none of them blinks."""
        self.beginResetModel()
        self.seqs = seqs
        self.hits = hits
        self._held = {}
        self._hold(in_sight)
        self.endResetModel()

    def _hold(self, read: Mapping[int, Entry]) -> None:
        now = now_micros()
        for seq, entry in read.items():
            memory = entry.memory
            left = strength(memory, now)
            cells = (
                f"{self.hits[seq].breakdown.rank_score:.2f}" if seq in self.hits else "",
                shortened(memory.content, 200),
                memories.author_of(memory) or UNNAMED,
                when(memory.created_at),
                memories.type_of(memory).capitalize(),
                f"{left:.0%}",
                entry.source,
                "Not yet" if is_unshared(memory.namespace) else "Yes",
            )
            self._held[seq] = _Row(left, cells)

    def row(self, line: int) -> _Row | None:
        """Once it has been read."""
        if self.seqs[line] not in self._held:
            self._wanted = line
            self._session.background.again(self, self._fetch)
        return self._held.get(self.seqs[line])

    async def _fetch(self) -> None:
        listed = self.seqs
        if wanted := [seq for seq in around(listed, self._wanted) if seq not in self._held]:
            read = await api.entries(self._session, wanted)
            if listed is self.seqs:
                # One that has gone meanwhile must not be asked for again and again.
                self._held = (self._held if len(self._held) < _MOST_HELD else {}) | dict.fromkeys(wanted)
                self._hold(read)
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.seqs) - 1, len(_TITLES) - 1))

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.seqs)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(_TITLES)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and (held := self.row(index.row())):
            return held.cells[index.column()]
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else None


class _Cells(QStyledItemDelegate):
    """Draws the strength as a bar."""

    def __init__(self, model: MemoryModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.current()
        place = index.column()
        box = option.rect.adjusted(GAP_M, 0, -GAP_M, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        if (held := self._model.row(index.row())) is None:
            return
        if place == _STRENGTH:
            bar = QRect(box.left(), box.center().y() - _BAR_HEIGHT // 2 + 1, _BAR_WIDTH, _BAR_HEIGHT)
            painter.fillRect(bar, QColor(colours.border))
            bar.setWidth(round(_BAR_WIDTH * held.strength))
            painter.fillRect(bar, QColor(colours.accent))
            box.setLeft(box.left() + _BAR_WIDTH + GAP_M)
        painter.setPen(QColor(colours.text if place in (_RANK, _CONTENT) else colours.muted))
        text = option.fontMetrics.elidedText(held.cells[place], Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class MemoryTable(Grid):
    def __init__(self, model: MemoryModel) -> None:
        super().__init__("Memories")
        self._model = model
        self.setModel(model)
        self.setItemDelegate(_Cells(model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        for place, width in enumerate(_COLUMNS.values()):
            header.resizeSection(place, width)
        header.setSectionResizeMode(_CONTENT, QHeaderView.ResizeMode.Stretch)
        model.modelReset.connect(self._fit_columns)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()
        super().resizeEvent(event)

    def _fit_columns(self) -> None:
        is_ranked = bool(self._model.hits)
        self.setColumnHidden(_RANK, not is_ranked)
        room = self.width() - _LEAST_CONTENT_WIDTH - (_COLUMNS["Rank"] if is_ranked else 0)
        for title in _BY_IMPORTANCE:
            room -= _COLUMNS[title]
            self.setColumnHidden(_TITLES.index(title), room < 0)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""
