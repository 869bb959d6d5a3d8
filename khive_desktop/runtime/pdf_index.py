"""Reads the text of every PDF that is attached, whoever attached it and whenever."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from psygnal import Signal

from khive_desktop.model.errors import InvalidInput, KhiveError, NotFound, StorageError
from khive_desktop.model.pdfs import has_pdf_header
from khive_desktop.model.steps import Author, Changed
from khive_desktop.model.substrate import Substrate
from khive_desktop.store import blobs, pdf_texts
from khive_desktop.store.store import Store
from khive_desktop.store.transaction import Transaction

if TYPE_CHECKING:
    from khive_desktop.formats.pdf.process import PdfProcess, Source

log = logging.getLogger(__name__)

_AUTHOR = Author("reindex")
_SECONDS_AT_ONCE = 0.5

_Texts = dict[str, Sequence[tuple[str, str]]]


def stored_source(store: Store, content_ref: str) -> "Source":
    """For a thread other than the loop's and the store's own."""
    from khive_desktop.formats.pdf.process import Source

    # The first is looked at before the parser asks for it.
    @lru_cache(maxsize=1)
    def chunk_at(start: int) -> bytes:
        return store.read_and_wait(partial(blobs.chunk_at, content_ref=content_ref, start=start))

    return Source(store.read_and_wait(partial(blobs.known_size, content_ref=content_ref)), chunk_at)


class PdfIndex:
    """`waiting` counts the attached files that the work under way has yet to look at."""

    #: On the event loop.
    progressed = Signal()

    def __init__(self, store: Store) -> None:
        self.waiting = 0
        self._store = store
        self._process: PdfProcess | None = None
        self._work: asyncio.Task[None] | None = None
        self._began = 0.0
        self._is_following = False
        self._is_due = False
        self._is_closed = False

    def start(self) -> None:
        """From now on it keeps up in the background."""
        if not self._is_following:
            self._is_following = True
            self._store.changed.connect(self._heard)
            self._wake()

    async def catch_up(self, seconds: float | None = None) -> None:
        """With `seconds`, it waits no longer than that from when the work began, and the work goes on."""
        if not self._is_following:
            self._wake()
        if self._work and not self._work.done():
            left = None if seconds is None else max(self._began + seconds - time.monotonic(), 0)
            await asyncio.wait([self._work], timeout=left)

    async def start_afresh(self) -> None:
        await self._store.write(_AUTHOR, pdf_texts.forget_all_text)

    def close(self) -> None:
        """May be called from any thread."""
        self._is_closed = True
        if process := self._process:
            process.stop()

    def _heard(self, changed: Changed) -> None:
        if changed.touches(Substrate.ATTACHMENT):
            self._wake()

    def _wake(self) -> None:
        self._is_due = not self._store.read_only
        if self._is_due and (self._work is None or self._work.done()):
            self._began = time.monotonic()
            self._work = asyncio.ensure_future(self._run())

    async def _run(self) -> None:
        try:
            while self._is_due and not self._is_closed:
                self._is_due = False
                if waiting := await self._store.read(pdf_texts.waiting):
                    await self._index(waiting)
        except KhiveError as error:
            log.info("reading PDFs stopped: %s", error)

    async def _index(self, waiting: list[str]) -> None:
        from khive_desktop.formats.pdf.process import PdfProcess

        process = self._process = PdfProcess()
        texts: _Texts = {}
        try:
            while (waiting or texts) and not self._is_closed:
                self._tell(len(waiting) + len(texts))
                # The next ones are read while the last are written.
                reading = asyncio.to_thread(self._read_for_a_while, process, waiting)
                texts, _ = await asyncio.gather(reading, self._store.write(_AUTHOR, partial(_add, texts=texts)))
                del waiting[: len(texts)]
        finally:
            process.stop()
            process.close()
            self._tell(0)

    def _tell(self, waiting: int) -> None:
        self.waiting = waiting
        if not self._is_closed:
            self.progressed.emit()

    def _read_for_a_while(self, process: "PdfProcess", waiting: list[str]) -> _Texts:
        from khive_desktop.formats.pdf.reading import read_whole

        texts: _Texts = {}
        deadline = time.monotonic() + _SECONDS_AT_ONCE
        for content_ref in waiting:
            texts[content_ref] = []
            # One that is locked, damaged or erased meanwhile has no text, and the reader says why.
            with suppress(InvalidInput, NotFound, StorageError):
                source = stored_source(self._store, content_ref)
                if source.size and has_pdf_header(source.chunk_at(0)):
                    process.open(source)
                    texts[content_ref] = read_whole(process, with_annotations=False).pages
            if time.monotonic() > deadline:
                break
        return texts


def _add(tx: Transaction, texts: _Texts) -> None:
    for content_ref, pages in texts.items():
        pdf_texts.add(tx, content_ref, pages)
