"""The table tab. It lists what passes the canvas's filters, and shares its selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.sheets import Sheet
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.theme import GAP_M, GAP_S, GAP_XL
from khive_desktop.gui.kit.widgets import ElidedLabel, Segments, button, column, configured, label, row
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Mask
from khive_desktop.model.records import GraphRecord
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table

_TABLES: tuple[Table[GraphRecord], ...] = (ENTITIES, EDGES, NOTES)
# Qt's selection slows with each separate run of rows. Past this many, the rest are only painted as selected.
_MOST_RUNS = 300
_ICON, _LEAST_SHARE = 14, 150


class _Cells(QStyledItemDelegate):
    """Paints straight from the model. Qt's own way asks it seven questions a cell, each a call into Python."""

    def __init__(self, model: SheetModel) -> None:
        super().__init__(model)
        self._model = model
        self.selected: Mask = np.zeros(0, bool)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, line, place, palette = self._model, index.row(), index.column(), option.palette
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


class TablePane(QWidget):
    """`chosen` gives the seq of a record to show on the canvas."""

    chosen = Signal(object)
    context_requested = Signal(QPoint)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session, self._view, self._commands = session, session.view, commands
        self._is_stale, self._is_syncing, self._follows_selection = True, False, False
        self.model, self.grid = SheetModel(session, self), Grid("Table")
        self._cells = _Cells(self.model)
        self.sheets = Segments("Table", ["Entities", "Edges", "Notes"], self._change_sheet)
        self.sought = configured(
            QLineEdit(), placeholderText="Find in the table", clearButtonEnabled=True, maximumWidth=240
        )
        self.sought.setAccessibleName("Find in the table")
        self.summary, self.nothing = ElidedLabel("muted"), label(role="muted")
        self.tag_button, self.delete_button = (
            button("Tag…", partial(commands.run, "edit.tag")),
            button("Delete", partial(commands.run, "edit.delete")),
        )
        self._set_up_grid()
        top = row(self.sheets, self.sought, self.summary, self.tag_button, self.delete_button, margin=GAP_M)
        top.setStretch(1, 2)
        top.setStretch(2, 1)
        self.setLayout(column(top, self.grid, gap=0))
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid.viewport().setLayout(column(self.nothing, margin=GAP_XL))
        self.setFocusProxy(self.grid)
        self.sought.textChanged.connect(self._reload)
        session.changed.subscribe(self._reload)
        self._view.filters_changed.subscribe(self._reload)
        self._view.selection_changed.subscribe(self._show_selection)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()
        else:
            self._show_selection()

    def _set_up_grid(self) -> None:
        grid, header = self.grid, self.grid.horizontalHeader()
        grid.setModel(self.model)
        grid.setItemDelegate(self._cells)
        grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        # With the grid's own selection, painting the header would visit every selected row.
        for each in (header, grid.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(self.model, self))
        grid.allow_sorting()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setMinimumSectionSize(60)
        header.sortIndicatorChanged.connect(self._sort)
        grid.selectionModel().selectionChanged.connect(self._take_selection)
        grid.activated.connect(self._activate)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(lambda at: self.context_requested.emit(grid.viewport().mapToGlobal(at)))

    def _activate(self, index: QModelIndex) -> None:
        self.chosen.emit(int(self.model.seqs[index.row()]))

    def _change_sheet(self) -> None:
        self.grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.grid.scrollToTop()
        self._reload()

    def _sort(self) -> None:
        self._follows_selection = True
        self._reload()

    def _reload(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._session.background.latest(self, self._load())

    async def _load(self) -> None:
        view, header, sought = self._view, self.grid.horizontalHeader(), self.sought.text().strip()
        sheet = Sheet(view.graph, _TABLES[self.sheets.current])
        passing = view.passing_edges() if sheet.table is EDGES else view.passing_nodes()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        rows = await self._session.read(
            partial(
                sheet.rows, passing=passing, sought=sought, column=header.sortIndicatorSection(), descending=descending
            )
        )
        is_new_sheet = sheet.table is not self.model.sheet.table or not len(self.model.seqs)
        scrolled, current = self.grid.verticalScrollBar().value(), self.grid.currentIndex().row()
        column_at = 0 if is_new_sheet else self.grid.currentIndex().column()
        self.model.replace(sheet, rows)
        if is_new_sheet:
            self._size_columns([each.width for each in sheet.columns])
        self._set_current(min(current, len(rows) - 1), column_at)
        self.grid.verticalScrollBar().setValue(scrolled)
        narrowed = "Nothing here matches." if sought else "Nothing here passes the filters."
        self.nothing.setText(narrowed if sought or view.filters else f"There are no {sheet.table.name} yet.")
        self.nothing.setVisible(not len(rows))
        self._show_selection(scroll=is_new_sheet or self._follows_selection)
        self._follows_selection = False

    def _size_columns(self, widths: list[int]) -> None:
        """Those with no width share what is left. In a narrow pane the others give up a little for them."""
        header, mode = self.grid.horizontalHeader(), QHeaderView.ResizeMode
        room = self.grid.width() - _LEAST_SHARE * widths.count(0)
        scale = min(max(room / sum(widths), 0.85), 1)
        for place, width in enumerate(widths):
            header.setSectionResizeMode(place, mode.Interactive if width else mode.Stretch)
            header.resizeSection(place, round(width * scale))

    def _set_current(self, line: int, place: int) -> None:
        self.grid.selectionModel().setCurrentIndex(
            self.model.index(line, max(place, 0)), QItemSelectionModel.SelectionFlag.NoUpdate
        )

    def _take_selection(self) -> None:
        if self._is_syncing:
            return
        ranges = self.grid.selectionModel().selection()
        runs = [self.model.seqs[ranges.at(i).top() : ranges.at(i).bottom() + 1] for i in range(ranges.size())]
        self._is_syncing = True
        try:
            # In the order of the clicks, for Link; but looking many up is much quicker when they are sorted.
            seqs = np.concatenate([self.model.seqs[:0], *runs])
            self._view.select(seqs if len(seqs) <= 2 else np.sort(seqs))
        finally:
            self._is_syncing = False

    def _show_selection(self, *, scroll: bool = True) -> None:
        if not self.isVisible():
            return
        selected = self._cells.selected = np.isin(self.model.seqs, self._view.selected)
        if not self._is_syncing:
            self._select_runs(selected)
            if scroll and selected.any():
                self._set_current(int(selected.argmax()), self.grid.currentIndex().column())
                self.grid.updateGeometries()
                self.grid.scrollTo(self.grid.currentIndex())
        count, elsewhere = int(selected.sum()), len(self._view.selected) - int(selected.sum())
        parts = [f"{count:,} of {len(selected):,} selected" if count else f"{len(selected):,} rows"]
        self.summary.set_whole(", ".join(parts + [f"{elsewhere:,} selected elsewhere"] * bool(elsewhere)))
        self.tag_button.setEnabled(bool(count) and self._commands.is_enabled("edit.tag"))
        self.delete_button.setEnabled(bool(count))
        self.grid.viewport().update()

    def _select_runs(self, selected: Mask) -> None:
        runs = np.flatnonzero(np.diff(selected, prepend=False, append=False)).reshape(-1, 2)
        wanted, last_column = QItemSelection(), self.model.columnCount() - 1
        for first, end in runs[:_MOST_RUNS].tolist():
            wanted.select(self.model.index(first, 0), self.model.index(end - 1, last_column))
        self._is_syncing = True
        self.grid.selectionModel().select(wanted, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_syncing = False
