"""Reads PDFs: in a tab of Pages, or in a place of its own when a page is written beside it."""

from contextlib import suppress
from functools import cached_property

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import pdfs
from khive_desktop.gui.features.pdfs.marking import Elsewhere
from khive_desktop.gui.features.pdfs.named import NamedPdfsDialog
from khive_desktop.gui.features.pdfs.opened import OpenPdf
from khive_desktop.gui.features.pdfs.pane import PdfPane
from khive_desktop.gui.features.pdfs.section import PdfSection
from khive_desktop.gui.kit.drafts import Draft, drafts_of
from khive_desktop.gui.kit.widgets import column, holder, label, show_text
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.gui.state.trail import Return
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import counted

_ICON = "file-pdf-box"


class PdfsFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.opened = OpenPdf(self.session)
        self._pages = shell.places.place("Pages", "file-document-outline")
        self.tab = self._pages.add_tab("PDFs", self._build_frame, wide=True)
        aside = shell.places.place("PDF", _ICON)
        aside.is_listed = False
        self.side_tab = aside.add_tab("PDF", self._build_frame, wide=True)
        self.section = PdfSection(self.session, self._read, self._attach_named, self._inspected)
        self.indexing = label(role="muted")
        self.indexing.hide()
        self._has_been_shown = False
        self._holders: set[int] = set()
        shell.status.add(self.indexing)
        shell.offers.inspector_sections.append(InspectorSection(self.section, before="description"))
        shell.requests.inspected.connect(self.section.show_for)
        shell.requests.open_pdf.connect(self.open)
        shell.search.found_in_pdf.connect(self.open)
        shell.places.changed.connect(self._places_changed)
        self.session.view.trail.take_along(self._remember)

    @cached_property
    def pane(self) -> PdfPane:
        shell = self.shell
        pane = PdfPane(
            self.session, self.opened, Elsewhere(shell.commands.run, self._quote, self._show_on_map, self._write_beside)
        )
        pane.shelf.chosen.connect(self.open)
        return pane

    @property
    def _is_built(self) -> bool:
        return bool(self.tab.built or self.side_tab.built)

    def commands(self) -> list[Command]:
        def can_read() -> bool:
            selection = self.session.view.selection
            return len(selection) == 1 and (selection[0] in self._holders or selection[0] == self.section.readable)

        return [
            Command(
                "pdf.read",
                "Read the PDF",
                lambda: self._read(self.session.view.selection[0]),
                "Edit",
                "make",
                keys=("Ctrl+Shift+R",),
                icon=_ICON,
                enabled=can_read,
                in_context=True,
            ),
            Command(
                "pdf.attach_named",
                "Attach the PDFs that references name…",
                lambda: NamedPdfsDialog(self.shell.parent, self.session, None, []).open(),
                "File",
                "transfer",
                icon="paperclip",
            ),
        ]

    def start(self) -> None:
        pdfs.start_indexing(self.session, self._show_indexing)
        self.session.changed.connect(self._store_changed)
        self._store_changed()

    def open(self, place: PdfPlace) -> None:
        """Beside what is in sight."""
        self.opened.get_ready()
        self.session.background.latest(self, self._open(place))

    def drafts(self) -> list[Draft]:
        if not (self._is_built and (mark := self.pane.reader.card.mark)):
            return []
        return drafts_of({"Comment": self.pane.reader.card.comment.edit}, "elsewhere", "A highlight", seq=mark.seq)

    async def save_drafts(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        if self._is_built:
            self.pane.reader.card.comment.commit()

    async def shut_down(self) -> None:
        pdfs.stop_indexing(self.session)
        self.session.background.cancel(self)
        if self._is_built:
            with suppress(KhiveError):
                await self.pane.keep_position()
            self.pane.show_shelf()
        self.opened.close()

    async def _open(self, place: PdfPlace, scrolled: float | None = None) -> None:
        arrival = await pdfs.arrive_at(self.session, place)
        self._has_been_shown = True
        if scrolled is None:
            with self.session.view.trail.one_step():
                self._bring_up()
        self.session.background.latest(self.pane, self.pane.arrive(arrival, place))
        await self.session.background.wait(self.pane)
        if scrolled:
            self.pane.reader.view.go_to(scrolled)

    def _bring_up(self) -> None:
        places = self.shell.places
        if self.side_tab.is_shown:
            self.side_tab.open()
        elif self._pages in places.shown and not self.tab.is_shown:
            places.show_tabs([self._pages.front, self.side_tab], self.side_tab)
        else:
            self.tab.open(beside=True)

    def _build_frame(self) -> QWidget:
        """Each tab is only a frame. The one reader moves into whichever is in sight."""
        frame = holder(column())
        if not self._is_built:
            self._move_into(frame)
        return frame

    def _move_into(self, frame: QWidget) -> None:
        if (old := self.pane.parentWidget()) is not frame and (layout := frame.layout()):
            if old:
                old.setFocusProxy(None)  # type: ignore[arg-type]
            layout.addWidget(self.pane)
            frame.setFocusProxy(self.pane)
            self.pane.show()
            if frame.hasFocus() or frame.window().focusWidget() is frame:
                self.pane.setFocus()

    def _places_changed(self) -> None:
        shown = [tab for tab in self.shell.places.shown_tabs if tab in (self.tab, self.side_tab)]
        if len(shown) > 1:
            self.shell.places.close_half(self.side_tab.place)
        elif shown:
            self._move_into(shown[0].pane)
            if not self._has_been_shown:
                self._has_been_shown = True
                self.session.background.latest(self, self._resume())

    async def _resume(self) -> None:
        if place := await pdfs.last_read(self.session):
            await self._open(place, 0)

    def _remember(self) -> Return:
        if not ((self.tab.is_shown or self.side_tab.is_shown) and (pdf := self.opened.pdf)):
            return lambda: None
        place = PdfPlace(pdf.holder.seq, file=pdf.file.content_ref)
        scrolled = self.pane.reader.view.position.place
        return lambda: self.session.background.latest(self, self._open(place, scrolled))

    def _read(self, seq: int) -> None:
        self.open(PdfPlace(seq))

    def _store_changed(self) -> None:
        async def count() -> None:
            if (holders := await pdfs.holders(self.session)) != self._holders:
                self._holders = holders
                self.shell.commands.refresh()

        self.session.background.again("records with a PDF", count)

    def _inspected(self) -> None:
        if self.section.readable:
            self.shell.commands.refresh()
            self.opened.get_ready()

    def _write_beside(self) -> None:
        page = self._pages.tabs[0]
        self.shell.places.show_tabs(self.shell.places.shown_tabs if page.is_shown else [page, self.side_tab], page)

    def _quote(self, markdown: str) -> None:
        self._write_beside()
        self.shell.requests.quote_in_page.emit(markdown)

    def _show_on_map(self, seq: int) -> None:
        self.shell.requests.show_record.emit(seq)

    def _attach_named(self, paper_id: str) -> None:
        async def attach() -> None:
            if problems := (await pdfs.attach_named(self.session, [paper_id], None))[1]:
                NamedPdfsDialog(self.shell.parent, self.session, [paper_id], problems).open()

        self.session.background.spawn(attach())

    def _show_indexing(self) -> None:
        waiting = pdfs.waiting_for_index(self.session)
        show_text(self.indexing, f"Reading {counted(waiting, 'attached file')}" if waiting > 1 else "")
