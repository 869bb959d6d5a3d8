"""Finds room for new nodes in a drawing, without moving the old ones."""

import numpy as np
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import (
    Ints,
    Points,
    Positions,
    as_points,
    as_positions,
    check_edges,
    group_mean,
    rank_in_run,
    undirected,
)
from khive_desktop.analysis.radial import packed_rings
from khive_desktop.analysis.spacing import free_places
from khive_desktop.model.graph import Indices, Mask

_MARGIN = 3.0
# A node goes between its neighbours if one of them is then this near; else beside the nearest.
_BETWEEN = 3.0
_WAVES = 4


def place_new(xy: Positions, source: Indices, target: Indices, *, seed: int = 0) -> Positions:
    """Fill the NaN rows of a copy of `xy`: near placed neighbours, or beside the drawing for nodes with none."""
    check_edges(len(xy), source, target)
    points = as_points(xy)
    new = ~np.isfinite(points)
    touches_new = new[source] | new[target]
    near = np.concatenate([source[touches_new], target[touches_new]])
    far = np.concatenate([target[touches_new], source[touches_new]])
    turn = np.exp(2j * np.pi * np.random.default_rng(seed).random())
    for wave in range(_WAVES + 1):
        reaching = new[near] & ~new[far]
        if not reaching.any():
            break
        if wave < _WAVES:
            nodes, anchors = _anchors(points, near[reaching], far[reaching])
        else:
            nodes, anchors = _distant_anchors(points, new, near, far)
        points[nodes] = free_places(points[~new], anchors, turn)
        new[nodes] = False
    if new.any():
        _place_strays(points, new, source, target, turn)
    return as_positions(points)


def _anchors(points: Points, new_end: Ints, placed_end: Ints) -> tuple[Ints, Points]:
    """The new nodes that have placed neighbours, and where each would best be."""
    nodes, node = np.unique(new_end, return_inverse=True)
    middle = group_mean(node, points[placed_end])
    order = np.lexsort((np.abs(points[placed_end] - middle[node]), node))
    nearest = points[placed_end[order[rank_in_run(node[order]) == 0]]]
    return nodes, np.where(np.abs(nearest - middle) < _BETWEEN, middle, nearest)


def _distant_anchors(points: Points, new: Mask, near: Ints, far: Ints) -> tuple[Ints, Points]:
    """All new nodes with a path to a placed one, nearest first, and where that one is."""
    links, placed = undirected(len(new), near, far), np.unique(far[~new[far]])
    hops, _, root = csgraph.dijkstra(links, indices=placed, unweighted=True, min_only=True, return_predecessors=True)
    nodes = np.flatnonzero(new & (root >= 0))
    nodes = nodes[np.argsort(hops[nodes], kind="stable")]
    return nodes, points[root[nodes]]


def _place_strays(points: Points, new: Mask, source: Ints, target: Ints, turn: complex) -> None:
    """Place the nodes that no path joins to the drawing."""
    linked = np.zeros(len(new), bool)
    linked[source] = linked[target] = True
    drawn = new if new.all() else new & linked
    if drawn.any():
        row, inside = np.cumsum(drawn) - 1, drawn[source]
        block = packed_rings(undirected(int(drawn.sum()), row[source[inside]], row[target[inside]]))
        points[drawn] = block if new.all() else block + _right_of(points[~new]) - block.real.min()
    if (lone := new & ~drawn).any():
        # Earlier lone nodes don't count as the drawing's edge, so that those added one by one gather.
        count, body = int(lone.sum()), points[linked]
        anchor = _right_of(body) + count**0.5 if len(body) else points[~lone].mean()
        points[lone] = free_places(points[~lone], np.full(count, anchor), turn)


def _right_of(points: Points) -> complex:
    return complex(points.real.max() + _MARGIN, (points.imag.min() + points.imag.max()) / 2)
