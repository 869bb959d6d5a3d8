"""Measures an OpenDocument spreadsheet before it is read. A few bytes of one can repeat a cell a million times."""

import re
from typing import NamedTuple

_PART = re.compile(rb"<(/?)table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^<>]*+)>")
_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["']\+?0*([0-9]{1,18})""")
_SPACES = re.compile(rb"""text:c\s*=\s*["']\+?0*([0-9]{1,18})""")


class Extent(NamedTuple):
    #: In the rectangles that its sheets span. Empty rows and columns at the end do not count.
    cells: int
    #: Of its cells' markup, with the repeats written out.
    size: int


def extent_of(content: bytes) -> Extent:
    cells = 0
    size = 0
    for sheet in _sheets(content):
        cells += sheet.height * sheet.width
        size += sheet.size
    return Extent(cells, size)


class _Sheet:
    def __init__(self) -> None:
        self.height = 0
        self.width = 0
        self.size = 0
        self._rows = 0
        self._row_repeats = 1
        self._columns = 0

    def add_row(self, attributes: bytes) -> None:
        self._row_repeats = _repeats(attributes)
        self._rows += self._row_repeats
        self._columns = 0

    def add_cell(self, attributes: bytes, inside: bytes) -> None:
        repeats = _repeats(attributes)
        self._columns += repeats
        if b"value" in attributes or b"formula" in attributes:
            self.height = self._rows
            self.width = max(self.width, self._columns)
            size = len(attributes) + len(inside) + sum(map(int, _SPACES.findall(inside)))
            self.size += size * repeats * self._row_repeats


def _sheets(content: bytes) -> list[_Sheet]:
    sheets = [_Sheet()]
    for part in _PART.finditer(content):
        is_end, name, attributes = part.groups()
        if is_end:
            continue
        if name == b"table":
            sheets.append(_Sheet())
        elif name == b"table-row":
            sheets[-1].add_row(attributes)
        else:
            following = _PART.search(content, part.end())
            sheets[-1].add_cell(attributes, content[part.end() : following.start() if following else None])
    return sheets


def _repeats(attributes: bytes) -> int:
    found = _REPEATS.search(attributes)
    return int(found[1]) if found else 1
