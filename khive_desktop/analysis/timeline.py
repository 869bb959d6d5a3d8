"""A layout with time from left to right, in which linked nodes lie at about the same height."""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Positions, check_edges, rank_in_run, undirected
from khive_desktop.model.time_axis import TimeAxis

_SPACING = 1.3
# Wider than a screen, since bands are seldom filled to their sides.
_ASPECT = 3.0
_LEAST_WIDTH = 12.0
_MOST_YEARS = 200
_BANDS = 24
# Where this share of the dates name only a year, the others' months would feign a precision that the picture lacks.
_MOSTLY_YEARS = 0.2
# A band's width goes with this power of its count. An empty one is as wide as if it held so many.
_GIVE = 0.6
_EMPTY = 0.1
_ROUNDS = 24
_UNDATED_GAP = 3
# The height of the picture, in standard deviations of the nodes' heights.
_DEVIATIONS = 4.5


def time_axis(key: str, dates: Floats) -> TimeAxis:
    """Busy stretches get more room, or one early paper would crowd all the rest into a corner. A date must be known."""
    known = dates[~np.isnan(dates)]
    grain = float((known == np.floor(known)).mean() >= _MOSTLY_YEARS)
    first, last = float(known.min()), float(known.max())
    if grain:
        step = np.ceil((last - first + 1) / _MOST_YEARS)
        knots = np.arange(np.floor(first), np.floor(last) + 1 + step, step)
    else:
        knots = np.linspace(first, max(last, first + 1 / 372), _BANDS + 1)
    counts = np.histogram(known, knots)[0]
    shares = np.maximum(counts, _EMPTY) ** _GIVE
    shares /= shares.sum()
    width = max(_SPACING * np.sqrt(_ASPECT * (counts / shares).max()), _LEAST_WIDTH)
    xs = np.append(0, shares.cumsum() * width)
    undated = -(_UNDATED_GAP + _lanes_for(len(dates) - len(known)) / 2) * _SPACING - width / 20
    return TimeAxis(key, grain, knots.tolist(), xs.tolist(), float(undated) if len(known) < len(dates) else None)


def time_layout(source: Ints, target: Ints, dates: Floats, axis: TimeAxis, heights: Floats) -> Positions:
    """`heights` are those to start from, or NaN. Nodes with no date stand in a block before the axis begins."""
    count = len(dates)
    check_edges(count, source, target)
    links = undirected(count, source, target)
    degree = np.maximum(links @ np.ones(count), 1)
    y = np.where(np.isnan(heights), np.random.default_rng(0).normal(size=count), heights)
    left, width = axis.slots_of(dates)
    undated = np.isnan(dates)
    width[undated] = _lanes_for(int(undated.sum())) * _SPACING
    left[undated] = (axis.undated or 0) - width[undated] / 2
    lanes = np.maximum(np.floor(width / _SPACING + 1e-6), 1)
    x = left
    for _ in range(_ROUNDS):
        y = (y + links @ y) / (1 + degree)
        order = np.lexsort((y, left))
        place = np.empty(count)
        place[order] = rank_in_run(left[order])
        x = left + (place % lanes + 0.5) / lanes * width
        column = np.floor(x / _SPACING).astype(np.int64)
        height = max(np.bincount(column - column.min()).max() * _SPACING, axis.xs[-1] / 2)
        y = _apart((y - y.mean()) / (y.std() or 1) * height / _DEVIATIONS, column)
    return np.stack([x, y], axis=1).astype(np.float32)


def _lanes_for(undated: int) -> float:
    return float(np.ceil(np.sqrt(undated) / 3))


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
