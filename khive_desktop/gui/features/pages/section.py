"""The start of an entity's pages, in the inspector."""

from functools import partial

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import open_links, pages
from khive_desktop.gui.api.page_rendering import Destination, Rendered
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.features.pages.gallery import Gallery
from khive_desktop.gui.features.pages.page_view import WholePageView
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, button, column, icon_button, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import NotFound
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.records import Entity

_CHARACTERS = 400


def open_in_editor(session: Session, page: StoredPage) -> None:
    if page.file and not (page.file.is_file() and QDesktopServices.openUrl(QUrl.fromLocalFile(page.file))):
        cause = "no program is set to open Markdown files" if page.file.is_file() else "it is not there"
        session.refuse(NotFound(f"cannot open {page.file}: {cause}"))


class _Card(QWidget):
    """`opened` gives the anchor at which to open the whole page."""

    opened = Signal(str)

    def __init__(self, session: Session, gallery: Gallery) -> None:
        super().__init__()
        self._session = session
        self.page: StoredPage | None = None
        self.place = ElidedLabel("muted")
        self.view = WholePageView("Page", gallery, session.background, grows=True)
        self.editor_button = icon_button("Open in your editor", "open-in-new", self._open_file)
        self.open_button = button("", lambda: self.opened.emit(""), "link")
        top = row(label("Page", "heading"), self.place, self.editor_button)
        top.setStretch(1, 1)
        top.setContentsMargins(GAP_S + 2, 0, 0, 0)
        self.setLayout(column(top, self.view, row(2, self.open_button, STRETCH, gap=0), gap=0))

    def show_page(self, page: StoredPage, rendered: Rendered) -> None:
        self.page = page
        self.place.set_whole(page.path or "")
        self.editor_button.setVisible(page.file is not None)
        self.view.show_rendered(rendered)
        self._session.background.latest(self, self.view.show_page(rendered))
        self.view.setVisible(bool(rendered.html))
        if not page.is_editable:
            self.open_button.setText("Read it all" if rendered.is_cut else "Open the page")
        else:
            self.open_button.setText("Edit the page")

    def _open_file(self) -> None:
        if self.page:
            open_in_editor(self._session, self.page)


class PageSection(QWidget):
    """`opened` gives a `Passage`, `chosen` the seq of a link that was clicked, and `pdf_chosen` a `PdfPlace`."""

    opened = Signal(object)
    chosen = Signal(object)
    pdf_chosen = Signal(object)
    doubted = Signal(object)

    def __init__(self, session: Session, gallery: Gallery) -> None:
        super().__init__()
        self._session = session
        self._gallery = gallery
        self._entity: Entity | None = None
        self.cards: list[_Card] = []
        self._cards = column()
        self._advice = label(role="muted", wrap=True)
        self._advice.setContentsMargins(GAP_S + 2, 0, 0, 0)
        write = button("Write its page", self._write, "link")
        self._choose = button("Choose what it means", self._ask, "link")
        self._unwritten = QWidget()
        self._unwritten.setLayout(column(self._advice, row(2, self._choose, write, STRETCH, gap=0), gap=2))
        self.setLayout(column(GAP_S, self._cards, self._unwritten, gap=0))
        self.hide()

    def show_for(self, entity: Entity | None) -> None:
        if not (entity and self._entity and entity.seq == self._entity.seq):
            self.hide()
        self._entity = entity
        self._session.background.latest(self, self._load())

    async def _load(self) -> None:
        if (entity := self._entity) is None:
            return
        beginnings = await pages.beginnings(self._session, entity, _CHARACTERS)
        is_in_doubt = is_placeholder(entity) and await open_links.is_asked_about(self._session, entity)
        while len(self.cards) < len(beginnings):
            card = _Card(self._session, self._gallery)
            self.cards.append(card)
            self._cards.addWidget(card)
            card.opened.connect(partial(self._open, card))
            card.view.followed.connect(partial(self._follow, card))
        for place, card in enumerate(self.cards):
            card.setVisible(place < len(beginnings))
        for card, (page, rendered) in zip(self.cards, beginnings, strict=False):
            card.show_page(page, rendered)
        answer = "it is not settled what it means" if is_in_doubt else "nothing answers to it yet"
        self._advice.setText(f"Pages link to this name, and {answer}.")
        self._choose.setVisible(is_in_doubt)
        self._unwritten.setVisible(is_placeholder(entity))
        self.setVisible(bool(beginnings) or is_placeholder(entity))

    def _open(self, card: _Card, anchor: str) -> None:
        if self._entity and card.page:
            self.opened.emit(Passage(self._entity.seq, card.page.note_id, anchor=anchor or None))

    def _ask(self) -> None:
        if self._entity:
            self.doubted.emit(self._entity.seq)

    def _write(self) -> None:
        if self._entity:
            self.opened.emit(Passage(self._entity.seq))

    def _follow(self, card: _Card, destination: Destination) -> None:
        if destination.pdf:
            self.pdf_chosen.emit(destination.pdf)
        elif destination.entity:
            self.chosen.emit(destination.entity.seq)
        else:
            self._open(card, destination.anchor)
