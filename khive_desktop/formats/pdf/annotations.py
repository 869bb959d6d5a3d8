"""Reads the annotations of a PDF and writes ours into it, in the child process."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from khive_desktop.formats.pdf.page_text import Edges, PageText, around
from khive_desktop.formats.pdf.values import Annotation
from khive_desktop.model.highlights import Box, Highlight, Style, origin_in_file

_STYLES: dict[int, Style] = {
    pdfium.FPDF_ANNOT_HIGHLIGHT: "highlight",
    pdfium.FPDF_ANNOT_UNDERLINE: "underline",
    pdfium.FPDF_ANNOT_SQUIGGLY: "squiggle",
    pdfium.FPDF_ANNOT_STRIKEOUT: "strikeout",
    pdfium.FPDF_ANNOT_TEXT: "note",
}
_SUBTYPES = {style: subtype for subtype, style in _STYLES.items()} | {"area": pdfium.FPDF_ANNOT_SQUARE}
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN


@contextmanager
def _closing(handle: Any) -> Iterator[Any]:
    try:
        yield handle
    finally:
        pdfium.FPDFPage_CloseAnnot(handle)


def _each(page: PdfPage) -> Iterator[tuple[int, Any]]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        with _closing(pdfium.FPDFPage_GetAnnot(page, index)) as handle:
            if handle:
                yield index, handle


def _string(handle: Any, key: bytes) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(handle, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    pdfium.FPDFAnnot_GetStringValue(handle, key, buffer, size)
    text = bytes(buffer).decode("utf-16-le", "replace").replace("\0", "")
    return "\n".join(text.splitlines()).strip()


def _answered(page: PdfPage, handle: Any) -> int | None:
    """The index of the annotation that this one replies to."""
    with _closing(pdfium.FPDFAnnot_GetLinkedAnnot(handle, b"IRT")) as other:
        return pdfium.FPDFPage_GetAnnotIndex(page, other) if other else None


def _boxes(handle: Any, number: int) -> list[Box]:
    corners: list[tuple[list[float], list[float]]] = []
    quad = pdfium.FS_QUADPOINTSF()
    for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(handle)):
        if pdfium.FPDFAnnot_GetAttachmentPoints(handle, at, quad):
            corners.append(([quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4]))
    if not corners and pdfium.FPDFAnnot_GetRect(handle, rect := pdfium.FS_RECTF()):
        corners.append(([rect.left, rect.right], [rect.bottom, rect.top]))
    boxes = (Box(number, min(xs), min(ys), max(xs), max(ys)) for xs, ys in corners)
    return [box for box in boxes if box.is_sound]


def _colour(handle: Any) -> str:
    # PDFium tells the colour only of an annotation that has no drawing of its own.
    pdfium.FPDFAnnot_SetAP(handle, pdfium.FPDF_ANNOT_APPEARANCEMODE_NORMAL, None)
    parts = [ctypes.c_uint() for _ in range(4)]
    if pdfium.FPDFAnnot_HasKey(handle, b"C") and pdfium.FPDFAnnot_GetColor(handle, 0, *parts):
        return "#" + "".join(f"{min(part.value, 255):02x}" for part in parts[:3])
    return "yellow"


def _with_words(highlight: Highlight, text: PageText) -> Highlight:
    is_on_words = highlight.style != "note"
    spans = sorted({span for box in highlight.boxes for span in text.spans_under(box)}) if is_on_words else []
    if not spans:
        return highlight._replace(offset=text.character_near(highlight.boxes[0].left, highlight.boxes[0].top) or 0)
    words = ""
    done = spans[0][0]
    for start, end in spans:
        between = text.text[done:start]
        words += (" " if between.strip() else between) + text.text[max(start, done) : end]
        done = max(done, end)
    quote = text.quoted(words)
    # Some programs copy the marked words into the comment.
    is_copy = "".join(highlight.comment.split()) == "".join(quote.split())
    return highlight._replace(quote=quote, comment="" if is_copy else highlight.comment, offset=spans[0][0])


def read(page: PdfPage, number: int, label: str, text: Callable[[], PageText]) -> list[Annotation]:
    """In reading order, with replies added to the comment. It spoils the annotations' drawings in memory."""
    found: dict[int, Annotation] = {}
    replies: list[tuple[int, int, str]] = []
    for index, handle in _each(page):
        style = _STYLES.get(pdfium.FPDFAnnot_GetSubtype(handle))
        if style is None:
            continue
        comment = _string(handle, b"Contents")
        if style == "note" and (answered := _answered(page, handle)) is not None:
            # One with a state only says that the other was ticked off.
            replies.append((index, answered, "" if pdfium.FPDFAnnot_HasKey(handle, b"State") else comment))
        elif not pdfium.FPDFAnnot_GetFlags(handle) & _HIDDEN and (boxes := tuple(_boxes(handle, number))):
            highlight = Highlight("", boxes, "", comment, _colour(handle), style, label, origin_in_file(number, index))
            found[index] = Annotation(highlight, _string(handle, b"NM"))
    first_of_thread: dict[int, int] = {}
    for index, answered, comment in replies:
        first = first_of_thread[index] = first_of_thread.get(answered, answered)
        if comment and first in found:
            highlight = found[first].highlight
            whole = f"{highlight.comment}\n\n{comment}".strip()
            found[first] = found[first]._replace(highlight=highlight._replace(comment=whole))
    placed = text() if found else None
    worded = [each._replace(highlight=_with_words(each.highlight, placed)) for each in found.values() if placed]
    return sorted(worded, key=lambda each: each.highlight.order)


def count(page: PdfPage, number: int, taken: frozenset[str]) -> int:
    """Of those that `read` would give, and that are not notes already."""
    return sum(
        pdfium.FPDFAnnot_GetSubtype(handle) in _STYLES
        and not pdfium.FPDFAnnot_GetFlags(handle) & _HIDDEN
        and not pdfium.FPDFAnnot_HasKey(handle, b"IRT")
        and taken.isdisjoint({origin_in_file(number, index), _string(handle, b"NM")})
        for index, handle in _each(page)
    )


def _taken(page: PdfPage, number: int, taken: frozenset[str]) -> list[int]:
    """The indexes of those whose origin or name is in `taken`, with their replies and pop-ups."""
    found: set[int] = set()
    for index, handle in _each(page) if taken else ():
        is_taken = not taken.isdisjoint({origin_in_file(number, index), _string(handle, b"NM")})
        is_reply = pdfium.FPDFAnnot_GetSubtype(handle) == pdfium.FPDF_ANNOT_TEXT and _answered(page, handle) in found
        if is_taken or is_reply:
            with _closing(pdfium.FPDFAnnot_GetLinkedAnnot(handle, b"Popup")) as popup:
                found |= {index, pdfium.FPDFPage_GetAnnotIndex(page, popup) if popup else -1}
    return sorted(found - {-1})


def hide(page: PdfPage, number: int, taken: frozenset[str]) -> None:
    """The window draws these from their notes."""
    for index in _taken(page, number, taken):
        with _closing(pdfium.FPDFPage_GetAnnot(page, index)) as handle:
            pdfium.FPDFAnnot_SetFlags(handle, _HIDDEN)


def remove(page: PdfPage, number: int, taken: frozenset[str]) -> None:
    for index in reversed(_taken(page, number, taken)):
        pdfium.FPDFPage_RemoveAnnot(page, index)


def write(page: PdfPage, number: int, name: str, highlight: Highlight) -> None:
    """The part of it that is on this page. The comment goes with the first part."""
    edges: list[Edges] = [box[1:] for box in highlight.boxes if box.page == number]
    left, bottom, right, top = around(edges)
    with _closing(pdfium.FPDFPage_CreateAnnot(page, _SUBTYPES[highlight.style])) as handle:
        pdfium.FPDFAnnot_SetRect(handle, pdfium.FS_RECTF(left, top, right, bottom))
        pdfium.FPDFAnnot_SetColor(handle, 0, *bytes.fromhex(highlight.hex_colour[1:]), 255)
        pdfium.FPDFAnnot_SetFlags(handle, pdfium.FPDF_ANNOT_FLAG_PRINT)
        for left, bottom, right, top in () if highlight.style in ("note", "area") else edges:
            quad = pdfium.FS_QUADPOINTSF(left, top, right, top, left, bottom, right, bottom)
            pdfium.FPDFAnnot_AppendAttachmentPoints(handle, quad)
        for key, value in ((b"NM", name), (b"Contents", highlight.comment if number == highlight.page else "")):
            encoded = f"{value}\0".encode("utf-16-le")
            pdfium.FPDFAnnot_SetStringValue(
                handle, key, (ctypes.c_ushort * (len(encoded) // 2)).from_buffer_copy(encoded)
            )
