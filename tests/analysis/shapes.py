"""Graphs as (n, source, target), and plain measures of their drawings."""

from itertools import combinations

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def graph(n, edges):
    source, target = np.array(list(edges), np.int32).reshape(-1, 2).T
    return n, source.copy(), target.copy()


def star(leaves):
    return graph(leaves + 1, ((0, leaf) for leaf in range(1, leaves + 1)))


def chain(n):
    return graph(n, ((node, node + 1) for node in range(n - 1)))


def tree(n):
    random = np.random.default_rng(n)
    return graph(n, ((random.integers(node), node) for node in range(1, n)))


def grid(columns, rows):
    n = columns * rows
    across = [(node, node + 1) for node in range(n) if (node + 1) % columns]
    return graph(n, across + [(node, node + columns) for node in range(n - columns)])


def planted(groups, size):
    """Node `i` is in group `i // size`. It has about eight edges inside that, and one to anywhere."""
    random, n = np.random.default_rng(0), groups * size
    inner = np.repeat(np.arange(n), 4)
    source = np.concatenate([inner, np.arange(0, n, 2)])
    target = np.concatenate([inner // size * size + random.integers(size, size=4 * n), random.integers(n, size=n // 2)])
    return graph(n, zip(source, target, strict=True))


def together(*graphs):
    starts = np.cumsum([0] + [n for n, _, _ in graphs])
    ends = [np.stack([source, target], 1) + start for (_, source, target), start in zip(graphs, starts, strict=False)]
    return graph(int(starts[-1]), np.concatenate(ends))


@st.composite
def any_graph(draw, least=0):
    """With loops, parallel and opposite edges, and lone nodes."""
    n = draw(st.integers(least, 30))
    node = st.integers(0, max(n - 1, 0))
    return graph(n, draw(st.lists(st.tuples(node, node), max_size=60 if n else 0)))


def closest(xy):
    return cKDTree(xy).query(xy, 2)[0][:, 1].min(initial=np.inf)


def lengths(xy, source, target):
    return np.linalg.norm(xy[source] - xy[target], axis=1)


def crossings(xy, source, target):
    def side(a, b, c):
        (x1, y1), (x2, y2) = xy[b] - xy[a], xy[c] - xy[a]
        return x1 * y2 - x2 * y1

    return sum(
        len({a, b, c, d}) == 4 and side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for (a, b), (c, d) in combinations(zip(source, target, strict=True), 2)
    )


def assert_drawing(xy, n, gap):
    assert (xy.shape, xy.dtype) == ((n, 2), np.float32)
    assert np.isfinite(xy).all()
    assert closest(xy) >= gap
