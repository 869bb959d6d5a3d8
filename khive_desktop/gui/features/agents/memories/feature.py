"""The Memory tab among the agents' own, and its commands."""

from functools import partial

from khive_desktop.gui.api import changes
from khive_desktop.gui.api import memories as api
from khive_desktop.gui.features.agents.memories.pane import MemoryPane
from khive_desktop.gui.features.agents.place import agents_place
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.model.steps import Changed
from khive_desktop.model.substrate import Substrate


class MemoriesFeature(Feature):
    pack = "memory"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = agents_place(shell.places).add_tab("Memory", self._build, wide=True)
        self.tab.folds = True
        self._steps = [changes.steps_of(self.session, pack) for pack in ("memory", "brain")]
        for steps in self._steps:
            steps.connect(self._heard, unique=True)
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

    def start(self) -> None:
        self.session.background.again(self, self._list_if_there_are_any)

    async def shut_down(self) -> None:
        for steps in self._steps:
            steps.disconnect(self._heard)

    def _build(self) -> MemoryPane:
        pane = MemoryPane(self.session)
        pane.page.chosen.connect(self.shell.requests.show_record)
        pane.page.chosen.connect(self._follow)
        return pane

    def _heard(self, changed: Changed) -> None:
        if self.tab.built:
            self.tab.built.heard(changed)
        if not self.tab.place.is_listed and changed.touches(Substrate.NOTE):
            self.session.background.again(self, self._list_if_there_are_any)

    async def _list_if_there_are_any(self) -> None:
        if await api.has_memories(self.session):
            self.tab.place.set_listed(True)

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
        """The map has no place for it."""
        if await api.is_memory(self.session, seq):
            self.tab.open().go_to(seq)
