"""A page's characters and where they stand: for selecting, quoting and marking. It needs no PDFium."""

import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from khive_desktop.formats.pdf.values import Link, Matrix
from khive_desktop.model.highlights import Box
from khive_desktop.model.values import normalized

#: Where a word is divided at the end of a line.
SOFT_HYPHEN = "\u00ad"
#: Unseen, for a place in the file's list of characters that adds nothing to the text.
FILLER = "\u2060"

_DIVIDED = re.compile(rf"(\w{{1,40}}){SOFT_HYPHEN}\s*(\w*)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_WORD_CHARACTER = re.compile(rf"[\w{SOFT_HYPHEN}{FILLER}]")

#: Left, bottom, right and top.
Edges = tuple[float, float, float, float]


class Line(NamedTuple):
    start: int
    end: int
    edges: Edges


def around(all_edges: Sequence[Edges]) -> Edges:
    lefts, bottoms, rights, tops = zip(*all_edges, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _band(placed: Sequence[Edges]) -> Edges:
    """As high as most of the characters, since a mathematical sign may reach far into the next line."""
    left, bottom, right, top = around(placed)
    if right - left < top - bottom:
        return left, bottom, right, top
    return left, median(edges[1] for edges in placed), right, median(edges[3] for edges in placed)


def _distance(edges: Edges, x: float, y: float) -> float:
    left, bottom, right, top = edges
    return max(left - x, x - right, 0) + max(bottom - y, y - top, 0)


def _middle(edges: Edges) -> tuple[float, float]:
    return (edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2


class PageText(NamedTuple):
    """`edges` has an entry for each character of `text`: None for one that takes no room."""

    page: int
    matrix: Matrix
    text: str
    edges: list[Edges | None]
    lines: list[Line]
    links: list[Link]

    def is_on_text(self, x: float, y: float) -> bool:
        return any(_distance(line.edges, x, y) <= 2 for line in self.lines)

    def character_near(self, x: float, y: float) -> int | None:
        if not self.lines:
            return None

        def from_line(line: Line) -> float:
            # Beside a short line is nearer to that than to the longer one above it.
            left, bottom, right, top = line.edges
            return max(left - x, x - right, 0) / 8 + max(bottom - y, y - top, 0)

        line = min(self.lines, key=from_line)
        return min(self._placed(line.start, line.end), key=lambda each: _distance(each[1], x, y))[0]

    def gap_near(self, x: float, y: float) -> int:
        """Where a cursor would stand, whichever way the line runs."""
        if (at := self.character_near(x, y)) is None:
            return 0
        line = next(line for line in self.lines if line.start <= at < line.end)
        placed = dict(self._placed(line.start, line.end))
        (first_x, first_y), (last_x, last_y) = _middle(placed[min(placed)]), _middle(placed[max(placed)])
        along_x, along_y = (last_x - first_x, last_y - first_y) if len(placed) > 1 else (1, 0)
        middle_x, middle_y = _middle(placed[at])
        is_past = (x - middle_x) * along_x > 0 if abs(along_x) >= abs(along_y) else (y - middle_y) * along_y > 0
        return at + is_past

    def word_at(self, at: int) -> tuple[int, int]:
        start, end = at, at + 1
        while start and _WORD_CHARACTER.match(self.text, start - 1):
            start -= 1
        while _WORD_CHARACTER.match(self.text, end):
            end += 1
        return start, end

    def next_word_end(self, at: int, way: int) -> int:
        """After `at`, or with a `way` of -1 before it."""
        ends = [found.end() for found in re.finditer(r"\S+", self.text)][::way]
        return next((end for end in ends if (end - at) * way > 0), at)

    def boxes(self, start: int, end: int) -> list[Box]:
        """One for each line."""
        found = []
        for line in self.lines:
            if line.start < end and start < line.end:
                placed = [edges for _, edges in self._placed(max(start, line.start), min(end, line.end))]
                found += [Box(self.page, *_band(placed))] if placed else []
        return found

    def spans_under(self, box: Box) -> Iterator[tuple[int, int]]:
        """The characters whose middles it covers."""

        def is_covered(edges: Edges) -> bool:
            return _distance(box[1:], *_middle(edges)) == 0

        for line in self.lines:
            if line.edges[1] <= box.top and box.bottom <= line.edges[3]:
                covered = [at for at, edges in self._placed(line.start, line.end) if is_covered(edges)]
                if covered:
                    yield covered[0], covered[-1] + 1

    def quoted(self, piece: str) -> str:
        """A piece of the text as a person would type it. A divided word keeps its hyphen if the page spells it so."""

        def joined(found: re.Match[str]) -> str:
            hyphenated = f"{found[1]}-{found[2]}"
            return hyphenated if found[2][:1].isupper() or hyphenated in self.text else found[1] + found[2]

        plain = _DIVIDED.sub(joined, piece.replace(FILLER, "")).replace(SOFT_HYPHEN, "")
        return " ".join(_LIGATURE.sub(lambda found: normalized(found[0], "NFKC"), plain).split())

    def _placed(self, start: int, end: int) -> Iterator[tuple[int, Edges]]:
        return ((at, edges) for at in range(start, end) if (edges := self.edges[at]))
