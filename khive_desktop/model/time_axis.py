"""The axis along which a view sets its records by date, in world units."""

import math
from typing import Any, NamedTuple

import numpy as np

_LONGEST_GROWTH = 0.5


class TimeAxis(NamedTuple):
    """Each of `dates`, which are of the column `key` and on the scale of `Date.start`, lies at its place in `xs`.

    `grain` is 1 if nodes are spread over their year, and else 0. Those with no date stand round `undated`.
    """

    key: str
    grain: float
    dates: list[float]
    xs: list[float]
    undated: float | None

    def x_of(self, dates: Any) -> Any:
        return np.interp(dates, self.dates, self.xs)

    def slots_of(self, dates: Any) -> tuple[Any, Any]:
        """The left side and the width of the ground that each date has."""
        dates = np.floor(dates) if self.grain else dates
        return self.x_of(dates), self.x_of(dates + self.grain) - self.x_of(dates)

    def reaching(self, first: float, last: float) -> "TimeAxis":
        """Lengthened, if it must be, to take in these dates too."""
        dates, xs = self.dates, self.xs
        first, last = (float(math.floor(first)), math.floor(last) + 1.0) if self.grain else (first, last)

        def length(years: float) -> float:
            return min(years / (self.dates[-1] - self.dates[0]), _LONGEST_GROWTH) * (self.xs[-1] - self.xs[0])

        if first < dates[0]:
            dates, xs = [first, *dates], [xs[0] - length(dates[0] - first), *xs]
        if last > dates[-1]:
            dates, xs = [*dates, last], [*xs, xs[-1] + length(last - dates[-1])]
        is_overrun = self.undated is not None and self.undated >= xs[0]
        return self._replace(dates=dates, xs=xs, undated=None if is_overrun else self.undated)
