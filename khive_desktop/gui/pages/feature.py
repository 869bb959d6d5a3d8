"""Reads and writes Markdown pages."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from khive_desktop.gui.commands import Command
from khive_desktop.gui.feature import Feature
from khive_desktop.gui.pages.backlinks import Backlinks
from khive_desktop.gui.pages.pane import PagePane
from khive_desktop.gui.pages.section import PageSection
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Entity, GraphRecord
from khive_desktop.model.substrate import Substrate, substrate_of

if TYPE_CHECKING:
    from khive_desktop.gui.workbench import Workbench


class PagesFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.pane, self.section, self.backlinks = (
            PagePane(self.session),
            PageSection(self.session),
            Backlinks(self.session),
        )
        bench.add_tab(self.pane, "Page", wide=True)
        bench.inspector.page.add_section(self.section, before="tags")
        bench.inspector.page.add_section(self.backlinks, before="edges")
        bench.inspector.page.showing.connect(self._inspect)
        bench.empty_page.offer(
            "Write a page", "Markdown with [[links]], kept in the store", "pencil-outline", self.new_page
        )
        self.pane.chosen.connect(bench.show_on_canvas)
        self.section.chosen.connect(bench.inspector.chosen)
        self.section.opened.connect(self._open)
        self.backlinks.view.followed.connect(lambda destination: bench.inspector.chosen.emit(destination.entity.seq))

    def commands(self) -> list[Command]:
        def one_entity() -> bool:
            selection = self.session.view.selection
            return len(selection) == 1 and substrate_of(selection[0]) == Substrate.ENTITY

        return [
            Command("page.new", "New page", self.new_page, "Edit", "make", ("Ctrl+N",), "file-plus-outline"),
            Command(
                *("page.open", "Open its page", self._open_selected, "Edit", "make", ("Ctrl+Shift+O",)),
                icon="file-document-outline",
                enabled=one_entity,
                in_context=True,
            ),
        ]

    def new_page(self) -> None:
        self._open(None)

    async def shut_down(self) -> None:
        with suppress(KhiveError):
            await self.pane.save()

    def _inspect(self, record: GraphRecord) -> None:
        entity = record if isinstance(record, Entity) else None
        self.section.show_for(entity)
        self.backlinks.show_for(entity)

    def _open(self, entity: Entity | None, note_id: str | None = None, anchor: str = "") -> None:
        self.bench.tabs.setCurrentWidget(self.pane)
        # So that nothing is typed into the last page while this one loads.
        self.pane.setFocus()
        self.session.tasks.spawn(self.pane.show_page(entity, note_id, anchor))

    async def _open_selected(self) -> None:
        seq = self.session.view.selection[0]
        if isinstance(entity := await self.session.read(lambda reader: reader.record(seq)), Entity):
            self._open(entity)
