"""One column of one snapshot."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.columns.values import Numbers, Values, sorted_places
from khive_desktop.model.graph import Coded, Indices, Mask
from khive_desktop.model.property_types import Property, PropertyType
from khive_desktop.model.readings import ALONE

_TEXT = Property("")


class Cells:
    """Entry `i` says that row `rows[i]` of the `count` nodes, or edges, holds the value `codes[i]`.

    `rows` ascends. An empty cell has no entry, and a list or a relation has one for each item, so all sorts of column
    are counted and filtered alike, with no Python for each row.
    """

    def __init__(self, count: int, rows: Indices, codes: Indices, values: Values, prop: Property = _TEXT) -> None:
        self.count = count
        self.rows = rows
        self.codes = codes
        self.values = values
        self.prop = prop
        #: The entries of row `r` are those from `starts[r]` to before `starts[r + 1]`.
        self.starts: Indices = np.append(0, np.bincount(rows, minlength=count).cumsum()).astype(np.int32)
        #: For each value, its place on the type's scale, or NaN if it does not fit.
        self.scale = self.read_as(prop.type)

    @classmethod
    def of_texts(cls, count: int, rows: NDArray[Any], texts: Iterable[str]) -> Cells:
        """One text for each of `rows`, which may come in any order."""
        coded = Coded.of(texts)
        order = np.argsort(rows, kind="stable")
        return cls(count, rows[order].astype(np.int32), coded.codes[order], Values(list(coded.values)))

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any], words: Callable[[Any], str] = str) -> Cells:
        """One for each row, and NaN where it has none."""
        rows = np.flatnonzero(~np.isnan(numbers)).astype(np.int32)
        distinct, codes = np.unique(numbers[rows], return_inverse=True)
        worded = Coded.of(map(words, distinct.tolist()))
        if len(worded.values) < len(distinct):
            # Numbers that read the same are one value.
            distinct = distinct[np.unique(worded.codes, return_index=True)[1]]
        values = Values(list(worded.values), {("number", ALONE): distinct.astype(np.float64)})
        return cls(len(numbers), rows, worded.codes[codes], values, Property("", "number"))

    @classmethod
    def of_lists(cls, lists: Coded[tuple[str, ...]], prop: Property = _TEXT) -> Cells:
        """One list for each row."""
        rows, items = spread(lists)
        return cls(len(lists.codes), rows, items.codes, Values(list(items.values)), prop)

    def read_as(self, type_: PropertyType) -> Numbers:
        """For each value, its place on any type's scale."""
        return self.values.numbers(type_, self.prop.notation)

    @property
    def has_scale(self) -> bool:
        return self.prop.type in ("number", "date")

    @cached_property
    def is_filled(self) -> Mask:
        return np.diff(self.starts) > 0

    @cached_property
    def numbers(self) -> Numbers:
        """For each row, its first value on the scale, or NaN."""
        return self._of_first(self.scale, np.nan)

    def items(self, row: int, most: int | None = None) -> list[str]:
        texts = self.values.texts
        return [texts[code] for code in self.codes[self.starts[row] : self.starts[row + 1]][:most].tolist()]

    def rows_with(self, values: Mask) -> Mask:
        """Those that hold one of the values."""
        found = np.zeros(self.count, bool)
        found[self.rows[values.take(self.codes)]] = True
        return found

    def counts(self, rows: Mask) -> NDArray[np.intp]:
        """For each value, how many of these rows hold it."""
        holders, codes = self.distinct_entries
        return np.bincount(codes[rows.take(holders)], minlength=len(self.values))

    @cached_property
    def distinct_entries(self) -> tuple[Indices, Indices]:
        """Rows and codes, with a value that comes twice in one cell only once."""
        if len(self.rows) == np.count_nonzero(self.is_filled):
            return self.rows, self.codes
        pairs = np.sort(self.rows.astype(np.int64) * len(self.values) + self.codes)
        rows, codes = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(self.values))
        return rows.astype(np.int32), codes.astype(np.int32)

    def value_ranks(self, *, descending: bool = False) -> Indices:
        """For each value. Those that do not fit come last either way."""
        ranks = self._ascending_ranks
        return np.where(np.isnan(self.scale), ranks, -ranks) if descending else ranks

    def ranks(self, *, descending: bool = False) -> Indices:
        """For each row, by its first value. Empty cells come last either way."""
        return self._of_first(self.value_ranks(descending=descending), 2 * len(self.values))

    @cached_property
    def _ascending_ranks(self) -> Indices:
        size = len(self.values)
        ranks = np.empty(size, np.int32)
        misfits = np.flatnonzero(np.isnan(self.scale))
        if self.has_scale or self.prop.type == "boolean":
            ranks[:] = np.unique(self.scale, return_inverse=True)[1]
        else:
            ranks[self.values.order] = np.arange(size)
        in_order = misfits[sorted_places([self.values.texts[code] for code in misfits.tolist()])]
        ranks[in_order] = size + np.arange(len(misfits))
        return ranks

    def _of_first(self, by_value: NDArray[Any], if_empty: float) -> NDArray[Any]:
        by_row = np.full(self.count, if_empty, by_value.dtype)
        by_row[self.is_filled] = by_value[self.codes[self.starts[:-1][self.is_filled]]]
        return by_row


def spread(lists: Coded[tuple[str, ...]]) -> tuple[Indices, Coded[str]]:
    """All items of all the lists, and for each the place of its list."""
    items = Coded.of(item for each in lists.values for item in each)
    lengths = np.fromiter(map(len, lists.values), np.intp, len(lists.values))
    sizes = lengths[lists.codes]
    places = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    shifts = (lengths.cumsum() - lengths)[lists.codes] - (sizes.cumsum() - sizes)
    return places, items[np.arange(len(places)) + np.repeat(shifts, sizes)]
