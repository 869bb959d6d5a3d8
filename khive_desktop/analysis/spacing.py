"""Keeps nodes off each other, in the plane and along rows."""

import numpy as np
from scipy.spatial import cKDTree

from khive_desktop.analysis.arrays import (
    Checkpoint,
    Floats,
    Ints,
    Points,
    as_positions,
    group_mean,
    rank_in_run,
    sunflower,
)
from khive_desktop.model.graph import Mask

_ROUNDS = 12
_PUSHES_A_ROUND = 6
_NEIGHBOURS = 6
# The spiral of candidate places: its scale, and the places skipped next to the anchor.
_PITCH = 1.45
_SKIPPED = 2
_SHARED_SPIRAL = 4.0
_CLEARANCE = 0.95
_FEWEST_CANDIDATES = 24
_TILES = 256
_TILE_SIZE = 8.0


def tree_of(points: Points) -> cKDTree:
    return cKDTree(as_positions(points), balanced_tree=False, compact_nodes=False)


def nearest_others(points: Points, nodes: Ints, count: int, within: float = np.inf) -> tuple[Floats, Ints]:
    """The distances and rows of each node's `count` nearest. Past `within`, they are infinity and `len(points)`."""
    found = tree_of(points).query(as_positions(points[nodes]), count + 1, distance_upper_bound=within)
    return np.asarray(found[0])[:, 1:], np.asarray(found[1])[:, 1:]


def separate(points: Points, gap: float, checkpoint: Checkpoint, fixed: Mask | None = None) -> Points:
    """Push apart the nodes that are closer than `gap`. Any still within 0.6 of it then move to free places."""
    n = len(points)
    free = np.ones(n, bool) if fixed is None else ~fixed
    # Nodes on one spot need a direction to part in.
    points = points + free * 0.01 * gap * sunflower(np.arange(n) % 97) / 6
    restless = np.flatnonzero(free)
    for _ in range(_ROUNDS):
        checkpoint()
        distance, near = nearest_others(points, restless, _NEIGHBOURS, 1.3 * gap)
        crowded = distance[:, 0] < 0.9 * gap
        if not crowded.any():
            break
        near = near[crowded]
        a, b = np.repeat(restless[crowded], _NEIGHBOURS)[near.ravel() < n], near[near < n]
        for _ in range(_PUSHES_A_ROUND):
            apart = points[a] - points[b]
            length = np.abs(apart) + 1e-9
            push = 0.3 * apart * np.maximum(1.05 * gap / length - 1, 0)
            np.add.at(points, a, push * free[a])
            np.add.at(points, b, -push * free[b])
        restless = np.unique(np.concatenate([a, b[free[b]]]))
    jammed = np.zeros(n, bool)
    jammed[restless] = np.isfinite(nearest_others(points, restless, 1, 0.6 * gap)[0][:, 0])
    anchors: Points = np.asarray(np.round(points[jammed] / _SHARED_SPIRAL) * _SHARED_SPIRAL, complex)
    points[jammed] = free_places(points[~jammed], anchors)
    return points


def spread_rows(wanted: Floats, offset: Floats, row: Ints) -> Floats:
    """Places near `wanted` that keep their order and are at least as far apart as their `offset`s are.

    The arrays are sorted by `row`, and each row is spread on its own.
    """
    slack = wanted - offset
    step = row * (np.ptp(slack) + 1)
    rightwards = np.maximum.accumulate(slack + step)
    leftwards = np.minimum.accumulate((slack + step)[::-1])[::-1]
    even = (rightwards + leftwards) / 2 - step
    return np.asarray(offset + even + group_mean(row, slack - even)[row])


def free_places(taken: Points, anchors: Points, turn: complex = 1) -> Points:
    """For each anchor, the next place on a spiral around it that is clear of `taken` and of the other results."""
    places = np.full(len(anchors), np.nan, complex)
    centres, group = np.unique(anchors, return_inverse=True)
    waiting = np.argsort(group, kind="stable")
    tried = np.full(len(centres), _SKIPPED)
    while len(waiting):
        needed = np.bincount(group[waiting], minlength=len(centres))
        offered = np.where(needed, np.maximum(2 * needed, tried) + _FEWEST_CANDIDATES // len(centres), 0)
        owner = np.repeat(np.arange(len(centres)), offered)
        candidates = centres[owner] + _PITCH * turn * sunflower(tried[owner] + rank_in_run(owner))
        clear = np.flatnonzero(_clear_of(taken, candidates))
        clear = clear[rank_in_run(owner[clear]) < needed[owner[clear]]]
        clear = clear[_first_comers(candidates[clear])]
        served = rank_in_run(group[waiting]) < np.bincount(owner[clear], minlength=len(centres))[group[waiting]]
        places[waiting[served]] = candidates[clear]
        taken, waiting, tried = np.concatenate([taken, candidates[clear]]), waiting[~served], tried + offered
    return places


def _clear_of(taken: Points, candidates: Points) -> Mask:
    # Only nodes in the candidates' tiles go into the tree, which is the slow part.
    wanted = np.zeros(_TILES**2, bool)
    for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
        wanted[_tile(candidates + _CLEARANCE * corner)] = True
    taken = taken[wanted[_tile(taken)]]
    return np.isinf(tree_of(taken).query(as_positions(candidates), distance_upper_bound=_CLEARANCE)[0])


def _tile(points: Points) -> Ints:
    """Each point's square in a grid that repeats."""
    column, row = (np.floor(axis / _TILE_SIZE).astype(np.int64) & (_TILES - 1) for axis in (points.real, points.imag))
    return np.asarray(column * _TILES + row)


def _first_comers(candidates: Points) -> Mask:
    """Those with no earlier candidate too close."""
    kept = np.ones(len(candidates), bool)
    kept[tree_of(candidates).query_pairs(_CLEARANCE, output_type="ndarray")[:, 1]] = False
    return kept
