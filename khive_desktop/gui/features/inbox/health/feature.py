"""Joins the Health tab to the workbench."""

from PySide6.QtWidgets import QDialog

from khive_desktop.gui.features.inbox.health.pane import HealthPane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class HealthFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Health", self._build, keys="Ctrl+7")

    def commands(self) -> list[Command]:
        return [
            Command("health.check", "Validate the graph", self._show, "Curate", "health", icon="heart-pulse"),
            Command("health.rules", "Validation rules…", self._edit_rules, "Curate", "health"),
        ]

    async def shut_down(self) -> None:
        if pane := self.tab.built:
            pane.checkup.watch(False)
            for dialog in pane.findChildren(QDialog):
                dialog.reject()

    def _build(self) -> HealthPane:
        pane = HealthPane(self.session)
        pane.page.chosen.connect(self.shell.requests.show_record)
        return pane

    def _show(self) -> None:
        self.tab.open()

    def _edit_rules(self) -> None:
        self.tab.open().edit_rules()
