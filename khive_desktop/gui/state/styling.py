"""Turns a column into the colours, sizes or captions of nodes. They go by the whole graph, so filters change none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.histogram import bins_of

NO_GROUP = -1
MOST_GROUPS = 12
_MOST_CLASSES = 7
_SAMPLE = 20_000
_MOST_ITEMS = 3
_DIGITS = 5
_MOST_DECIMALS = 14
# Smaller numbers may be years.
_GROUPED_FROM = 10_000


class Shades(NamedTuple):
    """`group` has each row's place in `names`. Groups that are `ordered` are classes of a scale, the lowest first."""

    title: str
    group: NDArray[np.int16]
    names: list[str]
    is_ordered: bool
    #: What a node in no group is.
    rest: str = "none"


class Sizes(NamedTuple):
    """`bulk` runs from 0 to 1 for each row. `samples` are a few values, in words, with their bulk."""

    title: str
    bulk: NDArray[np.float32]
    samples: list[tuple[str, float]]
    is_of_column: bool = False


@dataclass(frozen=True)
class Styling:
    """`caption` gives a row's, or "" to leave it its name. `sizes` is None where they are equal."""

    shades: Shades | None = None
    sizes: Sizes | None = None
    caption: Callable[[int], str] = lambda _row: ""


def shades_of(cells: Cells, title: str) -> Shades:
    """The commonest values each have a group. A row with several takes the rarest, which says most about it."""
    if cells.has_scale:
        return _classes(cells, title)
    counts = np.bincount(cells.codes, minlength=len(cells.values))
    used = np.flatnonzero(counts)
    leading = used[np.argsort(-counts[used], kind="stable")[:MOST_GROUPS]]
    place = np.full(len(counts), NO_GROUP, np.int16)
    place[leading] = np.arange(len(leading))
    group = np.full(cells.count, NO_GROUP, np.int16)
    np.maximum.at(group, cells.rows, place[cells.codes])
    names = [cells.values.texts[code] for code in leading.tolist()]
    return Shades(title, group, names, False, "other or none" if len(used) > len(leading) else "none")


def _classes(cells: Cells, title: str) -> Shades:
    numbers = cells.numbers
    known = numbers[~np.isnan(numbers)]
    sample = np.append(known[:: 1 + len(known) // _SAMPLE], [known.min(), known.max()]) if len(known) else known
    starts, names = _dated_classes(known) if cells.prop.type == "date" else _numbered_classes(sample)
    group = np.where(np.isnan(numbers), NO_GROUP, np.searchsorted(starts[1:], numbers, "right"))
    return Shades(title, group.astype(np.int16), names, True)


def _class_starts(sample: NDArray[Any]) -> NDArray[Any]:
    """Half way between equal counts and equal widths: the one hides a long tail, and the other all but the tail."""
    distinct = np.unique(sample)
    if len(distinct) <= _MOST_CLASSES:
        return distinct
    by_count = np.searchsorted(np.sort(sample), distinct) / len(sample)
    by_width = (distinct / 2 - distinct[0] / 2) / (distinct[-1] / 2 - distinct[0] / 2)
    places = np.searchsorted(by_count + by_width, np.arange(_MOST_CLASSES) * 2 / _MOST_CLASSES)
    return np.asarray(distinct[np.unique(np.minimum(places, len(distinct) - 1))])


def _numbered_classes(sample: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    if len(distinct := np.unique(sample)) <= _MOST_CLASSES:
        return distinct, number_words(distinct.tolist())
    low, high = float(distinct[0]), float(distinct[-1])
    is_whole = bool((distinct == np.floor(distinct)).all())
    # Two digits of the distance from the class below, so that 1,013 and 1,021 stay apart.
    rough = _class_starts(sample).tolist()
    digits = (1 - int(np.floor(np.log10(start - below))) for below, start in pairwise(rough))
    rounded = (round(start, min(each, 0) if is_whole else each) for start, each in zip(rough[1:], digits, strict=True))
    starts = sorted({low, *(start for start in rounded if low < start <= high)})
    # Rounding may have left a class with no member.
    starts = [starts[place] for place in np.unique(np.searchsorted(starts, distinct, "right") - 1)]
    ends = [*(start - is_whole for start in starts[1:]), high]
    words = number_words([*starts, *ends], exact=starts[1:] or [low, high])
    return np.array(starts), list(map(_span, words[: len(starts)], words[len(starts) :]))


def _dated_classes(sample: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    bins = [each for each in bins_of(sample, of_dates=True, most=400) if each.size]
    if not bins:
        return sample, []
    firsts = _class_starts(np.repeat(np.arange(len(bins)), [each.size for each in bins])).tolist()
    lasts = [*(first - 1 for first in firsts[1:]), len(bins) - 1]
    names = [_span(bins[first].least, bins[last].most) for first, last in zip(firsts, lasts, strict=True)]
    return np.array([bins[first].start for first in firsts]) - 1e-9, names


def _span(least: str, most: str) -> str:
    return least if least == most else f"{least} to {most}"


def number_words(numbers: Sequence[float], exact: Sequence[float] = ()) -> list[str]:
    """All in one format. Its decimals tell them apart, and show those that must be `exact`: by default, all."""
    sizes = [abs(number) for number in numbers if number]
    if sizes and not 1e-9 < max(sizes) < 1e15:
        return [f"{number:.{_DIGITS}g}" for number in numbers]
    needed = (np.format_float_positional(each, _DIGITS, fractional=False, trim="-") for each in exact or numbers)
    decimals = min(max((len(text.partition(".")[2]) for text in needed), default=0), _MOST_DECIMALS)
    grouping = "," if max(sizes, default=0) >= _GROUPED_FROM else ""
    for more in range(decimals, _MOST_DECIMALS + 1):
        words = [f"{number:z{grouping}.{more}f}" for number in numbers]
        if len(set(words)) == len(set(numbers)):
            break
    return words


def sizes_of(cells: Cells, title: str) -> Sizes:
    """A number goes with a node's area, and a date with its width. Any other column counts a cell's items."""
    numbers = cells.numbers if cells.has_scale else np.diff(cells.starts).astype(np.float64)
    if not len(known := numbers[~np.isnan(numbers)]):
        return Sizes(title, np.zeros(cells.count, np.float32), [])
    is_date = cells.prop.type == "date"
    low, high = float(known.min() if is_date else min(known.min(), 0)), float(known.max())

    def bulk_of(values: Any) -> Any:
        share = np.nan_to_num((values / 2 - low / 2) / ((high / 2 - low / 2) or 1))
        return share if is_date else np.sqrt(share)

    if is_date:
        ends = (int(np.nanargmin(numbers)), int(np.nanargmax(numbers)))
        samples = {cells.items(row, 1)[0]: float(bulk_of(numbers[row])) for row in ends}
    else:
        values = round_samples(float(known.min()), high)
        samples = {words: float(bulk_of(value)) for words, value in zip(number_words(values), values, strict=True)}
    return Sizes(title, bulk_of(numbers).astype(np.float32), list(samples.items()), is_of_column=True)


def round_samples(low: float, high: float) -> list[float]:
    """Up to three round values between the two, ascending."""
    if low < 0 or high <= 0:
        return sorted({low, high})
    rough = np.array([high / 16, high / 4, high])
    power = 10.0 ** np.floor(np.log10(rough))
    values = [float(f"{value:.1g}") for value in np.floor(rough / power + 1e-9) * power]
    values = [value for value in values if value >= low and (value >= 1 or high < 4)]
    return sorted(set(values if len(values) > 1 else (low, high)))


def caption_of(cells: Cells, row: int) -> str:
    items = cells.items(row, _MOST_ITEMS + 1)
    return ", ".join(items[:_MOST_ITEMS]) + ", …" * (len(items) > _MOST_ITEMS)
