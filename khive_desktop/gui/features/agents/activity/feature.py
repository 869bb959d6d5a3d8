"""Agents in the window: the socket, their activity, and the dialog that connects one."""

from khive_desktop.gui.api import agents as api
from khive_desktop.gui.api.serving import Serving
from khive_desktop.gui.features.agents.activity.activity import ActivityPane
from khive_desktop.gui.features.agents.activity.connect import TITLE, ConnectDialog
from khive_desktop.gui.features.agents.activity.polling import Poll
from khive_desktop.gui.features.agents.place import ICON, agents_place
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell

_FIRST_CALL_EVERY_MS = 2000


class AgentsFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.serving = Serving(self.session)
        self._place = agents_place(shell.places)
        tab = self._place.add_tab("Activity", self._build, keys="Ctrl+8", wide=True)
        tab.folds = True
        # Another program may serve the agent, and a call that only reads is no step.
        self._poll = Poll(shell.parent, self.session.background, self._list_if_any_has_called, _FIRST_CALL_EVERY_MS)

    def commands(self) -> list[Command]:
        return [Command("agents.connect", f"{TITLE}…", self._connect, "File", section="agents", icon=ICON)]

    def withdraw(self) -> None:
        self._poll.end()

    async def shut_down(self) -> None:
        await self.serving.close()

    def _build(self) -> ActivityPane:
        return ActivityPane(self.session, self._connect)

    async def _list_if_any_has_called(self) -> None:
        if await api.has_any_called(self.session):
            self._place.set_listed(True)
        if self._place.is_listed or self.session.path is None:
            self._poll.end()

    def _connect(self) -> None:
        ConnectDialog(self.shell.parent, self.session, self.serving).open()
