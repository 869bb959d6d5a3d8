"""Reads and writes Markdown pages."""

from contextlib import suppress
from functools import partial

from khive_desktop.gui.api import page_files, pages
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.features.pages.backlinks import Backlinks
from khive_desktop.gui.features.pages.dialogs import AllowEditingDialog, ExportPageDialog, NewPageDialog
from khive_desktop.gui.features.pages.gallery import Gallery
from khive_desktop.gui.features.pages.pane import PagePane
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.features.pages.reading import Reading
from khive_desktop.gui.features.pages.section import PageSection, open_in_editor
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.widgets import popup_menu
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep, InspectorSection
from khive_desktop.gui.state.page_position import Bookmark
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Entity, GraphRecord
from khive_desktop.model.substrate import Substrate, substrate_of


class PagesFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        place = shell.places.place("Pages", "file-document-outline")
        self.tab = place.add_tab("Pages", self._build_pane, keys="Ctrl+4", wide=True)
        self.tab.folds = True
        self.gallery = Gallery(self.session)
        self.reading = Reading(self.session, self.tab, shell.requests.bring_into_sight.emit)
        self.section = PageSection(self.session, self.gallery)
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
        self.section.doubted.connect(shell.requests.ask_about_link)
        self.section.pdf_chosen.connect(shell.requests.open_pdf)
        shell.requests.quote_in_page.connect(lambda markdown: self.session.background.spawn(self.pane.quote(markdown)))
        self.section.opened.connect(self.reading.open)
        self.backlinks.view.followed.connect(
            lambda destination: shell.requests.follow_record.emit(destination.entity.seq)
        )

    def start(self) -> None:
        self.session.background.spawn(self.gallery.warm_up())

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
        new_file = Command("page.new_file", "New page in a folder…", self._ask_for_new_file, "Edit", "make")
        return [new, new_file, open_selected, *self._commands_for_the_page()]

    def _commands_for_the_page(self) -> list[Command]:
        declare = partial(Command, menu="Edit/Page", enabled=lambda: bool(self._page.note_id))
        of_a_file = partial(declare, section="file", enabled=lambda: self._page.file is not None)
        return [
            declare("page.fold", "Fold all headings", lambda: self.pane.preview.fold_all(close=True)),
            declare("page.unfold", "Unfold all", lambda: self.pane.preview.fold_all(close=False)),
            declare("page.export", "Export page with its references…", self._export, icon="export"),
            of_a_file("page.open_file", "Open in your editor", lambda: open_in_editor(self.session, self._page)),
            of_a_file(
                "page.allow_editing",
                "Allow editing of its folder",
                self._allow_or_stop_editing,
                checked=lambda: self._is_editing_a_file,
            ),
        ]

    @property
    def _page(self) -> StoredPage:
        """The one in sight."""
        return self.pane.open.page if self.tab.is_shown else pages.BLANK

    @property
    def _is_editing_a_file(self) -> bool:
        return self._page.file is not None and self._page.is_editable

    def new_page(self) -> None:
        if self._is_editing_a_file:
            self.session.background.spawn(self._ask_for_new_file())
        else:
            self.reading.open(Passage())

    async def _ask_for_new_file(self, linked: str = "") -> None:
        """A link may name the subfolder too."""
        shelves = await page_files.shelves(self.session)
        near = page_files.shelf_of(self._page)
        within, _, name = linked.rpartition("/")
        near = near._replace(within=within or near.within)
        NewPageDialog(self.shell.parent, self.session, shelves, near, name, self._open_new).open()

    def _open_new(self, seq: int, note_id: str) -> None:
        self.reading.open(Passage(seq, note_id))

    async def _allow_or_stop_editing(self) -> None:
        page = self._page
        if page.is_editable:
            await self.pane.save()
            await page_files.allow_editing(self.session, page.folder_id, allow=False)
            self.pane.refresh()
        else:
            self.shell.commands.refresh()
            dialog = AllowEditingDialog(self.shell.parent, self.session, page)
            dialog.accepted.connect(self.pane.refresh)
            dialog.open()

    async def _export(self) -> None:
        await self.pane.save()
        ExportPageDialog(self.shell.parent, self.session, self.pane.open.page, self.pane.open.title).open()

    def _show_menu(self) -> None:
        menu = popup_menu(self.pane)
        for command in self._commands_for_the_page():
            action = menu.addAction(command.title, partial(self.shell.commands.run, command.id))
            action.setEnabled(command.enabled())
            action.setCheckable(command.checked is not None)
            action.setChecked(bool(command.checked and command.checked()))
        menu.popup(self.pane.menu_button.mapToGlobal(self.pane.menu_button.rect().bottomLeft()))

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
            return Bookmark(self.pane.open.seq, self.pane.open.page.note_id, self.pane.passage().position)
        return None

    async def open_bookmark(self, bookmark: Bookmark) -> None:
        if self.tab.is_shown:
            self.pane.turn_to(Passage(bookmark.seq, bookmark.note_id, bookmark.position))
            await self.pane.turned()

    async def shut_down(self) -> None:
        if pane := self.tab.built:
            with suppress(KhiveError):
                await pane.save()
                if pane.open.seq and not self.session.is_read_only:
                    await pages.keep_last_read(self.session, pane.open.seq)
        await self.gallery.close()

    def _build_pane(self) -> PagePane:
        pane = PagePane(self.session, self.gallery, self.shell.commands.run)
        pane.links.pdf_chosen.connect(self.shell.requests.open_pdf)
        pane.links.unwritten.connect(lambda name: self.session.background.spawn(self._ask_for_new_file(name)))
        pane.links.doubted.connect(self.shell.requests.ask_about_link)
        pane.menu_wanted.connect(self._show_menu)
        pane.shown.connect(self.shell.commands.refresh)
        pane.asked_for.connect(self.reading.open)
        pane.chosen.connect(self.shell.requests.show_record)
        for section in (make() for make in self.shell.offers.page_sections):
            pane.beside.insertWidget(pane.beside.count() - 1, section)
            pane.shown.connect(lambda section=section: section.show_for(pane.open.entity))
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
