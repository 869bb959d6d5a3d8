from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.features.inbox.duplicates.pane import DuplicatesPane
from khive_desktop.gui.features.inbox.duplicates.suggestions import Suggestions
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class DuplicatesFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.suggestions = Suggestions(self.session)
        self.pane = DuplicatesPane(self.session, self.suggestions)
        bench.add_tab(self.pane, "Duplicates", wide=True)
        self.suggestions.changed.subscribe(lambda: bench.show_count(self.pane, len(self.suggestions.open)))
        bench.editing.duplicates_wanted.connect(self._scan)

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
        self.bench.tabs.setCurrentWidget(self.pane)
