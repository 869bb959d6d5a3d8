"""Puts separately drawn components side by side."""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Points

ASPECT = 1.6
# Around each component: wider than high, for its labels.
_MARGIN = 2.4 + 1.5j


def pack(points: Points, component: Ints) -> Points:
    """Move the components, numbered from 0, into a landscape block around the origin: 0 at top left, then shelves."""
    if not len(points):
        return points
    left, width = extents(points.real, component)
    top, height = extents(points.imag, component)
    # Whole units make components of nearly one size line up.
    box_width, box_height = np.round(width * 1.04) + _MARGIN.real, np.round(height * 1.04) + _MARGIN.imag
    order = np.lexsort((-box_width, -box_height, np.arange(len(width)) > 0))
    square = np.sqrt(ASPECT * np.sum(box_width * box_height))
    limits = np.maximum(max(square, box_width[0]) * np.linspace(0.8, 1.5, 15), box_width.max())
    tries = (_shelve(box_width[order], box_height[order], limit) for limit in limits)
    centres, size = min(tries, key=lambda shelved: _misfit(shelved[1]))
    shift = centres[np.argsort(order)] - size / 2 - (left + width / 2) - 1j * (top + height / 2)
    return np.asarray(points + shift[component])


def _misfit(size: complex) -> float:
    """How far a window must zoom out to show the block, with less area as the tie-break."""
    return max(size.real / ASPECT, size.imag) + 0.1 * abs(size)


def extents(values: Floats, component: Ints) -> tuple[Floats, Floats]:
    """Each component's least value and range."""
    low, high = np.full(component.max() + 1, np.inf), np.full(component.max() + 1, -np.inf)
    np.minimum.at(low, component, values.astype(np.float64))
    np.maximum.at(high, component, values.astype(np.float64))
    return low, high - low


def _shelve(width: Floats, height: Floats, limit: float) -> tuple[Points, complex]:
    """The boxes' centres and the block's size. Shelves fill the space beside the first box, then that below it."""
    centres = np.empty(len(width), complex)
    centres[0] = complex(width[0], height[0]) / 2
    before = np.concatenate([[0], np.cumsum(width)])
    first, y, right = 1, 0.0, width[0]
    while first < len(width):
        if y < height[0] and width[0] + width[first] > limit:
            y = height[0]
        x = width[0] if y < height[0] else 0
        stop = max(first + 1, int(np.searchsorted(before, before[first] + limit - x, "right")) - 1)
        centres[first:stop] = x + before[first:stop] - before[first] + width[first:stop] / 2
        centres[first:stop] += 1j * (y + height[first] / 2)
        first, y, right = stop, y + height[first], max(right, x + before[stop] - before[first])
    return centres, complex(right, max(y, height[0]))
