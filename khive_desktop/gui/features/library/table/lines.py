"""Puts rows in order, and under the headings of their groups. It knows no Qt."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.conditions import EMPTY
from khive_desktop.model.graph import Mask

Rows = NDArray[np.intp]
#: Stands in place of a row on the line of a group's heading.
HEADING = -1


class Folding(NamedTuple):
    """Which groups show only their heading: all or none, but for the `others`."""

    of_all: bool = False
    others: frozenset[str] = frozenset()

    def hides(self, value: str) -> bool:
        return self.of_all != (value in self.others)

    def toggled(self, value: str) -> "Folding":
        return self._replace(others=self.others ^ {value})


class Group(NamedTuple):
    value: str
    size: int
    is_folded: bool


class Lines:
    """`rows` has each line's row of the graph's arrays. `listed` has every row once, folded away or not."""

    def __init__(self, listed: Rows) -> None:
        self.listed = listed
        self.rows = listed
        self.headings: Rows = listed[:0]

    def group_at(self, line: int) -> Group | None:
        return None


class GroupedLines(Lines):
    """A row with several values, such as authors, is in the group of each. Those with none come last."""

    def __init__(self, listed: Rows, cells: Cells, folding: Folding, *, descending: bool) -> None:
        self._texts = cells.values.texts
        none = len(self._texts)
        place = np.full(cells.count, -1)
        place[listed] = np.arange(len(listed))
        holders, codes = cells.distinct_entries
        is_listed = place[holders] >= 0
        empty = listed[~cells.is_filled[listed]]
        rows: Rows = np.append(holders[is_listed], empty).astype(np.intp)
        codes = np.append(codes[is_listed], np.full(len(empty), none))
        ranks = np.append(cells.value_ranks(descending=descending), 2 * none)
        order = np.lexsort((place[rows], codes, ranks[codes]))
        rows, codes = rows[order], codes[order]
        super().__init__(rows if len(rows) == len(listed) else once_each(rows))

        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        self._codes = codes[starts]
        self._sizes = np.diff(starts, append=len(rows))
        is_folded = np.append(cells.values.among(folding.others) != folding.of_all, folding.hides(EMPTY))
        self._is_folded = is_folded[self._codes]
        open_sizes = np.where(self._is_folded, 0, self._sizes)
        self.rows = np.insert(rows[~is_folded[codes]], open_sizes.cumsum() - open_sizes, HEADING)
        self.headings = np.flatnonzero(self.rows == HEADING)

    def group_at(self, line: int) -> Group | None:
        if not 0 <= line < len(self.rows) or self.rows[line] != HEADING:
            return None
        number = self.headings.searchsorted(line)
        code = self._codes[number]
        value = self._texts[code] if code < len(self._texts) else EMPTY
        return Group(value, int(self._sizes[number]), bool(self._is_folded[number]))


def once_each(rows: Rows) -> Rows:
    """Without headings, and without a row that an earlier group has shown."""
    rows = rows[rows != HEADING]
    once: Rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
    return once


def in_order(wanted: Mask, sorts: Sequence[tuple[Cells, bool]]) -> Rows:
    """Each sort is a column, and whether it descends. The first counts most."""
    rows = np.flatnonzero(wanted)
    ordered: Rows = rows[
        np.lexsort([cells.ranks(descending=descending)[rows] for cells, descending in reversed(sorts)])
    ]
    return ordered
