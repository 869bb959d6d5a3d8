"""Joins the Memory tab to the workbench."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from khive_desktop.gui.commands import Command
from khive_desktop.gui.feature import Feature
from khive_desktop.gui.memories.pane import MemoryPane
from khive_desktop.store.memories import namespaces_of

if TYPE_CHECKING:
    from khive_desktop.gui.workbench import Workbench


class MemoriesFeature(Feature):
    pack = "memory"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.pane = MemoryPane(bench.session)
        self.pane.page.chosen.connect(bench.show_on_canvas)
        bench.add_tab(self.pane, "Memory", wide=True)
        for chosen in (bench.search.chosen, bench.inspector.chosen, self.pane.page.chosen):
            chosen.connect(self._follow)
        self._stores = {self.session.registry.runtime_of(pack).store for pack in ("memory", "brain")}
        for store in self._stores:
            store.subscribers.append(self.pane.heard)

    def commands(self) -> list[Command]:
        pane = self.pane
        return [
            Command("memory.recall", "Try a recall", self._try_recall, "Curate", "memory", icon="brain"),
            Command("memory.prune", "Prune memories…", pane.prune, "Curate", "memory"),
            Command(
                "memory.profiles",
                "Recall profiles…",
                pane.edit_profiles,
                "Curate",
                "memory",
                enabled=lambda: pane.has_profiles,
            ),
        ]

    async def shut_down(self) -> None:
        for store in self._stores:
            store.subscribers.remove(self.pane.heard)
        for dialog in self.pane.findChildren(QDialog):
            dialog.reject()

    def _try_recall(self) -> None:
        self.bench.tabs.setCurrentWidget(self.pane)
        self.pane.query.setFocus()

    def _follow(self, seq: int) -> None:
        if self.session.graph.nodes.locate([seq])[0] < 0:
            self.session.tasks.spawn(self._show_if_memory(seq))

    async def _show_if_memory(self, seq: int) -> None:
        """The canvas has no place for it."""
        if await self.session.read(partial(namespaces_of, seqs=[seq])):
            self.bench.tabs.setCurrentWidget(self.pane)
            self.pane.go_to(seq)
