"""A layout with time from left to right, in which linked nodes lie at about the same height."""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Positions, check_edges, rank_in_run, undirected
from khive_desktop.model.markings import TimeAxis

_SPACING = 1.3
_ASPECT = 1.8
_LEAST_WIDTH = 12.0
_MOST_BANDS = 120
_ROUNDS = 24
_UNDATED_GAP = 3
# The height of the picture, in standard deviations of the nodes' heights.
_DEVIATIONS = 4.5


def time_axis(key: str, dates: Floats) -> TimeAxis:
    """So long that the busiest stretch of it, stacked up, still leaves a wide picture. Some date must be known."""
    known = dates[~np.isnan(dates)]
    first = float(known.min())
    last = float(known.max()) + (_grain(known) or (1 / 372) * (known.max() == first))
    bands = min(round(last - first), _MOST_BANDS) if _grain(known) else _MOST_BANDS // 4
    busiest = np.histogram(known, bands, (first, last))[0].max()
    width = max(_SPACING * np.sqrt(_ASPECT * busiest * bands), _LEAST_WIDTH)
    return TimeAxis(key, first, float(width / (last - first)), _grain(known), first, last)


def time_layout(source: Ints, target: Ints, dates: Floats, axis: TimeAxis, heights: Floats) -> Positions:
    """`heights` are those to start from, or NaN. Nodes with no date stand in a block before the axis begins."""
    count = len(dates)
    check_edges(count, source, target)
    links = undirected(count, source, target)
    degree = np.maximum(links @ np.ones(count), 1)
    y = np.where(np.isnan(heights), np.random.default_rng(0).normal(size=count), heights)
    is_dated = ~np.isnan(dates)
    # Dates that name only a year spread over that year, as the undated do over their block.
    lanes = np.where(is_dated, max(int(axis.grain * axis.year / _SPACING), 1), np.ceil(np.sqrt((~is_dated).sum()) / 3))
    width = np.where(is_dated, axis.grain * axis.year, lanes * _SPACING)
    left = np.where(is_dated, axis.x_of(dates), -width - _UNDATED_GAP * _SPACING)
    x = left
    for _ in range(_ROUNDS):
        y = (y + links @ y) / (1 + degree)
        order = np.lexsort((y, left))
        place = np.empty(count)
        place[order] = rank_in_run(left[order])
        x = left + (place % lanes + 0.5) / lanes * width
        column = np.floor(x / _SPACING).astype(np.int64)
        tallest = np.bincount(column - column.min()).max() * _SPACING
        height = max(tallest, axis.x_of(axis.last) / 3)
        y = _apart((y - y.mean()) / (y.std() or 1) * height / _DEVIATIONS, column)
    return np.stack([x, y], axis=1).astype(np.float32)


def _grain(dates: Floats) -> float:
    """1 if all are whole years, and else 0."""
    return float((dates == np.floor(dates)).all())


def _apart(y: Floats, column: Ints) -> Floats:
    """Keeps the order within each column, and pushes neighbours up and down until they are `_SPACING` apart."""
    order = np.lexsort((y, column))
    steps = rank_in_run(column[order]) * _SPACING
    # Each column is lifted clear of the one before, so that one running maximum serves them all.
    lift = (column[order] - column.min()) * (np.ptp(y) + steps.max() + 1)
    packed = y[order] - steps + lift
    spread = np.empty_like(y)
    spread[order] = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2 - lift + steps
    return spread
