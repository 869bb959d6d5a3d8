"""Shows a sheet, fits its columns, and turns Qt's selection into seqs and back."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent

from khive_desktop.gui.features.library.table.headings import FURNITURE, Headings
from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.painting import LinePainter, Span, cover_for_frozen
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.model.graph import Mask, Seqs

# Qt's selection slows with each separate run of rows. Past this many, the rest are only painted as selected.
_MOST_RUNS = 300
# These share the room that the others leave.
_FLEXIBLE = (keys.NAME, keys.PASSAGE, "description", "content", "edge.from", "edge.to")
_WIDEST_PROPERTY = 200


class SheetGrid(Grid):
    #: F2 was pressed.
    edit_requested = Signal()
    #: The cells have moved on the screen.
    shifted = Signal()

    def __init__(self, model: SheetModel, is_filtered: Callable[[str], bool]) -> None:
        super().__init__("Table")
        self._model = model
        self._selected: Mask = np.zeros(0, bool)
        self._fitting_widths: dict[str, int] = {}
        self.headings = Headings(model, is_filtered, self)
        self.setHorizontalHeader(self.headings)
        self.setModel(model)
        # With the grid's own selection, painting the header would visit every selected row.
        for each in (self.headings, self.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(model, self))
        self.headings.sectionResized.connect(self.shifted)
        self.headings.scroll_requested.connect(self._scroll_across)

    @property
    def lines_in_sight(self) -> range:
        first = self.verticalScrollBar().value()
        return range(first, first + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2)

    def event(self, event: QEvent) -> bool:
        """Here F2 edits the cell. Elsewhere it renames the selection."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_F2:
            if event.type() == QEvent.Type.KeyPress:
                self.edit_requested.emit()
            event.accept()
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.size_columns()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        if across:
            # The frozen column and the groups' headings stay where they are.
            self.viewport().update()
            self.headings.viewport().update()
        self.shifted.emit()

    def _scroll_across(self, pixels: int) -> None:
        across = self.horizontalScrollBar()
        across.setValue(across.value() + pixels)

    def indexAt(self, point: QPoint) -> QModelIndex:
        return self._model.index(self.rowAt(point.y()), self.headings.place_at(point.x()))

    def visualRect(self, index: QModelIndex | QPersistentModelIndex) -> QRect:
        box = super().visualRect(index)
        if index.column() == 0:
            box.moveLeft(self.headings.left_of(0))
        return box

    def scrollTo(
        self, index: QModelIndex | QPersistentModelIndex, hint: Grid.ScrollHint = Grid.ScrollHint.EnsureVisible
    ) -> None:
        """A cell under the frozen column is not in sight, and one of that column always is."""
        across = self.horizontalScrollBar()
        before = across.value()
        super().scrollTo(index, hint)
        if index.column() > 0:
            across.setValue(
                min(across.value(), self.headings.sectionPosition(index.column()) - self.headings.frozen_width)
            )
        elif self.headings.frozen_width:
            across.setValue(before)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, covered = event.rect(), self.headings.covered_width
        places = range(self._model.columnCount())
        every = (Span(at, self.columnViewportPosition(at), self.columnWidth(at)) for at in places)
        left = max(area.left(), covered)
        spans = [span for span in every if span.left <= area.right() and span.left + span.width > left]
        with QPainter(self.viewport()) as painter:
            self._paint_lines(painter, area, spans)
            if covered:
                cover_for_frozen(painter, QRect(0, 0, covered, self.viewport().height()))
                self._paint_lines(painter, area, [Span(0, 0, covered)])

    def _paint_lines(self, painter: QPainter, area: QRect, spans: list[Span]) -> None:
        if (first := self.rowAt(area.top())) < 0:
            return
        height = self.verticalHeader().defaultSectionSize()
        tops = range(self.rowViewportPosition(first), area.bottom() + 1, height)
        lines = LinePainter(painter, self._model, spans, self.viewport().width(), height)
        for line, top in zip(range(first, self._model.rowCount()), tops, strict=False):
            lines.paint(line, top, is_selected=line < len(self._selected) and bool(self._selected[line]))
        current = self.currentIndex()
        is_heading = bool(self._model.sheet.lines.group_at(current.row()))
        if self.hasFocus() and (is_heading or current.column() in (span.place for span in spans)):
            box = self.visualRect(current)
            if is_heading:
                box = QRect(0, box.top(), self.viewport().width(), box.height())
            painter.setPen(QColor(theme.current().accent))
            painter.drawRect(box.adjusted(0, 0, -1, -1))

    def size_columns(self) -> None:
        """The flexible ones stay wide enough to read: the table scrolls sideways instead."""
        sheet = self._model.sheet
        chosen = sheet.layout.widths
        widths = [chosen.get(field.key) or self._fitting_width(field) for field in sheet.fields]
        flexible = [place for place, key in enumerate(sheet.keys) if key in _FLEXIBLE and key not in chosen]
        spare = max(self.viewport().width() - sum(widths), 0)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width + spare // len(flexible) if place in flexible else width)

    def set_current(self, line: int, place: int) -> None:
        """The selection stays as it is, and so does what is in sight."""
        index = self._model.index(line, max(place, 0))
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setAutoScroll(True)

    def selected_seqs(self) -> Seqs:
        """Two come in the order of the clicks, for Link; but looking many up is much quicker when they are sorted."""
        listed = self._model.seqs
        ranges = self.selectionModel().selection()
        runs = [listed[ranges.at(i).top() : ranges.at(i).bottom() + 1] for i in range(ranges.size())]
        seqs = np.concatenate([listed[:0], *runs])
        return seqs if len(seqs) <= 2 else np.sort(seqs)

    def paint_as_selected(self, lines: Mask) -> None:
        self._selected = lines
        self.viewport().update()

    def select_lines(self, lines: Mask) -> None:
        model = self._model
        runs = np.flatnonzero(np.diff(lines, prepend=False, append=False)).reshape(-1, 2)
        wanted = QItemSelection()
        for first, end in runs[:_MOST_RUNS].tolist():
            wanted.select(model.index(first, 0), model.index(end - 1, model.columnCount() - 1))
        self.selectionModel().select(wanted, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _fitting_width(self, field: Field) -> int:
        """A property's is set by the first values that are seen of it, and then stays."""
        metrics = self.fontMetrics()
        if field.key not in self._fitting_widths and (length := self._model.sheet.sample.usual_length(field.key)):
            self._fitting_widths[field.key] = metrics.horizontalAdvance("0") * length + 3 * GAP_M
        title = metrics.horizontalAdvance(field.title) + FURNITURE
        if field.key in self._fitting_widths:
            return min(max(self._fitting_widths[field.key], title), _WIDEST_PROPERTY)
        return max(field.width, min(title, _WIDEST_PROPERTY))
