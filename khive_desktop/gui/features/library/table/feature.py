"""The Library's table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from khive_desktop.gui.features.library.table import searching
from khive_desktop.gui.features.library.table.column_menu import add_column_commands, open_column_menu
from khive_desktop.gui.features.library.table.pane import TablePane
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import RowsMeant

_PANE = "table"

Act = Callable[[TablePane], None]


class TableFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Library", "table").add_tab("Table", self._build, keys="Ctrl+2")
        self.tab.lists_records = True
        self.tab.obeys_filters = True
        shell.offers.record_finders.append(self._record_at)
        shell.offers.rows_meant = self._rows_meant
        shell.offers.add_column_commands = self._add_column_commands
        shell.search.can_list_all = True
        shell.search.sought.connect(lambda line: self.session.background.latest(self, self._seek(line)))

    @property
    def _shown(self) -> TablePane | None:
        pane = self.tab.built
        return pane if pane and self.tab.is_shown and pane.model.sheet.fields else None

    def commands(self) -> list[Command]:
        def of_cells(name: str, title: str, act: Act, icon: str, when: Callable[[TablePane], bool]) -> Command:
            return Command(
                f"table.{name}",
                title,
                lambda: act(self.tab.pane),
                menu="Edit/Table",
                section="copy",
                icon=icon,
                enabled=lambda: self._shown is not None and when(self._shown),
                in_context=True,
                only_in=_PANE,
            )

        def of_columns(name: str, title: str, act: Act, icon: str) -> Command:
            return Command(
                f"table.{name}",
                title,
                lambda: act(self.tab.pane),
                menu="View/Table",
                section="filters",
                icon=icon,
                enabled=lambda: self._shown is not None,
            )

        def has_rows(pane: TablePane) -> bool:
            return pane.has_selected_rows

        return [
            of_cells("edit", "Edit the cell", TablePane.edit, "pencil-outline", lambda pane: pane.editor.can_edit),
            of_cells("copy", "Copy the rows", TablePane.copy, "content-copy", has_rows),
            of_cells("copy_headed", "Copy with headings", TablePane.copy_with_headings, "content-copy", has_rows),
            of_cells("copy_cells", "Copy only this column", TablePane.copy_cells, "content-copy", has_rows),
            of_cells("paste", "Paste cells", TablePane.paste, "content-paste", lambda pane: pane.can_paste),
            replace(
                of_columns("export", "Export the table as shown…", TablePane.ask_to_export, "table-arrow-right"),
                menu="File",
                section="transfer",
                in_context=True,
                only_in=_PANE,
            ),
            of_columns("columns", "Columns…", TablePane.choose_columns, "view-column-outline"),
            of_columns("filter", "Filter by this column…", TablePane.filter_by_current, "filter-outline"),
            of_columns("group", "Group by this column, or stop", TablePane.group_by_current, "format-list-group"),
        ]

    def drafts(self) -> list[Draft]:
        return self.tab.built.editor.drafts() if self.tab.built else []

    async def save_drafts(self) -> None:
        if self.tab.built:
            await self.tab.built.editor.save()

    async def _seek(self, line: str) -> None:
        await searching.seek(self.shell, line)
        self.tab.open().sought.clear()

    def _build(self) -> TablePane:
        commands = self.shell.commands
        pane = TablePane(self.session, commands)
        pane.chosen.connect(self.shell.requests.show_record)
        pane.hit_chosen.connect(partial(searching.open_hit, self.shell))
        pane.map_requested.connect(partial(searching.show_on_map, self.shell))
        pane.facet_requested.connect(self.shell.requests.filter_by_column)
        pane.context_requested.connect(lambda at: commands.pop_up(at, _PANE))
        pane.grid.headings.menu_requested.connect(partial(open_column_menu, self.shell, pane))
        commands.offer_keys_in(pane.grid, _PANE)
        return pane

    def _rows_meant(self) -> RowsMeant | None:
        return self._shown.rows_meant() if self._shown else None

    def _add_column_commands(self, menu: QMenu, key: str) -> None:
        if (pane := self._shown) and pane.model.sheet.substrate in self.session.columns.field(key).sheets:
            add_column_commands(self.shell, pane, menu, key)

    def _record_at(self, widget: QWidget, at: QPoint) -> int | None:
        pane = self.tab.built
        if pane and widget is pane.grid.viewport() and (line := pane.grid.rowAt(at.y())) >= 0:
            return None if pane.model.sheet.lines.group_at(line) else int(pane.model.seqs[line])
        return None
