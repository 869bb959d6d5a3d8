from khive_desktop.gui.features.inbox.duplicates.pane import DuplicatesPane
from khive_desktop.gui.features.inbox.duplicates.suggestions import Suggestions
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class DuplicatesFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.suggestions = Suggestions(self.session)
        self.pane = DuplicatesPane(self.session, self.suggestions)
        self.tab = shell.places.place("Inbox", "inbox").add_tab(
            "Duplicates", lambda: self.pane, keys="Ctrl+5", wide=True
        )
        _ = self.tab.pane
        self.suggestions.changed.subscribe(lambda: self.tab.show_count(len(self.suggestions.open)))

    def commands(self) -> list[Command]:
        return [
            Command("duplicates.scan", "Find duplicates", self._scan, "Curate", "review", icon="content-duplicate"),
            Command(
                "duplicates.merge_certain",
                "Merge all the certain duplicates",
                self.pane.merge_all_certain,
                "Curate",
                "review",
                enabled=lambda: any(group.certain for group in self.suggestions.open),
            ),
        ]

    def _scan(self) -> None:
        self.suggestions.scan()
        self.tab.open()
