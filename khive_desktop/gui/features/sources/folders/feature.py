"""Watched folders in the window."""

from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep


class FoldersFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel = FoldersPanel(self.session)
        shell.sidebar.add(self.panel)
        shell.requests.watch_folder.connect(self.panel.preview)
        explanation = "Obsidian, Foam, Logseq or plain Markdown"
        shell.offers.first_steps.append(
            FirstStep("Watch a folder of notes", explanation, "folder-outline", self.panel.ask_to_add)
        )

    def commands(self) -> list[Command]:
        panel = self.panel
        return [
            Command("folder.add", "Watch a folder…", panel.ask_to_add, "File", "transfer", icon="folder-plus-outline"),
            Command(
                *("folder.compare", "Compare watched folders now", panel.compare_all, "File", "transfer"),
                icon="folder-refresh-outline",
                enabled=lambda: bool(panel.watchers.by_id),
            ),
        ]

    async def shut_down(self) -> None:
        await self.panel.watchers.stop()
