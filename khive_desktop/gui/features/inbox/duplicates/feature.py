"""Suggested duplicates, in the Inbox."""

from khive_desktop.gui.api import duplicates as api
from khive_desktop.gui.features.inbox.duplicates.pane import DuplicatesPane
from khive_desktop.gui.features.inbox.duplicates.suggestions import Suggestions
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class DuplicatesFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.suggestions = Suggestions(self.session)
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Duplicates", self._build, keys="Ctrl+5", wide=True)
        self.suggestions.changed.connect(self._count)
        self._rounds = Rounds(self.session, self.suggestions.keep_up)

    def commands(self) -> list[Command]:
        return [
            Command(
                "duplicates.scan",
                "Find duplicates",
                self._scan,
                menu="Curate",
                section="review",
                icon="content-duplicate",
            ),
            Command(
                "duplicates.merge_certain",
                "Merge all the certain duplicates",
                self._merge_certain,
                menu="Curate",
                section="review",
                enabled=lambda: any(group.certain for group in self.suggestions.open),
            ),
        ]

    def withdraw(self) -> None:
        self._rounds.stop()

    def _build(self) -> DuplicatesPane:
        return DuplicatesPane(self.session, self.suggestions)

    def _count(self) -> None:
        self.tab.show_count(len(self.suggestions.undecided))
        self.shell.commands.refresh()

    def _scan(self) -> None:
        self.suggestions.scan()
        self.tab.open()

    async def _merge_certain(self) -> None:
        await api.merge_groups(self.session, [group for group in self.suggestions.open if group.certain])
