"""A stored PDF that is open in a process of its own, for the window to await."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeVar

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.formats.pdf.process import PdfProcess
from khive_desktop.formats.pdf.values import Contents, Heading, Tile
from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import Cancelled, InvalidInput
from khive_desktop.runtime.pdf_index import stored_source
from khive_desktop.search import text as text_search
from khive_desktop.search.excerpts import phrase_places, places_of
from khive_desktop.store import pdf_texts

T = TypeVar("T")

MOST_FOUND = 2000


def spans_in(text: str, sought: str, *, by_words: bool) -> list[tuple[int, int]]:
    """Of the words in a row, or with `by_words` of each as a search would match it."""
    if by_words:
        return places_of(text, text_search.telling_words(text_search.words(sought)))[:MOST_FOUND]
    return list(islice(phrase_places(text, sought), MOST_FOUND))


def _matches(texts: dict[int, str], sought: str, by_words: bool) -> list[tuple[int, int]]:
    each = (
        (page, nth) for page in sorted(texts) for nth in range(len(spans_in(texts[page], sought, by_words=by_words)))
    )
    return list(islice(each, MOST_FOUND))


class PdfDocument:
    """Its process starts at once, so make it before it is needed. Requests are served in turn."""

    def __init__(self, core: Core) -> None:
        self.password: str | None = None
        self._core = core
        self._content_ref = ""
        self._is_closed = False
        self._texts: dict[int, str] | None = None
        self._process = PdfProcess()
        self._thread = ThreadPoolExecutor(1, "pdf")
        self._thread.submit(self._process.start)

    async def open(self, content_ref: str, password: str | None, taken: frozenset[str]) -> Contents:
        def open_it() -> Contents:
            self._process.open(stored_source(self._core.store, content_ref), password, taken)
            return self._process.contents()

        self._content_ref = content_ref
        self.password = password
        return await self._in_turn(open_it)

    async def draw(self, tile: Tile) -> bytearray:
        return await self._in_turn(partial(self._process.draw, tile))

    async def page_text(self, page: int) -> PageText:
        return await self._in_turn(partial(self._process.page_text, page))

    async def outline(self) -> list[Heading]:
        return await self._in_turn(self._process.outline)

    async def count_annotations(self) -> int:
        """Those in the file that are not notes. It goes a few pages at a time, so that drawing does not wait."""
        count = 0
        for run in self._process.runs_of_pages():
            count += await self._in_turn(partial(self._process.count_annotations, run))
        return count

    async def texts(self) -> dict[int, str]:
        """By page, of those that have any. From the index, unless that could not open the file or is behind."""
        if self._texts is None:
            if await self._core.read(partial(pdf_texts.page_count, content_ref=self._content_ref)):
                self._texts = await self._core.read(partial(pdf_texts.texts_of, content_ref=self._content_ref))
            else:
                self._texts = await self._read_texts()
        return self._texts

    async def find(self, sought: str, *, by_words: bool) -> list[tuple[int, int]]:
        """The page of each match, and its number among those of that page."""
        return await asyncio.to_thread(_matches, await self.texts(), sought, by_words)

    def close(self) -> None:
        self._is_closed = True
        self._process.stop()
        self._thread.submit(self._process.close)
        self._thread.shutdown(wait=False)

    async def _read_texts(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        with suppress(InvalidInput):
            for run in self._process.runs_of_pages():
                read = await self._in_turn(partial(self._process.read, run, with_annotations=False))
                texts |= {page: words.text for page, (words, _) in zip(run, read, strict=True) if words.text.strip()}
        return texts

    async def _in_turn(self, job: Callable[[], T]) -> T:
        """Once the document is closed, whatever waits for it is cancelled."""
        with suppress(Cancelled):
            if not self._is_closed:
                return await asyncio.wrap_future(self._thread.submit(job))
        raise asyncio.CancelledError
