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
    turn = _wedge_middles(parent, depth)

    order = np.lexsort((turn, depth, component))
    _, first, ring, count = np.unique(
        component[order] * np.int64(len(depth)) + depth[order],
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    radius, lanes = _rings(count, depth[order][first])
    rank = rank_in_run(ring)
    # In turns of the circle: the least step from one node of a ring to the next.
    step = np.minimum(_NODE_GAP / (2 * np.pi * np.maximum(radius, 1) * lanes), 1 / count)[ring]
    slack = spread_rows(turn[order], step * rank, ring) - rank * step
    lowest = np.minimum.reduceat(slack, first)[ring]
    excess = np.maximum(np.maximum.reduceat(slack, first)[ring] - lowest - (1 - count[ring] * step), 0)
    slack = np.clip(slack, lowest + excess / 2, lowest + excess / 2 + 1 - count[ring] * step)
    points = np.empty(len(depth), complex)
    points[order] = (radius[ring] + rank % lanes[ring] * _LANE_GAP) * np.exp(2j * np.pi * (slack + rank * step))
    return pack(points * 1j, component)


def _wedge_middles(parent: Ints, depth: Ints) -> Floats:
    """Share each node's wedge among its children by their leaves. Angles are in turns."""
    outwards = [node for node in np.argsort(depth, kind="stable").tolist() if parent[node] >= 0]
    parents, leaves = parent.tolist(), [0] * len(parent)
    for node in reversed(outwards):
        leaves[node] = leaves[node] or 1
        leaves[parents[node]] += leaves[node]
    width, opening, used = [1.0] * len(parent), [0.0] * len(parent), [0.0] * len(parent)
    for node in outwards:
        above = parents[node]
        width[node] = width[above] * leaves[node] / leaves[above]
        opening[node] = opening[above] + used[above]
        used[above] += width[node]
    return np.asarray(np.array(opening) + np.array(width) / 2)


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
