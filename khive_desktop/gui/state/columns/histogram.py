"""Counts numbers or dates in bins whose edges are round. It knows no Qt."""

import calendar
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from khive_desktop.gui.state.columns.values import Numbers
from khive_desktop.model.readings import Date

_MOST_BINS = 48
_DAYS_A_YEAR = 372
# Or 0.3 / 0.1 would fall in the bin before its own.
_SLACK = 1e-7


class Bin(NamedTuple):
    """`least` and `most` are the ends of the range that takes it in. `start` and `end` are on the column's scale."""

    size: int
    least: str
    most: str
    start: float
    end: float


def bins_of(numbers: Numbers, *, of_dates: bool, most: int = _MOST_BINS) -> list[Bin]:
    if not len(numbers):
        return []
    rough = float(numbers.max() / most - numbers.min() / most)
    is_whole = bool((numbers == np.floor(numbers)).all())
    if of_dates:
        days = _days_in_a_bin(rough, is_whole=is_whole)
        return _counted(numbers, days / _DAYS_A_YEAR, lambda at: _dates(at * days, days))
    step = _round_step(max(rough, 1) if is_whole else rough or 1)
    gap = 1 if is_whole else 0
    return _counted(numbers, step, lambda at: (f"{at * step:.15g}", f"{(at + 1) * step - gap:.15g}"))


def _counted(numbers: Numbers, step: float, ends: Callable[[int], tuple[str, str]]) -> list[Bin]:
    places = np.floor(numbers / step + _SLACK)
    first = places.min()
    sizes = np.bincount((places - first).astype(np.intp)).tolist()
    return [Bin(size, *ends(at), at * step, (at + 1) * step) for at, size in enumerate(sizes, int(first))]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(least, 1e-300)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - _SLACK))


def _days_in_a_bin(years: float, *, is_whole: bool) -> int:
    """A day, a month, or a round number of years."""
    days = years * _DAYS_A_YEAR
    if is_whole or days > 62:
        return round(_round_step(max(years, 1))) * _DAYS_A_YEAR
    return 1 if days <= 2 else 31


def _dates(first_day: int, days: int) -> tuple[str, str]:
    def text(day_number: int) -> str:
        year, rest = divmod(day_number, _DAYS_A_YEAR)
        year, month = min(max(year, -9999), 9999) or 1, rest // 31 + 1
        day = min(rest % 31 + 1, calendar.monthrange(max(year, 1), month)[1])
        return Date(year, month if days < _DAYS_A_YEAR else 0, day if days == 1 else 0).text

    return text(first_day), text(first_day + days - 1)


def ticks_between(first: float, last: float, least: float) -> list[tuple[float, str]]:
    """Round dates that are `least` years apart or more, each with its text."""
    steps = (1, 2, 7, 31, 62, 93, 186, round(_round_step(max(least, 1))) * _DAYS_A_YEAR)
    step = next(days for days in steps if days >= least * _DAYS_A_YEAR * (1 - _SLACK))
    unit = _DAYS_A_YEAR if step >= _DAYS_A_YEAR else 31 if step >= 31 else 1
    days = range(math.ceil(first * _DAYS_A_YEAR / step - _SLACK) * step, math.floor(last * _DAYS_A_YEAR) + 1, step)
    # The scale gives every month 31 days, and those that a month lacks have the text of its last.
    places = {_dates(day, unit)[0]: day / _DAYS_A_YEAR for day in reversed(days)}
    return [(place, text) for text, place in reversed(places.items())]
