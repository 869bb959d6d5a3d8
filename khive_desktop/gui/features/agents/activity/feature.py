"""Agents in the window: the socket, the Activity tab and the dialog that connects one."""

from khive_desktop.gui.features.agents.activity.activity import ActivityPane
from khive_desktop.gui.features.agents.activity.connect import TITLE, ConnectDialog
from khive_desktop.gui.features.agents.activity.serving import Serving
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class AgentsFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.serving = Serving(self.session.registry)
        place = shell.places.place("Agents", "robot-outline")
        place.add_tab("Activity", lambda: ActivityPane(self.session, self._connect), keys="Ctrl+8", wide=True)

    def commands(self) -> list[Command]:
        return [Command("agents.connect", f"{TITLE}…", self._connect, "File", "agents", icon="robot-outline")]

    async def shut_down(self) -> None:
        await self.serving.close()

    def _connect(self) -> None:
        ConnectDialog(self.shell.parent, self.session, self.serving).open()
