"""Layers from top to bottom along the edges, in Sugiyama's steps: break cycles, layer, order, place."""

import numpy as np

from khive_desktop.analysis.arrays import (
    Floats,
    Ints,
    Matrix,
    Positions,
    as_positions,
    components,
    directed,
    group_mean,
    rank_in_run,
    rows_of,
)
from khive_desktop.analysis.packing import ASPECT, extents, pack
from khive_desktop.analysis.spacing import spread_rows
from khive_desktop.model.graph import Indices

_NODE_WIDTH = 2.2
_WAYPOINT_WIDTH = 1.6
_LAYER_GAP = 2.0
_LINE_GAP = 1.0
_NEVER_WRAPPED = 24
_MOST_SWEEPS = 12
# Sweeps are cut short once they have visited this many layers, or this many nodes.
_SWEPT_LAYERS = 10_000
_SWEPT_NODES = 500_000
_ALIGNMENTS = 30
_FREE_WAYPOINTS = 2_000


def layered_layout(n: int, source: Indices, target: Indices) -> Positions:
    """Every edge points down, to a greater y, except those turned round to break a cycle."""
    links = directed(n, source, target)
    if n == 0:
        return np.empty((0, 2), np.float32)
    component = components(links)
    place = _depth_first_order(links)
    rows, forwards = rows_of(links), place[rows_of(links)] < place[links.indices]
    acyclic = directed(n, np.where(forwards, rows, links.indices), np.where(forwards, links.indices, rows))
    layer = _layers(acyclic, np.argsort(place))
    upper, lower, layer, origin = _with_waypoints(rows_of(acyclic), acyclic.indices, layer)
    row_keys, row = np.unique(component[origin] * np.int64(n) + layer, return_inverse=True)
    order = np.lexsort((_uncrossed(upper, lower, layer, row, place[origin]), row))

    # A row too long for its component is dealt out over several lines, which keeps its order.
    longest = np.maximum(_NEVER_WRAPPED, np.sqrt(np.bincount(component) * ASPECT))[row_keys // n]
    lines = np.ceil(np.bincount(row[:n], minlength=len(row_keys)) / longest).clip(1).astype(np.int64)
    is_node = order < n
    width = np.where(is_node, _NODE_WIDTH, _WAYPOINT_WIDTH) / lines[row[order]]
    x = _aligned(upper, lower, order, row[order], width)
    # Layers part further where edges run far sideways, so that those still read as pointing down.
    sideways = group_mean(row[upper], np.abs(x[upper] - x[lower]), len(row_keys))
    height = np.clip(0.6 * sideways, _LAYER_GAP, 3 * _LAYER_GAP) + (lines - 1) * _LINE_GAP * 1.5
    y = (np.cumsum(height) - height)[row[:n]]
    nodes = order[is_node]
    y[nodes] += rank_in_run(row[nodes]) % lines[row[nodes]] * _LINE_GAP
    return as_positions(pack(x[:n] + 1j * y * _heightening(x[:n], y, component), component))


def _heightening(x: Floats, y: Floats, component: Ints) -> Floats:
    """For each node, how much taller its component may be drawn: a flat one would waste the window's height."""
    flatness = extents(x, component)[1] / (2 * extents(y, component)[1] + _LAYER_GAP)
    return np.asarray(np.clip(flatness, 1, 2.5)[component])


def _depth_first_order(links: Matrix) -> Ints:
    """Each node's place in reverse postorder, in which only an edge that closes a cycle points backwards."""
    n, ends = links.shape[0], links.indptr[1:].tolist()
    cursor, neighbours = links.indptr[:-1].tolist(), links.indices.tolist()
    incoming = np.bincount(links.indices, minlength=n)
    seen, finished = [False] * n, []
    for root in np.lexsort((incoming - np.diff(links.indptr), incoming > 0)).tolist():
        stack = [] if seen[root] else [root]
        while stack:
            node = stack[-1]
            seen[node] = True
            if cursor[node] == ends[node]:
                finished.append(stack.pop())
                continue
            if not seen[neighbours[cursor[node]]]:
                stack.append(neighbours[cursor[node]])
            cursor[node] += 1
    return np.argsort(finished[::-1])


def _layers(acyclic: Matrix, downwards: Ints) -> Ints:
    """Longest paths from the top. Then, to shorten edges, all nodes sink, and those mostly held from above rise."""
    above, layer = acyclic.T.tocsr(), [0] * len(downwards)
    incoming, outgoing = np.diff(above.indptr)[downwards], np.diff(acyclic.indptr)[downwards]
    for nodes, links, nearest, step in (
        (downwards[incoming > 0], above, max, 1),
        (downwards[outgoing > 0][::-1], acyclic, min, -1),
        (downwards[incoming >= np.maximum(outgoing, 1)], above, max, 1),
    ):
        starts, others = links.indptr.tolist(), links.indices.tolist()
        for node in nodes.tolist():
            layer[node] = nearest(layer[other] for other in others[starts[node] : starts[node + 1]]) + step
    return np.array(layer)


def _with_waypoints(upper: Ints, lower: Ints, layer: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Give long edges, shortest first and while they are few, a node in each layer they pass, to keep a way free.

    Returns the edges, and for all nodes their layer and the real node that they belong to.
    """
    n, passed = len(layer), layer[lower] - layer[upper] - 1
    by_length = np.argsort(passed, kind="stable")
    passed[by_length[np.cumsum(passed[by_length]) > _FREE_WAYPOINTS]] = 0
    edge = np.repeat(np.arange(len(upper)), passed)
    step, waypoint = rank_in_run(edge), n + np.arange(len(edge))
    return (
        np.concatenate(
            [np.where(passed > 0, n + np.cumsum(passed) - 1, upper), np.where(step, waypoint - 1, upper[edge])]
        ),
        np.concatenate([lower, waypoint]),
        np.concatenate([layer, layer[upper[edge]] + step + 1]),
        np.concatenate([np.arange(n), upper[edge]]),
    )


def _by_layer(layer: Ints, count: int) -> list[Ints]:
    return np.split(np.argsort(layer, kind="stable"), np.cumsum(np.bincount(layer, minlength=count))[:-1])


def _uncrossed(upper: Ints, lower: Ints, layer: Ints, row: Ints, initial: Ints) -> Floats:
    """Each node's place in its row. Sweeps up and down sort a layer by the mean place of its neighbours."""
    count, middle = int(layer.max()) + 1, (np.bincount(row)[row] - 1) / 2
    place, order = np.empty(len(row)), np.lexsort((initial, row))
    place[order] = rank_in_run(row[order]) - middle[order]
    members = _by_layer(layer, count)
    with_choice = np.unique(layer[middle > 0]).tolist()
    up = (with_choice[::-1], upper, lower, _by_layer(layer[upper], count))
    down = (with_choice, lower, upper, _by_layer(layer[lower], count))
    best, least = place, np.inf
    for _ in range(max(1, min(_MOST_SWEEPS, _SWEPT_LAYERS // count, _SWEPT_NODES // len(row)))):
        for layers, near, far, edges_at in (up, down):
            for at in layers:
                nodes, edges = members[at], edges_at[at]
                ends, wanted = np.searchsorted(nodes, near[edges]), place[nodes]
                wanted[ends] = group_mean(ends, place[far[edges]])[ends]
                nodes = nodes[np.lexsort((place[nodes], wanted, row[nodes]))]
                place[nodes] = rank_in_run(row[nodes]) - middle[nodes]
            if (tangle := _tangle(row[upper], place[upper], place[lower])) < least:
                best, least = place.copy(), tangle
    return best


def _tangle(row: Ints, top: Floats, bottom: Floats) -> int:
    """How far the edges' order at the top is from that at the bottom: one to two times the number of crossings."""
    at_top, at_bottom = np.lexsort((bottom, top, row)), np.lexsort((top, bottom, row))
    return int(np.abs(np.argsort(at_top) - np.argsort(at_bottom)).sum())


def _aligned(upper: Ints, lower: Ints, order: Ints, row: Ints, width: Floats) -> Floats:
    """Each node's x: near the mean of its neighbours', as far as its row's order and widths allow."""
    offset = np.cumsum(width) - width / 2
    offset -= group_mean(row, offset)[row]
    slot = np.argsort(order)
    near, far = slot[np.concatenate([upper, lower])], slot[np.concatenate([lower, upper])]
    x: Floats = offset
    for _ in range(_ALIGNMENTS):
        x = spread_rows(0.3 * x + 0.7 * group_mean(near, x[far], len(x)), offset, row)
    return x[slot]
