"""Joins the Memory tab to the workbench."""

from functools import partial

from khive_desktop.gui.features.agents.memories.pane import MemoryPane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.store.memories import namespaces_of


class MemoriesFeature(Feature):
    pack = "memory"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Agents", "robot-outline").add_tab("Memory", self._build, wide=True)
        self._stores = {self.session.registry.runtime_of(pack).store for pack in ("memory", "brain")}
        shell.requests.follow_record.connect(self._follow)

    def commands(self) -> list[Command]:
        declare = partial(Command, menu="Curate", section="memory")
        commands = [
            declare("memory.recall", "Try a recall", self._try_recall, icon="brain"),
            declare("memory.prune", "Prune memories…", self._prune),
        ]
        if self.session.has_pack("brain"):
            commands.append(declare("memory.profiles", "Recall profiles…", self._edit_profiles))
        return commands

    async def shut_down(self) -> None:
        if self.tab.built:
            for store in self._stores:
                store.subscribers.remove(self.tab.built.heard)

    def _build(self) -> MemoryPane:
        pane = MemoryPane(self.session)
        pane.page.chosen.connect(self.shell.requests.show_record)
        pane.page.chosen.connect(self._follow)
        for store in self._stores:
            store.subscribers.append(pane.heard)
        return pane

    def _try_recall(self) -> None:
        self.tab.open().query.setFocus()

    def _prune(self) -> None:
        self.tab.pane.prune()

    def _edit_profiles(self) -> None:
        self.tab.pane.edit_profiles()

    def _follow(self, seq: int) -> None:
        if self.session.graph.nodes.locate([seq])[0] < 0:
            self.session.background.spawn(self._show_if_memory(seq))

    async def _show_if_memory(self, seq: int) -> None:
        """The canvas has no place for it."""
        if await self.session.read(partial(namespaces_of, seqs=[seq])):
            self.tab.open().go_to(seq)
