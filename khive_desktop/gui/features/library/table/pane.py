"""The Library's table. It lists what passes the filters, and shares the selection with the other places."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.features.library.table.grid import SheetGrid
from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.sheets import Rows, Sheet
from khive_desktop.gui.kit.theme import GAP_M, GAP_S, GAP_XL
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, Segments, button, column, configured, holder, label, row
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Mask
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate

_SHEETS = {Substrate.ENTITY: "Entities", Substrate.EDGE: "Edges", Substrate.NOTE: "Notes"}


class TablePane(QWidget):
    """`chosen` gives the seq of a record to show on the map."""

    chosen = Signal(object)
    context_requested = Signal(QPoint)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session = session
        self._view = session.view
        self._commands = commands
        self._is_stale = True
        self._is_syncing = False
        self._follows_selection = False
        self.model = SheetModel(session, self)
        self.grid = SheetGrid(self.model)
        self.sheets = Segments("Table", list(_SHEETS.values()), self._change_sheet)
        self.sought = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.sought.setAccessibleName("Find in the table")
        self.summary = ElidedLabel("muted")
        self.nothing = label(role="muted", wrap=True)
        self.copy_button = configured(button("Copy", self.copy, "link"), toolTip="Ctrl+C")
        self.tag_button = button("Tag…", partial(commands.run, "edit.tag"), "link")
        self.delete_button = button("Delete", partial(commands.run, "edit.delete"), "link")
        self._lay_out()
        self._connect()

    @property
    def has_selected_rows(self) -> bool:
        return self.isVisible() and bool(self._selected_lines().any())

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()
        else:
            self._show_selection()

    def copy(self) -> None:
        rows = self.model.rows[self._selected_lines()]
        if len(rows):
            self._session.background.latest(self.copy_button, self._copy(self.model.sheet, rows))

    async def _copy(self, sheet: Sheet, rows: Rows) -> None:
        QGuiApplication.clipboard().setText(await sheet.as_copied(rows))
        self._session.say(f"Copied {counted(len(rows), 'row')}.")

    def _lay_out(self) -> None:
        self.sought.setMaximumWidth(280)
        top = row(self.sheets, self.sought, STRETCH, margin=GAP_M)
        top.setStretchFactor(self.sought, 100)
        footer = row(GAP_S, self.summary, self.copy_button, self.tag_button, self.delete_button, GAP_S, margin=GAP_S)
        footer.setStretchFactor(self.summary, 1)
        self.setLayout(column(top, self.grid, configured(holder(footer), role="bottom"), gap=0))
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid.viewport().setLayout(column(self.nothing, margin=GAP_XL))
        self.setFocusProxy(self.grid)

    def _connect(self) -> None:
        grid = self.grid
        grid.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        grid.selectionModel().selectionChanged.connect(self._take_selection)
        grid.activated.connect(self._activate)
        grid.copy_requested.connect(self.copy)
        grid.customContextMenuRequested.connect(lambda at: self.context_requested.emit(grid.viewport().mapToGlobal(at)))
        self.sought.textChanged.connect(self._reload)
        self._session.changed.connect(self._reload)
        self._view.filters_changed.connect(self._reload)
        self._view.selection_changed.connect(self._show_selection)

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
        view = self._view
        header = self.grid.horizontalHeader()
        sheet = Sheet(self._session, view.graph, list(_SHEETS)[self.sheets.current])
        rows = await sheet.rows(
            passing=view.passing_edges() if sheet.is_of_edges else view.passing_nodes(),
            sought=self.sought.text().strip(),
            column=header.sortIndicatorSection(),
            descending=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        self._show_rows(sheet, rows)

    def _show_rows(self, sheet: Sheet, rows: Rows) -> None:
        """It stays where it was scrolled to."""
        grid = self.grid
        is_new_sheet = sheet.substrate != self.model.sheet.substrate or not len(self.model.seqs)
        scrolled = grid.verticalScrollBar().value()
        line = grid.currentIndex().row()
        place = 0 if is_new_sheet else grid.currentIndex().column()
        self.model.replace(sheet, rows)
        if is_new_sheet:
            grid.size_columns()
        grid.set_current(min(line, len(rows) - 1), place)
        grid.verticalScrollBar().setValue(scrolled)
        self.nothing.setText(self._why_empty())
        self.nothing.setVisible(not len(rows))
        self._show_selection(scroll=is_new_sheet or self._follows_selection)
        self._follows_selection = False

    def _why_empty(self) -> str:
        if self.sought.text().strip():
            return "Nothing here matches."
        if self._view.filters:
            return "Nothing here passes the filters."
        return f"There are no {_SHEETS[self.model.sheet.substrate].lower()} yet."

    @contextmanager
    def _syncing(self) -> Iterator[None]:
        """While the grid's selection is given to the view, or the reverse, its echo is passed over."""
        self._is_syncing = True
        try:
            yield
        finally:
            self._is_syncing = False

    def _selected_lines(self) -> Mask:
        return np.isin(self.model.seqs, self._view.selected)

    def _take_selection(self) -> None:
        if not self._is_syncing:
            with self._syncing():
                self._view.select(self.grid.selected_seqs())

    def _show_selection(self, *, scroll: bool = True) -> None:
        if not self.isVisible():
            return
        grid = self.grid
        selected = self._selected_lines()
        grid.paint_as_selected(selected)
        if not self._is_syncing:
            with self._syncing():
                grid.select_lines(selected)
            if scroll and selected.any():
                grid.set_current(int(selected.argmax()), grid.currentIndex().column())
                grid.updateGeometries()
                grid.scrollTo(grid.currentIndex())
        self._show_summary(int(selected.sum()))

    def _show_summary(self, selected: int) -> None:
        listed = len(self.model.seqs)
        summary = f"{selected:,} of {listed:,} selected" if selected else counted(listed, "row")
        if elsewhere := len(self._view.selected) - selected:
            summary += f", {elsewhere:,} selected elsewhere"
        self.summary.set_whole(summary)
        self.copy_button.setEnabled(selected > 0)
        self.tag_button.setEnabled(selected > 0 and self._commands.is_enabled("edit.tag"))
        self.delete_button.setEnabled(selected > 0 and self._commands.is_enabled("edit.delete"))
