"""Reads and writes Markdown pages."""

from contextlib import suppress

from khive_desktop.gui.api import pages
from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.features.pages.reading import Reading
from khive_desktop.gui.features.pages.section import PageSection
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Bookmark, Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep, InspectorSection
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Entity, GraphRecord
from khive_desktop.model.substrate import Substrate, substrate_of


class PagesFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        place = shell.places.place("Pages", "file-document-outline")
        self.tab = place.add_tab("Pages", self._build_pane, keys="Ctrl+4", wide=True)
        self.tab.folds = True
        self.reading = Reading(self.session, self.tab, shell.requests.bring_into_sight.emit)
        self.section = PageSection(self.session)
        self.backlinks = Backlinks(self.session, first=3)
        self._inspected: Entity | None = None
        shell.search.divert = self.reading.open_found
        shell.offers.inspector_sections.append(InspectorSection(self.section, after="description"))
        shell.offers.inspector_sections.append(InspectorSection(self.backlinks, before="edges"))
        shell.offers.first_steps.append(
            FirstStep("Write a page", "Markdown with [[links]], kept in the store", "pencil-outline", self.new_page)
        )
        shell.requests.inspected.connect(self._inspect)
        shell.places.changed.connect(self._show_start_of_page)
        self.section.chosen.connect(shell.requests.follow_record)
        self.section.opened.connect(self.reading.open)
        self.backlinks.view.followed.connect(
            lambda destination: shell.requests.follow_record.emit(destination.entity.seq)
        )

    @property
    def pane(self) -> PagePane:
        return self.tab.pane

    def commands(self) -> list[Command]:
        new = Command("page.new", "New page", self.new_page, "Edit", "make", keys=("Ctrl+N",), icon="file-plus-outline")
        open_selected = Command(
            "page.open",
            "Open its page",
            lambda: self.reading.open(Passage(self.session.view.selection[0])),
            "Edit",
            "make",
            keys=("Ctrl+Shift+O",),
            icon="file-document-outline",
            enabled=self._is_one_entity_selected,
            in_context=True,
        )
        return [new, open_selected]

    def new_page(self) -> None:
        self.reading.open(Passage())

    def drafts(self) -> list[Draft]:
        return self.pane.drafts() if self.tab.built else []

    async def save_drafts(self) -> None:
        if self.tab.built:
            await self.pane.save()

    async def put_back(self, draft: Draft) -> bool:
        if draft.home != "page":
            return False
        self.reading.open(Passage(draft.seq, draft.note_id))
        await self.pane.turned()
        return self.pane.put_back(draft)

    def bookmark(self) -> Bookmark | None:
        if self.tab.is_shown and self.pane.open.seq:
            return self.pane.open.seq, self.pane.open.page.note_id
        return None

    async def open_bookmark(self, bookmark: Bookmark) -> None:
        if self.tab.is_shown:
            seq, note_id = bookmark
            self.pane.turn_to(Passage(seq, note_id))
            await self.pane.turned()

    async def shut_down(self) -> None:
        if pane := self.tab.built:
            with suppress(KhiveError):
                await pane.save()
                if pane.open.seq and not self.session.is_read_only:
                    await pages.keep_last_read(self.session, pane.open.seq)

    def _build_pane(self) -> PagePane:
        pane = PagePane(self.session)
        pane.asked_for.connect(self.reading.open)
        pane.chosen.connect(self.shell.requests.show_record)
        return pane

    def _is_one_entity_selected(self) -> bool:
        selection = self.session.view.selection
        return len(selection) == 1 and substrate_of(selection[0]) == Substrate.ENTITY

    def _inspect(self, record: GraphRecord) -> None:
        self._inspected = record if isinstance(record, Entity) else None
        self.backlinks.show_for(self._inspected)
        self._show_start_of_page()

    def _show_start_of_page(self) -> None:
        """The inspector does not repeat the page that is open beside it."""
        entity = self._inspected
        is_in_sight = entity is not None and self.tab.is_shown and self.pane.is_at(Passage(entity.seq))
        self.section.show_for(None if is_in_sight else entity)
