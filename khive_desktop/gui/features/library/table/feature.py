"""The Library's table."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.library.table.pane import TablePane
from khive_desktop.gui.shell.feature import Feature, Shell


class TableFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Library", "table").add_tab("Table", self._build, keys="Ctrl+2")
        self.tab.lists_records = True
        shell.offers.record_finders.append(self._record_at)

    def _build(self) -> TablePane:
        commands = self.shell.commands
        pane = TablePane(self.session, commands)
        pane.chosen.connect(self.shell.requests.show_record)
        pane.context_requested.connect(commands.pop_up)
        commands.offer_keys_in(pane.grid)
        return pane

    def _record_at(self, widget: QWidget, at: QPoint) -> int | None:
        pane = self.tab.built
        if pane and widget is pane.grid.viewport() and (line := pane.grid.rowAt(at.y())) >= 0:
            return int(pane.model.seqs[line])
        return None
