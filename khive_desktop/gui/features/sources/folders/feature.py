"""Watched folders in the window."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class FoldersFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.panel = FoldersPanel(self.session)
        bench.add_to_sidebar(self.panel)
        explanation = "Obsidian, Foam, Logseq or plain Markdown"
        bench.empty_page.offer("Watch a folder of notes", explanation, "folder-outline", self.panel.ask_to_add)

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
