"""Agents in the window: the socket, the Activity tab and the dialog that connects one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.features.agents.activity.activity import ActivityPane
from khive_desktop.gui.features.agents.activity.connect import TITLE, ConnectDialog
from khive_desktop.gui.features.agents.activity.serving import Serving
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class AgentsFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.serving = Serving(self.session.registry)
        bench.tabs.add("Activity", lambda: ActivityPane(self.session, self._connect), wide=True)

    def commands(self) -> list[Command]:
        return [Command("agents.connect", f"{TITLE}…", self._connect, "File", "agents", icon="robot-outline")]

    async def shut_down(self) -> None:
        await self.serving.close()

    def _connect(self) -> None:
        ConnectDialog(self.bench, self.session, self.serving).open()
