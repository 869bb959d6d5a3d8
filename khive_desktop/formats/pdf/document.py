"""An open PDF, in the child process. Its public methods are what `process` can ask for."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDest, PdfDocument, PdfiumError, PdfPage

from khive_desktop.formats.pdf import annotations, characters
from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.formats.pdf.values import (
    Annotation,
    Contents,
    Destination,
    Front,
    Heading,
    Link,
    Matrix,
    NeedsPassword,
    PageWords,
    Tile,
)
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import Box, Highlight
from khive_desktop.model.pdfs import MAX_PDF_PAGES

_LETTER = (612.0, 792.0)
_LONGEST_SIDE = 100_000
_PAGES_KEPT = 4
_MOST_HEADINGS = 10_000
_WHITE = 0xFFFFFFFF


def _wide_text(read: Callable[[Any, int], int]) -> str:
    """`read` fills a buffer of a size, and returns the size that it needs."""
    buffer = ctypes.create_string_buffer(size := read(None, 0))
    read(buffer, size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").replace("\0", "").split())


def _matrix(page: PdfPage) -> Matrix:
    left, bottom, right, top = page.get_bbox()
    by_rotation: dict[int, Matrix] = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return by_rotation[page.get_rotation()]


class Document:
    """`taken` has the origins and names of the file's annotations that have become notes."""

    def __init__(self, file: IO[bytes], password: str | None, taken: frozenset[str]) -> None:
        try:
            self._pdf = PdfDocument(file, password)
        except PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_PASSWORD:
                raise NeedsPassword("the password is wrong" if password else "it needs a password") from None
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise InvalidInput("it is protected in a way that only its publisher's program can open") from None
            raise InvalidInput("it is damaged, cut short or not a PDF") from None
        if len(self._pdf) > MAX_PDF_PAGES:
            raise InvalidInput(f"it has {len(self._pdf):,} pages, and the most is {MAX_PDF_PAGES:,}")
        self._taken = taken
        # A page keeps its decoded images, which each of its tiles needs.
        self._shown_page = lru_cache(_PAGES_KEPT)(self._page_to_show)

    def close(self) -> None:
        self._shown_page.cache_clear()
        self._pdf.close()

    def page_count(self) -> int:
        return len(self._pdf)

    def contents(self) -> Contents:
        numbers = range(1, len(self._pdf) + 1)
        return Contents(list(map(self._size, numbers)), list(map(self._label, numbers)))

    def outline(self) -> list[Heading]:
        headings = []
        for mark in islice(self._pdf.get_toc(), _MOST_HEADINGS):
            title = _wide_text(partial(pdfium.FPDFBookmark_GetTitle, mark))
            headings.append(Heading(mark.level, title, self._destination(pdfium.FPDFBookmark_GetDest(self._pdf, mark))))
        return headings

    def draw(self, tile: Tile) -> bytearray:
        """Four bytes a pixel: blue, green, red and a spare one."""
        page = self._shown_page(tile.page)
        pixels = bytearray(4 * tile.width * tile.height)
        memory = (ctypes.c_char * len(pixels)).from_buffer(pixels)
        bitmap = pdfium.FPDFBitmap_CreateEx(tile.width, tile.height, pdfium.FPDFBitmap_BGRx, memory, 4 * tile.width)
        pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, tile.width, tile.height, _WHITE)
        place = (-tile.left, -tile.top, tile.full_width, tile.full_height)
        pdfium.FPDF_RenderPageBitmap(bitmap, page, *place, 0, pdfium.FPDF_ANNOT)
        pdfium.FPDFBitmap_Destroy(bitmap)
        return pixels

    def page_text(self, number: int) -> PageText:
        return self._text_of(self._shown_page(number), number)

    def front(self) -> Front:
        keys = ("Title", "Author", "Subject", "Keywords", "doi")
        metadata = {key: _wide_text(partial(pdfium.FPDF_GetMetaText, self._pdf, key.encode())) for key in keys}
        with closing(self._page(1)) as page:
            return Front(characters.words_of(page).text, characters.headline_of(page), metadata)

    def read(self, numbers: range, with_annotations: bool) -> list[tuple[PageWords, list[Annotation]]]:
        """Together, since loading a page is most of the work of either. A page that cannot be read has neither."""
        found: dict[int, tuple[PageWords, list[Annotation]]] = dict.fromkeys(numbers, (PageWords("", ""), []))
        for number, page in self._readable(numbers):
            text = partial(self._text_of, page, number)
            marks = annotations.read(page, number, self._label(number), text) if with_annotations else []
            found[number] = characters.words_of(page), marks
        return list(found.values())

    def count_annotations(self, numbers: range) -> int:
        return sum(annotations.count(page, number, self._taken) for number, page in self._readable(numbers))

    def save(self, highlights: dict[str, Highlight], file: IO[bytes]) -> None:
        """With these, by their names, in place of the annotations that were taken."""
        on_page: dict[int, list[str]] = defaultdict(list)
        for name, highlight in highlights.items():
            for number in {box.page for box in highlight.boxes}:
                on_page[number].append(name)
        for number, page in self._readable(range(1, len(self._pdf) + 1)):
            annotations.remove(page, number, self._taken)
            for name in on_page[number]:
                annotations.write(page, number, name, highlights[name])
            if on_page[number]:
                # Drawing gives each a stored appearance, without which some viewers show nothing.
                page.render(scale=8 / max(page.get_size()))
        self._pdf.save(file, flags=pdfium.FPDF_NO_INCREMENTAL)

    def _page(self, number: int) -> PdfPage:
        try:
            return self._pdf[number - 1]
        except PdfiumError:
            raise InvalidInput(f"page {number} is damaged") from None

    def _readable(self, numbers: range) -> Iterator[tuple[int, PdfPage]]:
        for number in numbers:
            with suppress(InvalidInput), closing(self._page(number)) as page:
                yield number, page

    def _page_to_show(self, number: int) -> PdfPage:
        annotations.hide(page := self._page(number), number, self._taken)
        return page

    def _text_of(self, page: PdfPage, number: int) -> PageText:
        return PageText(number, _matrix(page), *characters.placed_text(page), list(self._links(page, number)))

    def _size(self, number: int) -> tuple[float, float]:
        size = pdfium.FS_SIZEF()
        pdfium.FPDF_GetPageSizeByIndexF(self._pdf, number - 1, size)
        return (
            (size.width, size.height)
            if all(1 <= side <= _LONGEST_SIDE for side in (size.width, size.height))
            else _LETTER
        )

    def _label(self, number: int) -> str:
        label = _wide_text(partial(pdfium.FPDF_GetPageLabel, self._pdf, number - 1))[:20]
        return "" if label == str(number) else label

    def _destination(self, handle: Any) -> Destination | None:
        if not handle or (index := (found := PdfDest(handle, self._pdf)).get_index()) is None:
            return None
        mode, view = found.get_view()
        tops = {pdfium.PDFDEST_VIEW_XYZ: view[1:2], pdfium.PDFDEST_VIEW_FITH: view[:1]}.get(mode)
        top = tops[0] if tops and tops[0] and math.isfinite(tops[0]) else None
        return Destination(index + 1, top) if index < len(self._pdf) else None

    def _links(self, page: PdfPage, number: int) -> Iterator[Link]:
        """Actions that start programs or open other files are left out."""
        position, link, rect = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
        while pdfium.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
            action = pdfium.FPDFLink_GetAction(link)
            kind = pdfium.FPDFAction_GetType(action) if action else pdfium.PDFACTION_GOTO
            target: Destination | str | None = None
            if kind == pdfium.PDFACTION_GOTO:
                target = self._destination(pdfium.FPDFLink_GetDest(self._pdf, link))
            elif kind == pdfium.PDFACTION_URI:
                address = ctypes.create_string_buffer(pdfium.FPDFAction_GetURIPath(self._pdf, action, None, 0))
                pdfium.FPDFAction_GetURIPath(self._pdf, action, address, len(address))
                target = address.value.decode(errors="replace")
            if target and pdfium.FPDFLink_GetAnnotRect(link, rect):
                (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
                yield Link(Box(number, left, bottom, right, top), target)
