"""Watched folders in the window."""

from functools import partial

from khive_desktop.gui.api.found import look_around
from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.features.sources.section import SourcesSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep

_MOST_OFFERED = 5
_ANY_ZOTERO = "Watch Zotero"


class FoldersFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel = FoldersPanel(self.session, self._show_tag)
        shell.sidebar.add(SourcesSection(shell.commands, [self.panel]))
        shell.requests.watch_folder.connect(self.panel.preview)
        explanation = "Papers, PDFs, notes and highlights"
        shell.offers.first_steps.append(FirstStep(_ANY_ZOTERO, explanation, "bookshelf", self.panel.offer_zotero))
        explanation = "Obsidian, Foam, Logseq or plain Markdown"
        shell.offers.first_steps.append(
            FirstStep("Watch a folder of notes", explanation, "folder-outline", self.panel.ask_to_add)
        )

    def commands(self) -> list[Command]:
        panel = self.panel
        declare = partial(Command, menu="File", section="transfer")
        return [
            declare("folder.add", "Watch a folder…", panel.ask_to_add, icon="folder-plus-outline"),
            declare("zotero.add", "Watch Zotero…", panel.offer_zotero, icon="bookshelf"),
            declare("bibliography.add", "Watch a .bib file…", panel.ask_for_bibliography, icon="book-outline"),
            declare(
                "folder.compare",
                "Compare watched folders now",
                panel.compare_all,
                icon="folder-refresh-outline",
                enabled=lambda: bool(panel.watchers.by_id),
            ),
        ]

    def start(self) -> None:
        if not len(self.session.graph.nodes):
            self.session.background.spawn(self._offer_what_is_found())

    async def _offer_what_is_found(self) -> None:
        all_found = await look_around(_MOST_OFFERED)
        self.panel.offer_next(all_found)
        for found in reversed(all_found):
            watch = partial(self.panel.preview, found.path)
            replaced = _ANY_ZOTERO if found.is_zotero else ""
            self.shell.requests.offer_first_step.emit(FirstStep(found.title, found.place, found.icon, watch, replaced))

    def _show_tag(self, tag: str) -> None:
        places = self.shell.places
        self.session.view.set_filters(tags=[tag])
        if not any(tab.obeys_filters for tab in places.shown_tabs):
            next(tab for tab in reversed(places.tabs) if tab.obeys_filters).open()

    async def shut_down(self) -> None:
        await self.panel.watchers.stop()
