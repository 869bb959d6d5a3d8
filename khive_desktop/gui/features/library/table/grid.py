"""Draws a sheet, fits its columns, and turns Qt's selection into seqs and back."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.sheets import FLEXIBLE
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.model.graph import Mask, Seqs

# Qt's selection slows with each separate run of rows. Past this many, the rest are only painted as selected.
_MOST_RUNS = 300
_ICON = 14
_LEAST_FLEXIBLE_WIDTH = 150
_LEAST_SCALE = 0.85


class _Cells(QStyledItemDelegate):
    """Paints straight from the model. Qt's own way asks it seven questions a cell, each a call into Python."""

    def __init__(self, model: SheetModel) -> None:
        super().__init__(model)
        self._model = model
        self.selected: Mask = np.zeros(0, bool)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = self._model
        line = index.row()
        place = index.column()
        palette = option.palette
        if line < len(self.selected) and self.selected[line]:
            painter.fillRect(option.rect, palette.highlight())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), palette.accent())
        box = option.rect.adjusted(GAP_M, 0, -GAP_M, 0)
        if icon := model.icon(line, place):
            icon.paint(painter, QRect(box.left(), box.center().y() - _ICON // 2 + 1, _ICON, _ICON))
            box.setLeft(box.left() + _ICON + GAP_S + 2)
        text = option.fontMetrics.elidedText(model.text(line, place)[:400], Qt.TextElideMode.ElideRight, box.width())
        painter.setPen(palette.text().color())
        painter.drawText(box, model.alignment(place), text)


class SheetGrid(Grid):
    def __init__(self, model: SheetModel) -> None:
        super().__init__("Table")
        self._model = model
        self._cells = _Cells(model)
        self.setModel(model)
        self.setItemDelegate(self._cells)
        header = self.horizontalHeader()
        # With the grid's own selection, painting the header would visit every selected row.
        for each in (header, self.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(model, self))
        self.allow_sorting()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setMinimumSectionSize(60)
        header.sectionResized.connect(self._column_resized)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_flexible_columns()

    def size_columns(self) -> None:
        """In a narrow pane the fixed columns give up a little for the flexible ones."""
        widths = [column.width for column in self._model.sheet.columns]
        scroll_bar = self.verticalScrollBar().sizeHint().width()
        room = self.width() - scroll_bar - _LEAST_FLEXIBLE_WIDTH * widths.count(FLEXIBLE)
        scale = min(max(room / sum(widths), _LEAST_SCALE), 1)
        header = self.horizontalHeader()
        for place, width in enumerate(widths):
            is_flexible = width == FLEXIBLE
            mode = QHeaderView.ResizeMode.Fixed if is_flexible else QHeaderView.ResizeMode.Interactive
            header.setSectionResizeMode(place, mode)
            if not is_flexible:
                header.resizeSection(place, int(width * scale))
        self._fit_flexible_columns()

    def set_current(self, line: int, place: int) -> None:
        """The selection stays as it is."""
        index = self._model.index(line, max(place, 0))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)

    def selected_seqs(self) -> Seqs:
        """Two come in the order of the clicks, for Link; but looking many up is much quicker when they are sorted."""
        listed = self._model.seqs
        ranges = self.selectionModel().selection()
        runs = [listed[ranges.at(i).top() : ranges.at(i).bottom() + 1] for i in range(ranges.size())]
        seqs = np.concatenate([listed[:0], *runs])
        return seqs if len(seqs) <= 2 else np.sort(seqs)

    def paint_as_selected(self, lines: Mask) -> None:
        self._cells.selected = lines
        self.viewport().update()

    def select_lines(self, lines: Mask) -> None:
        model = self._model
        runs = np.flatnonzero(np.diff(lines, prepend=False, append=False)).reshape(-1, 2)
        wanted = QItemSelection()
        for first, end in runs[:_MOST_RUNS].tolist():
            wanted.select(model.index(first, 0), model.index(end - 1, model.columnCount() - 1))
        self.selectionModel().select(wanted, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _column_resized(self, place: int) -> None:
        if self._model.sheet.columns[place].width != FLEXIBLE:
            self._fit_flexible_columns()

    def _fit_flexible_columns(self) -> None:
        """They share what is left, but stay wide enough to read: the table scrolls sideways instead."""
        columns = self._model.sheet.columns
        flexible = [place for place, column in enumerate(columns) if column.width == FLEXIBLE]
        taken = sum(self.columnWidth(place) for place in range(len(columns)) if place not in flexible)
        share = (self.viewport().width() - taken) // len(flexible)
        for place in flexible:
            self.setColumnWidth(place, max(share, _LEAST_FLEXIBLE_WIDTH))
