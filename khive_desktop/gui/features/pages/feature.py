"""Reads and writes Markdown pages."""

from contextlib import suppress

from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.pages.section import PageSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep, InspectorSection
from khive_desktop.gui.state.trail import Return
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Entity, GraphRecord
from khive_desktop.model.steps import Author
from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.store.preferences import read_preference, write_preference

_LAST_READ = "open_page"


class PagesFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.section, self.backlinks = PageSection(self.session), Backlinks(self.session)
        self._tab = shell.places.place("Pages", "file-document-outline").add_tab(
            "Pages", self._build_pane, keys="Ctrl+4", wide=True
        )
        self.session.view.trail.take_along(self._remember)
        self._is_selection_new = self._has_turned = False
        self._last_read = 0
        self.session.background.spawn(self._recall())
        #: The entity that a search last led to, and the words that it found in its text.
        self._found = (0, "")
        self.session.view.selection_changed.subscribe(self._selection_changed)
        shell.places.changed.connect(self._catch_up)
        shell.search.divert = self._open_found
        shell.offers.inspector_sections.append(InspectorSection(self.section, before="tags"))
        shell.offers.inspector_sections.append(InspectorSection(self.backlinks, before="edges"))
        shell.requests.inspected.connect(self._inspect)
        shell.offers.first_steps.append(
            FirstStep("Write a page", "Markdown with [[links]], kept in the store", "pencil-outline", self.new_page)
        )
        self.section.chosen.connect(shell.requests.follow_record)
        self.section.opened.connect(self._open)
        self.backlinks.view.followed.connect(
            lambda destination: shell.requests.follow_record.emit(destination.entity.seq)
        )

    @property
    def pane(self) -> PagePane:
        return self._tab.pane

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
            if self._tab.built:
                await self.pane.save()
                if (entity := self.pane.open.entity) and not self.session.store.read_only:
                    await self.session.store.write(
                        Author("view"), lambda tx: write_preference(tx, _LAST_READ, entity.seq)
                    )

    def _build_pane(self) -> PagePane:
        pane = PagePane(self.session)
        pane.chosen.connect(self.shell.requests.show_record)
        return pane

    @property
    def _is_in_front(self) -> bool:
        return self._tab.is_shown

    def _remember(self) -> Return:
        return self._tab.built.remember() if self._tab.built else lambda: None

    def _selection_changed(self) -> None:
        self._is_selection_new = not self._is_in_front

    def _catch_up(self) -> None:
        """The tab turns to the page that was selected while it was behind, or at first to the one last read."""
        if not self._is_in_front or self.session.view.trail.is_retracing:
            return
        selection = self.session.view.selection
        if self._is_selection_new and selection and self.session.graph.has_page(selection[0]):
            self._is_selection_new = False
            self._turn_to(selection[0])
        elif not self._has_turned and self.session.graph.has_page(self._last_read):
            self.session.background.spawn(self.pane.show_page_of(self._last_read))
        self._has_turned = True

    async def _recall(self) -> None:
        self._last_read = await self.session.read(lambda reader: read_preference(reader, _LAST_READ)) or 0

    def _open_found(self, seq: int, words: str) -> bool:
        self._found = (seq, words)
        if is_taken := self._is_in_front and self.session.graph.has_page(seq):
            self._open_entity(seq)
        return is_taken

    def _inspect(self, record: GraphRecord) -> None:
        entity = record if isinstance(record, Entity) else None
        self.section.show_for(entity)
        self.backlinks.show_for(entity)

    def _bring_to_front(self) -> PagePane:
        self._is_selection_new, self._has_turned = False, True
        with self.session.view.trail.one_step():
            pane = self._tab.open(beside=True)
        # So that nothing is typed into the last page while the next one loads.
        pane.backlinks.setFocus()
        return pane

    def _open(self, entity: Entity | None, note_id: str | None = None, anchor: str = "") -> None:
        self.session.background.spawn(self._bring_to_front().show_page(entity, note_id, anchor))

    def _open_selected(self) -> None:
        self._open_entity(self.session.view.selection[0])

    def _open_entity(self, seq: int) -> None:
        self._bring_to_front()
        self._turn_to(seq)

    def _turn_to(self, seq: int) -> None:
        (found, words), self._found = self._found, (0, "")
        self.session.background.spawn(self.pane.show_page_of(seq, sought=words * (found == seq)))
