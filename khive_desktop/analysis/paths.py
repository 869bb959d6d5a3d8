"""Walks that ignore the edges' direction."""

import numpy as np
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import Ints, check_edges, check_nodes, undirected
from khive_desktop.model.graph import Indices, Mask


def within_hops(n: int, source: Indices, target: Indices, roots: Ints | list[int], hops: int) -> Mask:
    """The roots, and every node at most `hops` edges from one."""
    check_edges(n, source, target)
    check_nodes(n, roots, "roots")
    reached = np.zeros(n, bool)
    reached[np.asarray(roots, np.intp)] = True
    for _ in range(hops):
        leaving = reached[source] != reached[target]
        if not leaving.any():
            break
        reached[source[leaving]] = reached[target[leaving]] = True
    return reached


def shortest_path(n: int, source: Indices, target: Indices, start: int, end: int) -> list[int] | None:
    """The edges of a shortest path, in order from `start`, or None if there is no path."""
    check_nodes(n, [start], "start")
    check_nodes(n, [end], "end")
    _, towards_end = csgraph.breadth_first_order(undirected(n, source, target), end)
    if start != end and towards_end[start] < 0:
        return None
    path = [start]
    while path[-1] != end:
        path.append(towards_end[path[-1]])
    step = np.full(n, -2)
    step[path] = np.arange(len(path))
    on_path = np.flatnonzero(np.abs(step[source] - step[target]) == 1)
    _, first = np.unique(np.minimum(step[source[on_path]], step[target[on_path]]), return_index=True)
    return [int(edge) for edge in on_path[first]]
