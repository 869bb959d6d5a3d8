"""Rings around one node, by distance from it."""

import numpy as np
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import (
    Floats,
    Ints,
    Matrix,
    Points,
    Positions,
    as_positions,
    check_nodes,
    components,
    rank_in_run,
    undirected,
)
from khive_desktop.analysis.packing import pack
from khive_desktop.analysis.spacing import spread_rows
from khive_desktop.model.graph import Indices

_RING_GAP = 2.0
_NODE_GAP = 1.5
_LANE_GAP = 1.1
_MOST_GROWTH = 1.7
# A ring that would be more crowded than this is widened into lanes.
_MOST_A_LANE = 48


def radial_layout(n: int, source: Indices, target: Indices, centre: int) -> Positions:
    """Put `centre` at the origin. Each other component is drawn aside, around its best-linked node."""
    check_nodes(n, [centre], "centre")
    points = packed_rings(undirected(n, source, target), centre)
    return as_positions(points - points[centre])


def packed_rings(links: Matrix, centre: int | None = None) -> Points:
    component = components(links)
    by_degree = np.lexsort((-np.diff(links.indptr), component))
    roots = by_degree[rank_in_run(component[by_degree]) == 0]
    if centre is not None:
        own = component[centre]
        roots[own] = centre
        component = np.where(component == own, 0, component + (component < own))
    hops, parent, _ = csgraph.dijkstra(links, indices=roots, unweighted=True, min_only=True, return_predecessors=True)
    depth = hops.astype(np.int64)
    keys, ring, count = np.unique(component * np.int64(len(depth)) + depth, return_inverse=True, return_counts=True)
    radius, lanes = _rings(count, keys % len(depth))
    # Angles are in turns. A component whose wedges need more than one grows, up to a limit.
    turn, needed = _wedges(parent, depth, (_NODE_GAP / (2 * np.pi * np.maximum(radius, 1) * lanes))[ring])
    growth = np.empty(len(roots))
    growth[component[roots]] = np.clip(needed[roots], 1, _MOST_GROWTH)
    radius = radius * growth[keys // len(depth)]
    order = np.lexsort((turn, ring))
    ring = ring[order]
    rank = rank_in_run(ring)
    slots = np.ceil(count / lanes) * lanes
    step = np.minimum(_NODE_GAP / (2 * np.pi * np.maximum(radius, 1) * lanes), 1 / slots)
    turn = _spread_around(turn[order], ring, step[ring] * rank, 1 - step * slots)
    points = np.empty(len(depth), complex)
    points[order] = (radius[ring] + rank % lanes[ring] * _LANE_GAP) * np.exp(2j * np.pi * turn)
    return pack(points * 1j, component)


def _wedges(parent: Ints, depth: Ints, own_angle: Floats) -> tuple[Floats, Floats]:
    """The middle of each node's wedge, and the angle that its subtree needs. Children share a wedge by their needs."""
    outwards = np.argsort(depth, kind="stable")[np.count_nonzero(depth == 0) :].tolist()
    parents, needed, below = parent.tolist(), own_angle.tolist(), [0.0] * len(parent)
    for node in reversed(outwards):
        needed[node] = max(needed[node], below[node])
        below[parents[node]] += needed[node]
    width, opening, used = [1.0] * len(parent), [0.0] * len(parent), [0.0] * len(parent)
    for node in outwards:
        above = parents[node]
        width[node] = width[above] * needed[node] / below[above]
        opening[node] = opening[above] + used[above]
        used[above] += width[node]
    return np.array(opening) + np.array(width) / 2, np.array(below)


def _spread_around(turn: Floats, ring: Ints, offset: Floats, spare: Floats) -> Floats:
    """`spread_rows` for circles: the gaps beyond `offset` add up to no more than the ring has to `spare`."""
    slack, first = spread_rows(turn, offset, ring) - offset, np.flatnonzero(rank_in_run(ring) == 0)
    middle = (np.minimum.reduceat(slack, first) + np.maximum.reduceat(slack, first)) / 2
    return np.asarray(offset + np.clip(slack, (middle - spare / 2)[ring], (middle + spare / 2)[ring]))


def _rings(count: Ints, depth: Ints) -> tuple[Floats, Ints]:
    """The inner radius and number of lanes of each ring. A component's rings follow each other, from depth 0."""
    radius, lanes, outer = [], [], 0.0
    for members, hops in zip(count.tolist(), depth.tolist(), strict=True):
        needed = members * _NODE_GAP / (2 * np.pi)
        least = outer + max(_RING_GAP, 0.4 * needed**0.5) if hops else 0.0
        wanted = 1 if members <= _MOST_A_LANE or needed <= least else round(min(needed / least, (needed / 3) ** 0.5))
        radius.append(max(least, needed / wanted) if hops else 0.0)
        lanes.append(wanted)
        outer = radius[-1] + (wanted - 1) * _LANE_GAP
    return np.array(radius), np.array(lanes)
