"""The table of memories. It holds only their seqs, and reads the rows that come into sight."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from khive_desktop.gui.features.agents.memories.reading import UNNAMED, Entry, entries
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.words import when
from khive_desktop.model import memories
from khive_desktop.model.records import shortened
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.unshared import is_unshared
from khive_desktop.packs.memory.ranking import Recalled
from khive_desktop.store.store import Store

_TITLES = ("Rank", "Memory", "Who", "When", "Type", "Strength", "Source", "Shared")
_WIDTHS = (56, 0, 96, 124, 84, 104, 120, 72)
_RANK, _CONTENT, _STRENGTH = 0, 1, 5
_AROUND, _MOST_HELD = 100, 5000
_BAR_WIDTH, _BAR_HEIGHT = 44, 6


def around(seqs: Sequence[int], line: int) -> Sequence[int]:
    return seqs[max(0, line - _AROUND) : line + _AROUND]


class MemoryModel(QAbstractTableModel):
    def __init__(self, store: Store, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._background = store, background
        self.seqs: Sequence[int] = []
        self.hits: Mapping[int, Recalled] = {}
        self._held: dict[int, tuple[float, tuple[str, ...]] | None] = {}
        self._wanted = 0

    def replace(self, seqs: Sequence[int], hits: Mapping[int, Recalled], in_sight: Mapping[int, Entry]) -> None:
        """With the rows that are `in_sight`, so that none of them blinks."""
        self.beginResetModel()
        self.seqs, self.hits, self._held = seqs, hits, {}
        self._hold(in_sight)
        self.endResetModel()

    def _hold(self, read: Mapping[int, Entry]) -> None:
        now = now_micros()
        for seq, (memory, source, _) in read.items():
            rank = f"{self.hits[seq].breakdown.rank_score:.2f}" if seq in self.hits else ""
            who, kind, left = memories.author_of(memory), memories.type_of(memory), strength(memory, now)
            texts = (shortened(memory.content, 200), who or UNNAMED, when(memory.created_at), kind.capitalize())
            shared = "Not yet" if is_unshared(memory.namespace) else "Yes"
            self._held[seq] = left, (rank, *texts, f"{left:.0%}", source, shared)

    def row(self, line: int) -> tuple[float, tuple[str, ...]] | None:
        """Its strength and its cells, once they have been read."""
        if self.seqs[line] not in self._held:
            self._wanted = line
            self._background.again(self, self._fetch)
        return self._held.get(self.seqs[line])

    async def _fetch(self) -> None:
        listed = self.seqs
        if wanted := [seq for seq in around(listed, self._wanted) if seq not in self._held]:
            read = await self._store.read(partial(entries, seqs=wanted))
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
        return (
            held[1][index.column()] if role == Qt.ItemDataRole.DisplayRole and (held := self.row(index.row())) else None
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else None


class _Cells(QStyledItemDelegate):
    def __init__(self, model: MemoryModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, place, box = theme.current(), index.column(), option.rect.adjusted(GAP_M, 0, -GAP_M, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        if (held := self._model.row(index.row())) is None:
            return
        if place == _STRENGTH:
            bar = QRect(box.left(), box.center().y() - _BAR_HEIGHT // 2 + 1, _BAR_WIDTH, _BAR_HEIGHT)
            painter.fillRect(bar, QColor(colours.border))
            bar.setWidth(round(_BAR_WIDTH * held[0]))
            painter.fillRect(bar, QColor(colours.accent))
            box.setLeft(box.left() + _BAR_WIDTH + GAP_M)
        painter.setPen(QColor(colours.text if place in (_RANK, _CONTENT) else colours.muted))
        text = option.fontMetrics.elidedText(held[1][place], Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class MemoryTable(Grid):
    def __init__(self, model: MemoryModel) -> None:
        super().__init__("Memories")
        self.setModel(model)
        self.setItemDelegate(_Cells(model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        for place, width in enumerate(_WIDTHS):
            header.resizeSection(place, width)
        header.setSectionResizeMode(_CONTENT, QHeaderView.ResizeMode.Stretch)
        model.modelReset.connect(lambda: self.setColumnHidden(_RANK, not model.hits))

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""
