"""The Library's table."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.library.table.pane import TablePane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell

_PANE = "table"


class TableFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Library", "table").add_tab("Table", self._build, keys="Ctrl+2")
        self.tab.lists_records = True
        self.tab.obeys_filters = True
        shell.offers.record_finders.append(self._record_at)

    def commands(self) -> list[Command]:
        copy = Command(
            "table.copy",
            "Copy the table's selected rows",
            self._copy,
            menu="Edit",
            section="copy",
            icon="content-copy",
            enabled=lambda: self.tab.built is not None and self.tab.built.has_selected_rows,
            in_context=True,
            only_in=_PANE,
        )
        return [copy]

    def _copy(self) -> None:
        self.tab.pane.copy()

    def _build(self) -> TablePane:
        commands = self.shell.commands
        pane = TablePane(self.session, commands)
        pane.chosen.connect(self.shell.requests.show_record)
        pane.context_requested.connect(lambda at: commands.pop_up(at, _PANE))
        commands.offer_keys_in(pane.grid, _PANE)
        return pane

    def _record_at(self, widget: QWidget, at: QPoint) -> int | None:
        pane = self.tab.built
        if pane and widget is pane.grid.viewport() and (line := pane.grid.rowAt(at.y())) >= 0:
            return int(pane.model.seqs[line])
        return None
