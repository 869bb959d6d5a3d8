"""Merging what is selected."""

from khive_desktop.gui.api import records as api
from khive_desktop.gui.features.inbox.merge.dialog import MergeDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature

MOST_MERGED = 50


class MergeFeature(Feature):
    pack = "kg"

    def commands(self) -> list[Command]:
        merge = Command(
            "edit.merge",
            "Merge…",
            self._merge,
            menu="Curate",
            section="make",
            keys=("M",),
            icon="call-merge",
            enabled=self._can_merge,
            on_canvas=True,
            in_context=True,
        )
        return [merge]

    def _can_merge(self) -> bool:
        view = self.session.view
        return 2 <= len(view.selection) <= MOST_MERGED and view.has_only_nodes_selected

    async def _merge(self) -> None:
        if records := await api.records(self.session, self.session.view.selection):
            MergeDialog(self.shell.parent, self.session, records).open()
