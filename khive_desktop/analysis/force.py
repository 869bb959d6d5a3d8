"""The force layout of a whole graph: each component by the method that suits its size, then packed."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from khive_desktop.analysis.anchoring import facing, pinned, settled
from khive_desktop.analysis.arrays import (
    Checkpoint,
    Ints,
    Matrix,
    Points,
    Positions,
    as_points,
    as_positions,
    components,
    rank_in_run,
    undirected,
)
from khive_desktop.analysis.communities import communities_of
from khive_desktop.analysis.multilevel import placeholder, unfold
from khive_desktop.analysis.packing import pack
from khive_desktop.analysis.stress import stress_layout
from khive_desktop.model.errors import Cancelled, InvalidInput
from khive_desktop.model.graph import Indices, Mask

# Components up to `_SMALL` nodes are laid out over all pairs, and those up to `_MEDIUM` while the pairs are few.
_SMALL = 150
_MEDIUM = 500
_MOST_PAIRS = 600_000
_MOST_TRIES = 24
_WITHOUT_COMMUNITIES = 20
_FRAME_SECONDS = 0.1
# The time between two frames is at least this many times what the last one took to make.
_FRAME_REST = 12


def force_layout(
    n: int,
    source: Indices,
    target: Indices,
    *,
    seed: int = 0,
    start: Positions | None = None,
    fixed: Mask | None = None,
    on_frame: Callable[[Positions], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Positions | None:
    """Lay the graph out afresh, or return None once `cancelled()` is true.

    The result is mirrored and moved to lie over `start`, whose rows may be NaN. Nodes that are `fixed` keep their
    `start` exactly. `on_frame` gets pictures of the whole graph on the way; they do not affect the result.
    """
    links = undirected(n, source, target)
    old, pins = _checked(n, start, fixed)
    if n == 0:
        return np.empty((0, 2), np.float32)
    component = components(links)

    def checkpoint() -> None:
        if cancelled and cancelled():
            raise Cancelled("the layout was stopped")

    def arranged(points: Points) -> Points:
        points = facing(pack(points, component), old)
        return np.where(pins, old, pinned(points, links, component, old, pins)) if pins.any() else points

    try:
        next_frame = 0.0
        for draw in _steps(links, component, seed, checkpoint):
            checkpoint()
            if on_frame and (began := time.monotonic()) >= next_frame:
                on_frame(as_positions(arranged(draw())))
                next_frame = time.monotonic() + max(_FRAME_SECONDS, _FRAME_REST * (time.monotonic() - began))
        points = arranged(draw())
        return as_positions(settled(points, old, pins, checkpoint) if pins.any() else points)
    except Cancelled:
        return None


def _checked(n: int, start: Positions | None, fixed: Mask | None) -> tuple[Points, Mask]:
    if start is not None and start.shape != (n, 2):
        raise InvalidInput(f"start must have shape ({n}, 2), not {start.shape}", field="start")
    if fixed is not None and fixed.shape != (n,):
        raise InvalidInput(f"fixed must have shape ({n},), not {fixed.shape}", field="fixed")
    old = np.full(n, np.nan, complex) if start is None else as_points(start)
    pins = np.zeros(n, bool) if fixed is None else fixed.astype(bool)
    if not np.isfinite(old[pins]).all():
        raise InvalidInput("a fixed node has no start position", field="fixed")
    return old, pins


def _steps(links: Matrix, component: Ints, seed: int, checkpoint: Checkpoint) -> Iterator[Callable[[], Points]]:
    """Yield functions that draw every component, each around its own origin. The last draws the result."""
    random = np.random.default_rng(seed)
    sizes = np.bincount(component)
    medium_pairs = np.sum(sizes[(sizes > _SMALL) & (sizes <= _MEDIUM)] ** 2)
    large = int(np.sum(sizes > (_MEDIUM if medium_pairs <= _MOST_PAIRS else _SMALL)))
    community = communities_of(links, seed, checkpoint) if sizes[0] > _WITHOUT_COMMUNITIES else component
    # In this order each component is one block of the matrix, and neighbours are near in memory.
    order = np.lexsort((community, component))
    ordered, community, bounds = links[order][:, order], community[order], np.concatenate([[0], np.cumsum(sizes)])
    points = np.empty(len(order), complex)
    points[order] = placeholder(rank_in_run(component[order]))

    tries = int(np.clip(_MOST_PAIRS // (np.sum(sizes[large:] ** 2) + 1), 1, _MOST_TRIES))
    for size in np.unique(sizes[large:]).tolist():
        alike = np.flatnonzero(sizes == size)
        rows = slice(bounds[alike[0]], bounds[alike[-1] + 1])
        groups = community[rows].reshape(-1, size)
        points[order[rows]] = stress_layout(ordered[rows, rows], groups, tries, random, checkpoint)

    for index in range(large):
        rows = slice(bounds[index], bounds[index + 1])
        for draw in unfold(ordered[rows, rows], community[rows], random, checkpoint):
            yield partial(_with, points, order[rows], draw)
        points[order[rows]] = draw()
    yield lambda: points


def _with(points: Points, members: Ints, draw: Callable[[], Points]) -> Points:
    points[members] = draw()
    return points
