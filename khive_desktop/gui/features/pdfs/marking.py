"""What a reader does with the selection and with a highlight, from a button, a key or the context menu."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from khive_desktop.gui.api import pdfs
from khive_desktop.gui.api.pdfs import Mark
from khive_desktop.gui.features.pdfs.opened import OpenPdf
from khive_desktop.gui.features.pdfs.pointer import Spot
from khive_desktop.gui.features.pdfs.quoting import quotation
from khive_desktop.gui.features.pdfs.view import PdfView
from khive_desktop.gui.state.session import Session
from khive_desktop.model.highlights import Box, Highlight, Style
from khive_desktop.model.pdfs import pdf_address

_NOTE_POINTS = 9


class Elsewhere(NamedTuple):
    """What the rest of the window does for the reader. `run` takes a command's id, and `quote` Markdown."""

    run: Callable[[str], object]
    quote: Callable[[str], object]
    show_on_map: Callable[[int], object]
    write_beside: Callable[[], object]


class Marking(QObject):
    """`colour` is the one that was used last."""

    #: A `Mark` that has just been made, and whether it waits for a comment.
    made = Signal(object, bool)
    #: The selection has been used up.
    finished = Signal()

    def __init__(self, session: Session, opened: OpenPdf, view: PdfView, elsewhere: Elsewhere) -> None:
        super().__init__(view)
        self.colour = "yellow"
        self._session = session
        self._opened = opened
        self._view = view
        self._elsewhere = elsewhere

    @property
    def _chosen(self) -> Mark | None:
        return self._opened.mark(self._view.chosen)

    def highlight(self, colour: str = "", style: Style | None = None) -> None:
        """The selection, or else it changes the chosen highlight."""
        self.colour = colour or self.colour
        if self._view.selection:
            self._on_selection(partial(self._add, style=style or "highlight"))
        elif mark := self._chosen:
            changes = {"colour": colour} if colour else {"style": style or "highlight"}
            if colour or mark.highlight.quote:
                self._session.background.spawn(pdfs.change_highlight(self._session, mark, **changes))

    def comment(self) -> None:
        if self._view.selection:
            self._on_selection(partial(self._add, is_commented=True))
        elif mark := self._chosen:
            self.made.emit(mark, True)

    def add_note(self, spot: Spot) -> None:
        box = Box(
            spot.text.page, spot.x - _NOTE_POINTS, spot.y - _NOTE_POINTS, spot.x + _NOTE_POINTS, spot.y + _NOTE_POINTS
        )
        note = Highlight("", (box,), offset=spot.gap.at)
        self._session.background.spawn(self._add(note, style="note", is_commented=True))

    def add_area(self, box: Box) -> None:
        text = self._view.supply.texts.get(box.page) if self._view.supply else None
        area = Highlight("", (box,), offset=text.gap_near(box.left, box.top) if text else 0)
        self._session.background.spawn(self._add(area, style="area", is_commented=True))

    def copy(self) -> None:
        async def copy_words(selected: Highlight) -> None:
            QGuiApplication.clipboard().setText(selected.quote)

        if self._view.selection:
            self._on_selection(copy_words)
        elif mark := self._chosen:
            QGuiApplication.clipboard().setText(mark.highlight.quote or mark.highlight.comment)

    def copy_quotation(self) -> None:
        self._quote_with(QGuiApplication.clipboard().setText)

    def quote(self) -> None:
        self._quote_with(self._elsewhere.quote)

    def quote_all(self) -> None:
        if (pdf := self._opened.pdf) and self._opened.marks:
            each = (quotation(pdf.holder, mark.highlight, mark.id) for mark in self._opened.marks)
            self._elsewhere.quote("\n\n".join(each))

    def copy_link(self, page: int) -> None:
        if pdf := self._opened.pdf:
            QGuiApplication.clipboard().setText(pdf_address(pdf.holder.id, page))

    def show_on_map(self) -> None:
        if mark := self._chosen:
            self._elsewhere.show_on_map(mark.seq)

    def run(self, command_id: str) -> None:
        """One of the commands for any record, on the chosen highlight."""
        if mark := self._chosen:
            self._session.view.select([mark.seq])
            self._elsewhere.run(command_id)

    def _quote_with(self, use: Callable[[str], object]) -> None:
        """Selected words become a highlight first, so that the link leads to them."""

        async def highlight_and_quote(selected: Highlight) -> None:
            if mark := await self._add(selected):
                await quote(mark.seq)

        async def quote(seq: int) -> None:
            await self._opened.saved()
            await self._opened.read_again()
            if (pdf := self._opened.pdf) and (mark := self._opened.mark(seq)):
                use(quotation(pdf.holder, mark.highlight, mark.id))

        if self._view.selection:
            self._on_selection(highlight_and_quote)
        elif chosen := self._chosen:
            self._session.background.spawn(quote(chosen.seq))

    def _on_selection(self, act: Callable[[Highlight], Awaitable[object]]) -> None:
        selection, supply = self._view.selection, self._view.supply

        async def run() -> None:
            if selection and supply and (selected := await selection.as_highlight(supply)).boxes:
                await act(selected)

        self.finished.emit()
        self._session.background.spawn(run())

    async def _add(self, new: Highlight, *, style: Style = "highlight", is_commented: bool = False) -> Mark | None:
        pdf = self._opened.pdf
        if pdf is None:
            return None
        self._view.selection = None
        new = new._replace(colour=self.colour, style=style, label=self._opened.contents.labels[new.page - 1])
        note_id = await pdfs.add_highlight(self._session, pdf, new)
        await self._opened.read_again()
        if mark := next((each for each in self._opened.marks if each.id == note_id), None):
            self.made.emit(mark, is_commented)
        return mark
