"""Keeps nodes off each other, in the plane and along rows."""

import numpy as np
from scipy.spatial import cKDTree

from khive_desktop.analysis.arrays import Checkpoint, Floats, Ints, Points, as_positions, group_mean, sunflower
from khive_desktop.model.graph import Mask

_ROUNDS = 12
_PUSHES_A_ROUND = 6
_NEIGHBOURS = 6


def tree_of(points: Points) -> cKDTree:
    return cKDTree(as_positions(points), balanced_tree=False, compact_nodes=False)


def nearest_others(points: Points, nodes: Ints, count: int, within: float = np.inf) -> tuple[Floats, Ints]:
    """The distances and rows of each node's `count` nearest. Past `within`, they are infinity and `len(points)`."""
    found = tree_of(points).query(as_positions(points[nodes]), count + 1, distance_upper_bound=within)
    return np.asarray(found[0])[:, 1:], np.asarray(found[1])[:, 1:]


def separate(points: Points, gap: float, checkpoint: Checkpoint, fixed: Mask | None = None) -> Points:
    """Push apart the nodes that are closer than `gap`."""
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
