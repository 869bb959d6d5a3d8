"""A filter on one column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.model.graph import Mask
from khive_desktop.model.readings import as_date, as_number

#: These stand among the values that are kept or hidden. No real value is blank.
EMPTY = ""
MISFIT = " "


@dataclass(frozen=True)
class ColumnFilter:
    """A row needs a value that is `kept` or in the range, if either is given, and none that is `hidden`.

    `least` and `most` are as they were typed, and both count: "up to 2018" takes in December. They are read as dates
    if `of_dates`, and else as numbers, so the filter keeps its meaning when the column's type changes.
    """

    key: str
    kept: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    least: str = ""
    most: str = ""
    of_dates: bool = False

    def __bool__(self) -> bool:
        return bool(self.kept or self.hidden or self.has_range)

    @property
    def has_range(self) -> bool:
        return bool(self.least or self.most)

    @property
    def bounds(self) -> tuple[float, float]:
        """On the column's scale. Both are inside the range."""
        if self.of_dates:
            first, last = as_date(self.least), as_date(self.most)
            return first.start if first else -np.inf, np.nextafter(last.end, -np.inf) if last else np.inf
        least, most = as_number(self.least), as_number(self.most)
        return -np.inf if least is None else least, np.inf if most is None else most

    def passing(self, cells: Cells) -> Mask:
        passing = _holding(cells, self.kept) if self.kept else np.full(cells.count, not self.has_range)
        if self.has_range:
            numbers = cells.read_as("date" if self.of_dates else "number")
            least, most = self.bounds
            passing |= cells.rows_with((least <= numbers) & (numbers <= most))
        return passing & ~_holding(cells, self.hidden) if self.hidden else passing

    def to_json(self) -> dict[str, Any]:
        given = ((name, value) for name, value in vars(self).items() if value)
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in given}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> ColumnFilter:
        sets: dict[str, Any] = {name: frozenset(saved.get(name, ())) for name in ("kept", "hidden")}
        return cls(**saved | sets)


def _holding(cells: Cells, wanted: frozenset[str]) -> Mask:
    values = cells.values.among(wanted - {EMPTY, MISFIT})
    rows = cells.rows_with(values | np.isnan(cells.scale) if MISFIT in wanted else values)
    return rows | ~cells.is_filled if EMPTY in wanted else rows
