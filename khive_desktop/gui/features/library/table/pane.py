"""The Library's table. It lists what passes the filters, and shares the selection with the other places."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.features.library.table.arranging import Arranger
from khive_desktop.gui.features.library.table.cell_editor import CellEditor
from khive_desktop.gui.features.library.table.chooser import ColumnChooser
from khive_desktop.gui.features.library.table.clipboard import Clipboard
from khive_desktop.gui.features.library.table.grid import SheetGrid
from khive_desktop.gui.features.library.table.lines import Folding
from khive_desktop.gui.features.library.table.model import Pages, SheetModel
from khive_desktop.gui.features.library.table.saving import save_table
from khive_desktop.gui.features.library.table.selecting import Selection
from khive_desktop.gui.features.library.table.sheets import Sheet, SheetMaker
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.theme import GAP_M, GAP_S, GAP_XL
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Segments,
    bind_key,
    button,
    column,
    configured,
    holder,
    icon_button,
    label,
    row,
    sentence,
)
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.shell.slots import RowsMeant
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate

_SHEETS = {Substrate.ENTITY: "Entities", Substrate.EDGE: "Edges", Substrate.NOTE: "Notes"}


class TablePane(QWidget):
    #: The seq of a record to show on the map.
    chosen = Signal(object)
    #: In its place, the `Hit` of a search's result.
    hit_chosen = Signal(object)
    map_requested = Signal()
    context_requested = Signal(QPoint)
    #: A column's key, and where on the screen to open its facet.
    facet_requested = Signal(str, QPoint)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session = session
        self._view = session.view
        self._commands = commands
        self._maker = SheetMaker(session)
        self._clipboard = Clipboard(session, self._maker)
        self._is_stale = True
        self._column_meant = ""
        self.folding = Folding()
        self.model = SheetModel(session, self._maker, self)
        self.grid = SheetGrid(self.model, self._is_filtered_by)
        self.arranger = Arranger(self._view, lambda: self.model.sheet)
        self.editor = CellEditor(session, self.model, self.grid)
        self.selection = Selection(self._view, self.model, self.grid)
        self.sheets = Segments("Table", list(_SHEETS.values()), self._change_sheet)
        self.sought = QLineEdit(placeholderText="Find", clearButtonEnabled=True, maxLength=400)
        self.sought.setAccessibleName("Find in the table")
        self.summary = ElidedLabel("muted")
        self.nothing = label(role="muted", wrap=True)
        self.map_button = button("Show on the map", self.map_requested.emit, "link")
        self.map_button.hide()
        self.copy_button = configured(button("Copy", self.copy, "link"), toolTip="Ctrl+C")
        self.tag_button = button("Tag…", partial(commands.run, "edit.tag"), "link")
        self.delete_button = button("Delete", partial(commands.run, "edit.delete"), "link")
        self._lay_out()
        self._connect()
        self._bind_keys()

    @property
    def has_selected_rows(self) -> bool:
        return bool(len(self.selection.rows))

    @property
    def can_paste(self) -> bool:
        return not self._session.is_read_only and self.grid.currentIndex().isValid()

    def rows_meant(self) -> RowsMeant:
        sheet = self.model.sheet
        seqs = sheet.arrays.seq
        key = self._column_meant or sheet.keys[self._place]
        return RowsMeant(sheet.substrate, seqs[sheet.lines.listed], seqs[self.selection.rows], key, sheet.keys)

    def mean_column(self, key: str) -> None:
        """Until the user turns to a cell. The column need not be shown."""
        if key in self.model.sheet.keys:
            self.grid.set_current(max(self.grid.currentIndex().row(), 0), self.model.sheet.keys.index(key))
        self._column_meant = key
        self._commands.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()
        else:
            self._show_selection()

    def edit(self) -> None:
        self.editor.edit_current()

    def copy(self) -> None:
        self._copy(self.model.sheet.fields)

    def copy_with_headings(self) -> None:
        self._copy(self.model.sheet.fields, with_headings=True)

    def copy_cells(self) -> None:
        self._copy(self.model.sheet.fields[self._place : self._place + 1])

    def paste(self) -> None:
        if self.can_paste:
            line = self.grid.currentIndex().row()
            self._session.background.spawn(
                self._clipboard.paste(self.model.sheet, self.selection.lines, line, self._place)
            )

    def ask_to_export(self) -> None:
        """The selected rows if there are several, or else all that are listed."""
        sheet = self.model.sheet
        rows = self.selection.rows if len(self.selection.rows) > 1 else sheet.lines.listed

        def save(path: Path) -> None:
            self._session.background.spawn(save_table(self._session, sheet, rows, path))

        ask_to_save(
            self, f"Export {counted(len(rows), 'row')}, unencrypted, to", "table.csv", "CSV table (*.csv)", save
        )

    def choose_columns(self) -> None:
        ColumnChooser(self, self._session, self.arranger).open()

    def filter_by(self, place: int) -> None:
        self.facet_requested.emit(self.model.sheet.keys[place], self.grid.headings.below(place))

    def filter_by_current(self) -> None:
        self.filter_by(self._place)

    def group_by_current(self) -> None:
        key = self.model.sheet.keys[self._place]
        self.arranger.group("" if key == self.arranger.layout.group else key)

    def fold_all(self) -> None:
        """Or unfolds them all."""
        self._fold(Folding(not self.folding.of_all))

    @property
    def _place(self) -> int:
        return max(self.grid.currentIndex().column(), 0)

    def _is_filtered_by(self, key: str) -> bool:
        return self._view.filters.narrows(key)

    def _lay_out(self) -> None:
        self.sought.setMaximumWidth(280)
        columns = icon_button("Columns…", "view-column-outline", self.choose_columns)
        top = row(self.sheets, self.sought, STRETCH, columns, gap=GAP_S, margin=GAP_M)
        top.setStretchFactor(self.sought, 100)
        links = (self.map_button, self.copy_button, self.tag_button, self.delete_button)
        footer = row(GAP_S, self.summary, *links, GAP_S, margin=GAP_S)
        footer.setStretchFactor(self.summary, 1)
        self.setLayout(column(top, self.grid, configured(holder(footer), role="bottom"), gap=0))
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid.viewport().setLayout(column(self.nothing, margin=GAP_XL))
        self.setFocusProxy(self.grid)

    def _connect(self) -> None:
        grid, headings, arranger = self.grid, self.grid.headings, self.arranger

        def key_at(place: int) -> str:
            return self.model.sheet.keys[place]

        headings.sort_requested.connect(lambda place, adding: arranger.sort_or_reverse(key_at(place), adding=adding))
        headings.widened.connect(lambda place, width: arranger.widen(key_at(place), width))
        headings.moved.connect(lambda place, to: arranger.move(key_at(place), to))
        grid.selectionModel().currentChanged.connect(self._turned_to_cell)
        grid.pressed.connect(self._turned_to_cell)
        grid.clicked.connect(self._fold_group)
        grid.doubleClicked.connect(self._edit_or_show)
        grid.edit_requested.connect(self.edit)
        grid.copy_requested.connect(self.copy)
        grid.customContextMenuRequested.connect(self._offer)
        self.sought.textChanged.connect(self._reload)
        self._session.changed.connect(self._reload)
        self._view.filters_changed.connect(self._reload)
        self._view.table_changed.connect(self._reload)
        self._view.selection_changed.connect(self._show_selection)

    def _bind_keys(self) -> None:
        grid = self.grid
        for way, descending in (("Up", False), ("Down", True)):
            sort = partial(self._sort_by_current, descending=descending)
            bind_key(grid, f"Alt+{way}", partial(sort, adding=False), f"Sort {way.lower()} by this column")
            bind_key(grid, f"Alt+Shift+{way}", partial(sort, adding=True), f"Then sort {way.lower()} by this column")
        bind_key(grid, "Alt+Return", self._open_column_menu, "Open this column's menu")
        bind_key(grid, "Return", self._show_or_fold, "Show the row on the Map, or fold the group")
        bind_key(grid, "Esc", partial(self._view.select, ()), "Select nothing")
        bind_key(grid, "Ctrl+Shift+C", self.copy_cells, "Copy only this column")
        bind_key(grid, "Ctrl+V", self.paste, "Paste cells")

    def _sort_by_current(self, *, descending: bool, adding: bool) -> None:
        if shown := self.model.sheet.keys:
            self.arranger.sort(shown[self._place], descending=descending, adding=adding)

    def _open_column_menu(self) -> None:
        if self.model.sheet.fields:
            self.grid.headings.menu_requested.emit(self._place, self.grid.headings.below(self._place))

    def _offer(self, at: QPoint) -> None:
        self._column_meant = ""
        self.context_requested.emit(self.grid.viewport().mapToGlobal(at))

    def _turned_to_cell(self, index: QModelIndex) -> None:
        self._column_meant = ""
        if index.isValid():
            # So that its editor opens before the next key.
            self.model.record(index.row())
        self._commands.refresh()

    def _edit_or_show(self, index: QModelIndex) -> None:
        # A result is opened by its name too; F2 renames it.
        opens = self.model.sheet.found and self.model.sheet.keys[index.column()] == keys.NAME
        if self.editor.can_edit and not opens:
            self.edit()
        elif not self.model.sheet.lines.group_at(index.row()):
            self._show_or_fold()

    def _show_or_fold(self) -> None:
        index = self.grid.currentIndex()
        if self.model.sheet.lines.group_at(index.row()):
            self._fold_group(index)
        elif index.isValid():
            seq = int(self.model.seqs[index.row()])
            if hit := self.model.sheet.hit_of(seq):
                self.hit_chosen.emit(hit)
            else:
                self.chosen.emit(seq)

    def _fold_group(self, index: QModelIndex) -> None:
        if group := self.model.sheet.lines.group_at(index.row()):
            self._fold(self.folding.toggled(group.value))

    def _fold(self, folding: Folding) -> None:
        self.folding = folding
        self._reload()

    def _copy(self, fields: Sequence[Field], *, with_headings: bool = False) -> None:
        if self.has_selected_rows:
            copying = self._clipboard.copy(self.model.sheet, self.selection.rows, fields, with_headings=with_headings)
            self._session.background.latest(self.copy_button, copying)

    def _change_sheet(self) -> None:
        self._view.set_table(replace(self._view.table, sheet=list(_SHEETS)[self.sheets.current]))

    def _reload(self) -> None:
        self.sheets.buttons[list(_SHEETS).index(self._view.table.sheet)].setChecked(True)
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._session.background.again(self, self._load)

    async def _load(self) -> None:
        earlier = self.model.sheet
        if self._view.table.layout.group != earlier.layout.group:
            self.folding = Folding()
        if not earlier.fields:
            self.nothing.setText("Reading…")
        sheet = await self._maker.make(self.sought.text(), self.folding)
        is_reordered = _order_of(sheet) != _order_of(earlier)
        pages = await self.model.pages_of(sheet, [0] if is_reordered else self.grid.lines_in_sight)
        self._show_sheet(sheet, pages, is_reordered=is_reordered or not len(earlier.seqs))
        self._session.background.latest(self.grid, self._read_ahead(sheet))

    async def _read_ahead(self, sheet: Sheet) -> None:
        """So that the columns in sight sort and filter at once."""
        ready = await sheet.columns.load([field.key for field in sheet.fields if not field.is_heavy])
        self.grid.viewport().update()
        for cells in ready:
            await asyncio.to_thread(cells.value_ranks)

    def _show_sheet(self, sheet: Sheet, pages: Pages, *, is_reordered: bool) -> None:
        """The current cell stays with its record. Unless the order is another, so does the scroll bar."""
        grid, earlier = self.grid, self.model.sheet
        scrolled = grid.verticalScrollBar().value()
        line = grid.currentIndex().row()
        key = earlier.keys[self._place] if earlier.fields else ""
        if line >= 0 and earlier.seqs[line] >= 0 and len(same := np.flatnonzero(sheet.seqs == earlier.seqs[line])):
            line = int(same[np.abs(same - line).argmin()])
        meant = self._column_meant
        self.model.replace(sheet, pages)
        grid.size_columns()
        grid.set_current(min(line, len(sheet.seqs) - 1), sheet.keys.index(key) if key in sheet.keys else 0)
        grid.updateGeometries()
        grid.verticalScrollBar().setValue(0 if is_reordered else scrolled)
        self._count_results()
        self.nothing.setText(self._why_empty())
        self.nothing.setVisible(not len(sheet.seqs))
        self._show_selection(scroll=is_reordered)
        self.editor.follow_cell()
        self._column_meant = meant
        self._commands.refresh()

    def _count_results(self) -> None:
        """A search finds entities and notes, and only one of their sheets is in sight."""
        is_note = self._view.graph.nodes.is_note[self._view.passing_nodes()]
        counts = {Substrate.ENTITY: int((~is_note).sum()), Substrate.NOTE: int(is_note.sum())}
        for (sheet, title), segment in zip(_SHEETS.items(), self.sheets.buttons, strict=True):
            segment.setText(f"{title} {counts[sheet]:,}" if self._view.filters.search and sheet in counts else title)

    def _why_empty(self) -> str:
        if (found := self.model.sheet.found) and not len(found.rows):
            return sentence(found.refusal or "the search finds nothing")
        if self.sought.text().strip():
            return "Nothing here matches."
        if self._view.filters:
            return "Nothing here passes the filters."
        return f"There are no {_SHEETS[self.model.sheet.substrate].lower()} yet."

    def _show_selection(self, *, scroll: bool = True) -> None:
        if not self.isVisible():
            return
        self.selection.show(scroll=scroll)
        lines = self.model.sheet.lines
        selected, listed = len(self.selection.rows), len(lines.listed)
        noun = "result" if self.model.sheet.found else "row"
        summary = f"{selected:,} of {listed:,} selected" if selected else counted(listed, noun)
        if len(lines.headings):
            summary += f" in {counted(len(lines.headings), 'group')}"
        if elsewhere := len(self._view.selected) - selected:
            summary += f", {elsewhere:,} selected elsewhere"
        self.summary.set_whole(summary)
        self.map_button.setVisible(bool(self.model.sheet.found and listed))
        for link in (self.copy_button, self.tag_button, self.delete_button):
            # In a narrow pane there is no room for all four.
            link.setVisible(self.map_button.isHidden() or selected > 0)
        self.copy_button.setEnabled(selected > 0)
        self.tag_button.setEnabled(selected > 0 and self._commands.is_enabled("edit.tag"))
        self.delete_button.setEnabled(selected > 0 and self._commands.is_enabled("edit.delete"))


def _order_of(sheet: Sheet) -> tuple[object, ...]:
    return sheet.substrate, sheet.sorts, sheet.layout.group, sheet.found and sheet.found.results.typed
