"""Reads the text of a page from PDFium, in the child process."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage, PdfTextPage

from khive_desktop.formats.pdf.page_text import FILLER, SOFT_HYPHEN, Edges, Line, around
from khive_desktop.formats.pdf.values import PageWords
from khive_desktop.model.text import indexed

#: A page of a dictionary has a tenth of this. What a page has beyond it is not read.
MOST_CHARACTERS = 200_000

# PDFium's two marks for a hyphen that ends a line.
_HYPHENS = ("\x02", "\ufffe")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
# Older TeX sets an accent and its letter as two characters.
_ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚˝", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_HEADLINE_LETTERS = 4
_TITLE_PAGE_LETTERS = 300
_STANDS_OUT = 1.15


def _mended(text: str, filler: str) -> str:
    """With a `filler`, each character stays in its place."""
    for hyphen in _HYPHENS:
        text = text.replace(hyphen, SOFT_HYPHEN)
    if not text.isascii():
        text = _PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16") + filler, text)
        text = _ACCENTED.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    return _UNPRINTABLE.sub(filler, text)


def words_of(page: PdfPage) -> PageWords:
    """A word that a line's end divides is indexed whole, and its halves too, since it may be a compound."""
    characters = page.get_textpage()
    text = _mended(characters.get_text_range(0, min(characters.count_chars(), MOST_CHARACTERS)).replace("\r", ""), "")
    halves = [word.replace(SOFT_HYPHEN, " ") for word in text.split() if SOFT_HYPHEN in word]
    # Line by line, since most lines are plain ASCII, which is much quicker.
    return PageWords(text, "\n".join(map(indexed, [*text.split("\n"), *halves])))


def _text(characters: PdfTextPage) -> str:
    count = min(characters.count_chars(), MOST_CHARACTERS)
    codes = (pdfium.FPDFText_GetUnicode(characters.raw, at) for at in range(count))
    return _mended("".join(chr(code) if code < 0x110000 else FILLER for code in codes), FILLER)


def placed_text(page: PdfPage) -> tuple[str, list[Edges | None], list[Line]]:
    characters = page.get_textpage()
    text = _text(characters)
    box = pdfium.FS_RECTF()
    edges: list[Edges | None] = []
    for at, character in enumerate(text):
        is_placed = not character.isspace() and pdfium.FPDFText_GetLooseCharBox(characters.raw, at, box)
        has_room = is_placed and 0 < box.right - box.left < math.inf and 0 < box.top - box.bottom < math.inf
        edges.append((box.left, box.bottom, box.right, box.top) if has_room else None)
    return text, edges, list(_lines(text, edges))


def _lines(text: str, edges: list[Edges | None]) -> Iterator[Line]:
    run: dict[int, Edges] = {}
    last: Edges | None = None
    is_broken = False
    for at, here in enumerate(edges):
        if here:
            if last and not _is_next_to(last, here, is_broken):
                yield Line(min(run), max(run) + 1, around(list(run.values())))
                run = {}
            run[at] = last = here
            is_broken = False
        is_broken = is_broken or text[at] in ("\n", SOFT_HYPHEN)
    if run:
        yield Line(min(run), max(run) + 1, around(list(run.values())))


def _is_next_to(one: Edges, other: Edges, is_broken: bool) -> bool:
    """PDFium breaks the line at a raised or lowered character too, and not at the gap between two columns."""
    size = max(one[2] - one[0], one[3] - one[1], other[3] - other[1])
    across = max(one[0], other[0]) - min(one[2], other[2])
    down = max(one[1], other[1]) - min(one[3], other[3])
    if is_broken:
        return down < -size / 4 and across < size
    return min(across, down) < 0 and max(across, down) < 2 * size


def headline_of(page: PdfPage) -> str:
    """The first run of the largest level text, if that is larger than the body's."""
    characters = page.get_textpage()
    text = _text(characters)
    matrix = pdfium.FS_MATRIX()
    sizes: dict[int, float] = {}
    for at, character in enumerate(text):
        # arXiv's stamp runs up the margin, and is larger than most titles.
        if character.isalnum() and pdfium.FPDFText_GetMatrix(characters.raw, at, ctypes.byref(matrix)):
            size = pdfium.FPDFText_GetFontSize(characters.raw, at) * abs(matrix.d)
            if abs(matrix.b) < abs(matrix.a) and math.isfinite(size):
                sizes[at] = round(size, 1)
    counts = Counter(sizes.values())
    if not counts:
        return ""
    # A title page has no body to compare with.
    body = counts.most_common(1)[0][0] if len(sizes) > _TITLE_PAGE_LETTERS else min(counts)
    # Words in small capitals have only their initials in the full size.
    largest = next((size for size in sorted(counts, reverse=True) if _is_worded(counts, size)), 0)
    if largest <= body * _STANDS_OUT:
        return ""
    start = next(at for at, size in sizes.items() if size == largest)
    least = max(0.75 * largest, 1.05 * body)
    end = start
    for line in text[start:].split("\n"):
        in_line = [sizes[at] for at in range(end, end + len(line)) if at in sizes]
        if in_line and not (largest in in_line or (min(in_line) >= least and line.isupper())):
            break
        end += len(line) + 1
    return " ".join(text[start:end].replace(FILLER, "").replace(SOFT_HYPHEN, "").split())


def _is_worded(counts: Counter[float], size: float) -> bool:
    """Unlike an initial that is dropped into a paragraph."""
    return sum(count for each, count in counts.items() if 0.75 * size <= each <= size) >= _HEADLINE_LETTERS
