"""Reads a matrix, whose cells are the edges from the names down its side to the names along its top."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.formats.cells import TOTALS, read_weight
from khive_desktop.formats.records import EdgeRow, FileRows, Role, reported
from khive_desktop.formats.table import Table
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import name_key

_MARKS = frozenset({"x", "true", "yes", "✓"})
_NO_EDGE = frozenset({"", "0", "-", "–", "—", ".", "false", "no", "na", "nan", "n/a"})
_NUMBER = re.compile(r"[-+−]?[.,]?[0-9][0-9.,\s']*+(?:[eE][-+]?[0-9]++)?")


class _Cell(NamedTuple):
    line: int
    weight: float | None


def read_matrix(found: FileRows, table: Table) -> list[FileRows] | None:
    """None also if the user has given a column a role, and so has said that this is a list."""
    header = table.header
    samples = [cells for _, cells in table.first_rows if cells]
    # R writes no cell above the rows' names.
    lacks_corner = bool(samples and header.cells[0]) and all(len(row) == len(header.cells) + 1 for row in samples)
    top = ["", *header.cells] if lacks_corner else list(header.cells)
    has_roles = bool(set(header.roles(None)) - {"property", "ignore"})
    if has_roles or not (_is_square(top, samples) or (header.columns() is None and _is_of_two_sets(top, samples))):
        return None
    kept = {at + lacks_corner for at in header.kept}
    targets = {at: top[at] for at in range(1, len(top)) if at in kept and top[at].casefold() not in TOTALS}
    for at in [at for at in targets if _holds_text(samples, at)]:
        found.warnings.append(f'{found.place}: the column "{targets.pop(at)[:40]}" holds text, and was passed over')
    roles: list[Role] = ["weight" if at in targets else "ignore" for at in range(1, len(top))]
    found.columns = ("(names)", *top[1:])
    found.roles = ("name", *roles)
    found.samples = [row[: len(top)] for row in samples]
    found.matched_options = header.matched_options()
    _Matrix(found, table, top, targets).read()
    return [found]


def _is_square(top: Sequence[str], rows: Sequence[list[str]]) -> bool:
    """Whether the rows are named as the columns are."""
    names = {name_key(name) for name in top[1:]}
    if len(names) < max(2, len(top) - 1) or "" in names or _NUMBER.fullmatch(top[0]):
        return False
    fitting = [row for row in rows if name_key(row[0]) in names and 2 * sum(map(_is_value, row[1:])) >= len(row) - 1]
    return len(fitting) > max(1, len(rows) // 2)


def _is_value(cell: str) -> bool:
    return cell.lower() in _NO_EDGE or cell.lower() in _MARKS or bool(_NUMBER.fullmatch(cell))


def _holds_text(rows: Sequence[list[str]], at: int) -> bool:
    filled = [row[at] for row in rows if at < len(row) and row[at]]
    return bool(filled) and not any(map(_is_value, filled))


def _is_of_two_sets(top: Sequence[str], rows: Sequence[list[str]]) -> bool:
    """As of people and the events that they went to. Other numbers than 0 and 1 may as well be ages."""
    if top[0] or not all(top[1:]) or len(set(top)) < max(3, len(top)) or len(rows) < 2:
        return False
    cells = {cell.lower() for row in rows for cell in row[1:]}
    return cells <= {"1", *_MARKS, *_NO_EDGE} and not any(_NUMBER.fullmatch(row[0]) for row in rows)


class _Matrix:
    def __init__(self, found: FileRows, table: Table, top: Sequence[str], targets: dict[int, str]) -> None:
        self._found = found
        self._table = table
        self._width = len(top)
        self._targets = targets
        self._spellings = {name_key(name): name for name in targets.values()}
        self._places = {name: at for at, name in targets.items()}
        self._lines: dict[str, int] = {}
        self._cells: dict[tuple[str, str], _Cell] = {}
        #: The sides of the diagonal on which anything is written, and whether a zero is.
        self._sides: set[bool] = set()
        self._has_zeros = False

    def read(self) -> None:
        found = self._found
        for line, cells in self._table.rows:
            try:
                self._read_row(line, cells)
            except InvalidInput as error:
                found.leave_out(line, error.reason, "edges")
        is_directed = not (self._is_symmetric() or self._is_triangle())
        taken: set[tuple[str, str]] = set()
        for (source, target), cell in reported(self._cells.items(), len(self._cells), self._table.options.progress):
            if is_directed:
                found.edges.append(EdgeRow(cell.line, source, target, weight=cell.weight))
            elif (target, source) not in taken:
                taken.add((source, target))
                edge = EdgeRow(cell.line, source, target, weight=cell.weight, properties={"directed": False})
                edge.directed = False
                found.edges.append(edge)
        found.listed_ends = tuple(dict.fromkeys((*self._lines, *self._targets.values())))

    def _read_row(self, line: int, cells: list[str] | None) -> None:
        if cells is None or "\0" in cells[0]:
            raise InvalidInput("the row has a quote that is never closed, or a NUL character")
        if any(cells[self._width :]):
            raise InvalidInput(f"the header has {self._width} columns but the row has {len(cells)}")
        source = self._spellings.get(name_key(cells[0]), cells[0])
        if not source or source.casefold() in TOTALS:
            raise InvalidInput("the row is a total, not a record" if source else "the row has no name")
        if len(cells) == 1 and source not in self._places:
            raise InvalidInput(f"the header has {self._width} columns but the row has 1")
        if self._lines.setdefault(source, line) != line:
            raise InvalidInput(f"{source!r} has a row already, on line {self._lines[source]}")
        for at, text in enumerate(cells):
            if text and at in self._targets:
                try:
                    self._read_cell(line, source, at, text)
                except InvalidInput as error:
                    self._found.leave_out(line, error.reason, "edges")

    def _read_cell(self, line: int, source: str, at: int, text: str) -> None:
        word = text.lower()
        weight = None if word in _MARKS or word in _NO_EDGE else read_weight(text, self._table.separator)
        is_edge = bool(weight) or word in _MARKS
        if is_edge:
            self._cells[source, self._targets[at]] = _Cell(line, weight)
        if (diagonal := self._places.get(source, at)) != at:
            self._sides.add(at > diagonal)
            self._has_zeros |= not is_edge

    def _is_symmetric(self) -> bool:
        cells = self._cells
        return all(
            (target, source) in cells and cells[target, source].weight == cell.weight
            for (source, target), cell in cells.items()
        )

    def _is_triangle(self) -> bool:
        """One half is written out in full, and the other left blank since it would say the same."""
        pairs = len(self._targets) * (len(self._targets) - 1) // 2
        return len(self._sides) == 1 and (self._has_zeros or len(self._cells) >= pairs > 1)
