"""The reader's pane: the shelf, a PDF, or why that cannot be shown. It opens files, and remembers the place in each."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget, QWidget

from khive_desktop.formats.pdf.values import Destination, NeedsPassword
from khive_desktop.gui.api import pdfs
from khive_desktop.gui.api.pdfs import Arrival, Position
from khive_desktop.gui.features.pdfs.marking import Elsewhere
from khive_desktop.gui.features.pdfs.opened import OpenPdf
from khive_desktop.gui.features.pdfs.reader import Reader
from khive_desktop.gui.features.pdfs.shelf import Shelf
from khive_desktop.gui.features.pdfs.supply import Supply
from khive_desktop.gui.features.pdfs.toolbar import Toolbar
from khive_desktop.gui.kit.banner import Banner
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.widgets import Notice, bind_key, button, column, holder, row, sentence
from khive_desktop.gui.state.session import Session
from khive_desktop.model.attachments import file_name_for
from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import counted, node_name

_KEEP_AFTER_MILLISECONDS = 2000


class PdfPane(QWidget):
    def __init__(self, session: Session, opened: OpenPdf, elsewhere: Elsewhere) -> None:
        super().__init__()
        self._session = session
        self._opened = opened
        self._elsewhere = elsewhere
        #: What was asked for last, for when its password has been typed.
        self._wanted: tuple[Arrival, PdfPlace] | None = None
        self._kept: Position | None = None
        self.reader = Reader(session, opened, elsewhere)
        self.toolbar = Toolbar(self.reader.view, self._fill_menu)
        self.shelf = Shelf(session, partial(elsewhere.run, "import"))
        self._take = button("Make notes", self._take_annotations)
        self.banner = Banner(self._take)
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Password")
        self.password.setAccessibleName("The PDF's password")
        self._asking = holder(row(self.password, button("Open", self._try_password, "primary")))
        self.notice = Notice(self._asking)
        self._stack = QStackedWidget()
        for each in (self.shelf, self.reader, self.notice):
            self._stack.addWidget(each)
        self.setLayout(column(self.toolbar, self.banner, self._stack, gap=0))
        self._keeper = QTimer(self, singleShot=True, interval=_KEEP_AFTER_MILLISECONDS)
        self._connect()
        self._show(self.shelf)

    def _connect(self) -> None:
        toolbar, reader = self.toolbar, self.reader
        toolbar.shelf_wanted.connect(self._turn_to_shelf)
        toolbar.find_wanted.connect(reader.begin_finding)
        toolbar.side_wanted.connect(reader.toggle_side)
        toolbar.page_typed.connect(lambda page: reader.jump(Destination(page)))
        reader.arranged.connect(lambda: toolbar.side_button.setChecked(reader.has_side))
        reader.view.moved.connect(self._keeper.start)
        self._keeper.timeout.connect(self._keep_position_soon)
        self.password.returnPressed.connect(self._try_password)
        self._opened.changed.connect(self._show_title)
        self._opened.lost.connect(self.show_shelf)
        self._opened.outdated.connect(self._draw_again)
        self._session.changed.connect(self._store_changed)
        bind_key(reader, "F3", self._find_next, "Find in the PDF (also Ctrl+F), or go to the next match", within=True)
        bind_key(reader, "Ctrl+Shift+L", reader.toggle_side, "Show or hide the highlights and outline", within=True)
        bind_key(reader, "Ctrl+G", self._ask_for_page, "Go to a page", within=True)

    def event(self, event: QEvent) -> bool:
        """Here Ctrl+F is taken from the window's search."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find) and self._opened.document:
            if event.type() == QEvent.Type.KeyPress:
                self.reader.begin_finding()
            event.accept()
            return True
        return super().event(event)

    async def arrive(self, arrival: Arrival, place: PdfPlace, password: str | None = None) -> None:
        opened = self._opened
        if not (opened.document and opened.pdf and opened.pdf.file.seq == arrival.marked.pdf.file.seq):
            self._leave()
            self._wanted = arrival, place
            opened.turn_to(arrival.marked)
            self._show(self.reader)
            if not await self._open(arrival.position, password):
                return
        else:
            await opened.read_again()
        page = min(place.page, self.reader.view.sheets.count)
        if mark := opened.mark(arrival.mark):
            await self.reader.show_mark(mark)
        elif page:
            await self.reader.go_to(Destination(page))
            if place.sought:
                await self.reader.find_bar.look_for(place.sought, page)

    def show_shelf(self) -> None:
        self._session.background.cancel(self)
        self._leave()
        self._opened.turn_to(None)
        self._show(self.shelf)

    def _turn_to_shelf(self) -> None:
        """A click on the toolbar leaves the keyboard wherever it was."""
        self.show_shelf()
        self.setFocus()
        self.shelf.line.selectAll()

    async def keep_position(self) -> None:
        if keeping := self._keeping():
            await keeping

    def _keep_position_soon(self) -> None:
        self._session.background.spawn(self._keeping())

    def _keeping(self) -> asyncio.Future[None] | None:
        self._keeper.stop()
        position = self.reader.view.position
        if not (self._opened.pdf and self._opened.document) or position == self._kept:
            return None
        self._kept = position
        return asyncio.ensure_future(pdfs.keep_position(self._session, self._opened.pdf, position))

    def _leave(self) -> None:
        self._keep_position_soon()
        self._wanted = self._kept = None
        for key in (self.banner, self.reader, self.reader.side):
            self._session.background.cancel(key)
        self.reader.choose(None)
        self.reader.find_bar.put_away()
        self.reader.selection_bar.hide()
        self.reader.side.show_outline(())
        self.reader.view.show_document(None, (), Position())
        self.toolbar.show_labels(())
        self.banner.say("")

    async def _open(self, position: Position, password: str | None = None) -> bool:
        view = self.reader.view
        try:
            document = await self._opened.open(password)
        except NeedsPassword:
            advice = "That password is wrong. Try again." if password else "It is kept only until the store is locked."
            self._show_notice("This PDF has a password", advice, is_asking=True)
            return False
        except (InvalidInput, StorageError) as error:
            self._show_notice("This PDF cannot be shown", sentence(error.reason), is_asking=False)
            return False
        view.show_document(
            Supply(document, self._session.background, view.viewport().update), self._opened.contents.sizes, position
        )
        self.toolbar.show_labels(self._opened.contents.labels)
        self._session.background.latest(self.banner, self._look_it_over())
        return True

    async def _look_it_over(self) -> None:
        """Once the first pages are in sight."""
        document, supply = self._opened.document, self.reader.view.supply
        assert document
        await self._session.background.wait(supply)
        try:
            self.reader.side.show_outline(await document.outline())
            has_text = bool(await document.texts())
            count = 0 if self._session.is_read_only else await document.count_annotations()
        except InvalidInput as error:
            self._take.hide()
            self.banner.say(f"A part of this PDF cannot be read: {error.reason}.")
            return
        self._take.setVisible(count > 0)
        if count:
            self.banner.say(f"This file has {counted(count, 'annotation')} of its own.")
        elif not has_text:
            self.banner.say("This PDF has no text, only pictures, so nothing in it can be found. Drag to frame a part.")
        else:
            self.banner.say("")

    def _draw_again(self) -> None:
        if self._opened.document:
            position = self.reader.view.position
            self._session.background.cancel(self.banner)
            self.reader.view.show_document(None, (), Position())
            self._session.background.latest(self, self._open(position))

    def _show_notice(self, headline: str, advice: str, *, is_asking: bool) -> None:
        self.notice.say(headline, advice)
        self._asking.setVisible(is_asking)
        self._show(self.notice)

    def _show(self, shown: QWidget) -> None:
        focused = self.window().focusWidget()
        had_keyboard = focused is not None and self.isAncestorOf(focused)
        self._stack.setCurrentWidget(shown)
        self.toolbar.setVisible(shown is not self.shelf)
        is_asking = shown is self.notice and not self._asking.isHidden()
        self.setFocusProxy(self.password if is_asking else shown)
        if had_keyboard:
            self.setFocus(Qt.FocusReason.OtherFocusReason)

    def _show_title(self) -> None:
        self.toolbar.title.set_whole(node_name(self._opened.pdf.holder) if self._opened.pdf else "")

    def _store_changed(self) -> None:
        self._session.background.again(self._opened, self._opened.read_again)

    def _try_password(self) -> None:
        typed = self.password.text()
        self.password.setText("")
        if self._wanted and typed:
            self._session.background.latest(self, self.arrive(*self._wanted, typed))

    def _find_next(self) -> None:
        if self.reader.find_bar.isVisible():
            self.reader.find_bar.step(1)
        else:
            self.reader.begin_finding()

    def _ask_for_page(self) -> None:
        self.toolbar.page.setFocus()
        self.toolbar.page.selectAll()

    def _take_annotations(self) -> None:
        if (pdf := self._opened.pdf) and (document := self._opened.document):
            self.banner.say("")
            self._session.background.spawn(pdfs.take_annotations(self._session, pdf, document.password))

    def _fill_menu(self, menu: QMenu) -> None:
        if pdf := self._opened.pdf:
            menu.addAction("Write beside it", self._elsewhere.write_beside)
            quote_all = menu.addAction("Quote all highlights in a page", self.reader.marking.quote_all)
            quote_all.setEnabled(bool(self._opened.marks))
            menu.addAction("Show it on the map", partial(self._elsewhere.show_on_map, pdf.holder.seq))
            menu.addSeparator()
            menu.addAction("Save a copy with highlights…", self.ask_to_save)

    def ask_to_save(self) -> None:
        pdf, document = self._opened.pdf, self._opened.document
        if not (pdf and document):
            return
        self.reader.card.comment.commit()

        async def save(path: Path) -> None:
            await pdfs.save_copy(self._session, pdf, path, document.password)
            self._session.say(f"Saved {path.name}." + ("" if document.password else " This copy is not encrypted."))

        title = "Save a copy that is outside the store"
        ask_to_save(
            self, title, file_name_for(pdf.file), "PDF (*.pdf)", lambda path: self._session.background.spawn(save(path))
        )
