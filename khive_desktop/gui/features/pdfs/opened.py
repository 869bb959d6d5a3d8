"""The PDF that is open: its process, and its highlights as the store has them. It knows no Qt."""

import asyncio
from collections.abc import Awaitable

from psygnal import Signal

from khive_desktop.formats.pdf.values import Contents
from khive_desktop.gui.api import pdfs
from khive_desktop.gui.api.pdf_document import PdfDocument
from khive_desktop.gui.api.pdfs import Mark, Marked, Pdf
from khive_desktop.gui.state.session import Session


class OpenPdf:
    #: The highlights or the record have changed.
    changed = Signal()
    #: The file's own annotations that have become notes are others now, so its pages must be drawn again.
    outdated = Signal()
    #: The file or its record has been removed.
    lost = Signal()

    def __init__(self, session: Session) -> None:
        self.pdf: Pdf | None = None
        self.marks: list[Mark] = []
        self.contents = Contents([], [])
        self.document: PdfDocument | None = None
        self._session = session
        self._taken: frozenset[str] = frozenset()
        self._spare: PdfDocument | None = None
        self._saving: asyncio.Future[object] | None = None
        #: By content_ref, until the store is locked.
        self._passwords: dict[str, str] = {}

    def mark(self, seq: int | None) -> Mark | None:
        return next((mark for mark in self.marks if mark.seq == seq), None)

    def get_ready(self) -> None:
        """Starts the next PDF's process. Each has one of its own, so that one which hangs holds up no other."""
        self._spare = self._spare or PdfDocument(self._session)

    def turn_to(self, marked: Marked | None) -> None:
        """Until `open` has succeeded there is no `document`."""
        if self.document:
            self.document.close()
        self.document = None
        self.contents = Contents([], [])
        self.pdf, self.marks, self._taken = marked or (None, [], frozenset())
        self.changed.emit()

    async def open(self, password: str | None = None) -> PdfDocument:
        assert self.pdf
        content_ref = self.pdf.file.content_ref
        document = self._spare or PdfDocument(self._session)
        self._spare = None
        try:
            self.contents = await document.open(content_ref, password or self._passwords.get(content_ref), self._taken)
        except BaseException:
            document.close()
            raise
        if password:
            self._passwords[content_ref] = password
        if self.document:
            self.document.close()
        self.document = document
        return document

    async def read_again(self) -> None:
        if (pdf := self.pdf) is None:
            return
        marked = await pdfs.read_again(self._session, pdf)
        if self.pdf is None or self.pdf.file.seq != pdf.file.seq:
            return
        if marked is None:
            self.lost.emit()
        elif marked != (self.pdf, self.marks, self._taken):
            is_outdated = any(each.startswith("file ") for each in self._taken ^ marked.taken)
            self.pdf, self.marks, self._taken = marked
            self.changed.emit()
            if is_outdated:
                self.outdated.emit()

    def save_comment(self, mark: Mark, comment: str) -> Awaitable[object]:
        self._saving = asyncio.ensure_future(pdfs.change_highlight(self._session, mark, comment=comment))
        return self._saving

    async def saved(self) -> None:
        """Until the comment that was typed last is in the store, or has been refused."""
        if self._saving:
            await asyncio.wait([self._saving])

    def close(self) -> None:
        self.turn_to(None)
        if self._spare:
            self._spare.close()
        self._spare = None
        self._passwords.clear()
