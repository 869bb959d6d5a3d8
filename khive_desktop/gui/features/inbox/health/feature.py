"""The findings of validation, in the Inbox."""

from khive_desktop.gui.features.inbox.health.checkup import Checkup
from khive_desktop.gui.features.inbox.health.pane import HealthPane
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class HealthFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.checkup = Checkup(self.session)
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Health", self._build, keys="Ctrl+7")
        self.checkup.changed.connect(self._count)
        self._rounds = Rounds(self.session, self.checkup.keep_up)

    def commands(self) -> list[Command]:
        return [
            Command(
                "health.check", "Validate the graph", self._show, menu="Curate", section="health", icon="heart-pulse"
            ),
            Command("health.rules", "Validation rules…", self._edit_rules, menu="Curate", section="health"),
        ]

    def withdraw(self) -> None:
        self._rounds.stop()
        self.checkup.watch(False)

    def _build(self) -> HealthPane:
        pane = HealthPane(self.session, self.checkup)
        pane.page.chosen.connect(self.shell.requests.show_record)
        pane.page.edit_wanted.connect(self._edit_selected)
        return pane

    def _count(self) -> None:
        self.tab.show_count(self.checkup.report.undecided if self.checkup.report else 0)

    def _show(self) -> None:
        self.tab.open()

    def _edit_selected(self) -> None:
        self.shell.panels.show_inspector()
        self.shell.commands.run("edit.rename")

    async def _edit_rules(self) -> None:
        await self.tab.open().edit_rules()
