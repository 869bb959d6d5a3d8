"""How important each node is, and where it belongs."""

from collections.abc import Callable, Collection

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Matrix, check_edges, components, directed
from khive_desktop.analysis.clustering import clustering
from khive_desktop.analysis.communities import communities_of
from khive_desktop.analysis.compiled import compiled
from khive_desktop.analysis.network import Network
from khive_desktop.analysis.shortest_paths import path_measures
from khive_desktop.model.graph import Indices
from khive_desktop.model.measures import MEASURES, PATH_MEASURES

_DAMPING = 0.85
_TOLERANCE = 1e-10
_WORTH_COMPILING = 1000


def degree(n: int, source: Indices, target: Indices) -> Indices:
    """The number of edges at each node, in either direction."""
    check_edges(n, source, target)
    return (np.bincount(source, minlength=n) + np.bincount(target, minlength=n)).astype(np.int32)


def pagerank(n: int, source: Indices, target: Indices) -> Floats:
    """PageRank along the edges' direction, summing to 1. Parallel edges count once."""
    return _rank_along(directed(n, source, target)) if n else np.empty(0)


def measure(
    network: Network, names: Collection[str], on_frame: Callable[[tuple[str, float]], object] = lambda _frame: None
) -> dict[str, Floats]:
    """These `MEASURES`, and any that come free with them. `on_frame` hears each stage, and how far it is.

    Components and communities pay no heed to direction, and are numbered by size from 1. In-degree and out-degree
    always do.
    """
    if not len(network):
        return {name: np.empty(0) for name in names}
    is_directed = network.is_directed
    links = network.matrix(is_directed=is_directed)

    def community() -> Floats:
        return communities_of(network.matrix(is_directed=False) if is_directed else links, seed=0) + 1.0

    makers: dict[str, Callable[[], Floats]] = {
        "degree": lambda: _sums(links, 1) + is_directed * _sums(links, 0),
        "in_degree": lambda: _sums(network.matrix(is_directed=True), 0),
        "out_degree": lambda: _sums(network.matrix(is_directed=True), 1),
        "pagerank": lambda: _rank_along(links) if is_directed else _rank_both_ways(links),
        "clustering": lambda: clustering(links),
        "component": lambda: components(links) + 1.0,
        "community": community,
    }
    found = {}
    for name, make in makers.items():
        if name in names:
            on_frame((MEASURES[name], 0.0))
            found[name] = make()
    if any(name in names for name in PATH_MEASURES):
        on_frame(("Shortest paths", 0.0))
        walked = path_measures(links, lambda fraction: on_frame(("Shortest paths", fraction)))
        found |= zip(PATH_MEASURES, walked, strict=True)
    return found


def _sums(links: Matrix, axis: int) -> Floats:
    return np.asarray(links.sum(axis=axis), np.float64)


def _rank_along(links: Matrix) -> Floats:
    rank = np.zeros(links.shape[0])
    spread = compiled(_spread_rank) if links.nnz > _WORTH_COMPILING else _spread_rank
    spread(links.indptr, links.indices, links.data, rank)
    return np.asarray(rank / rank.sum())


def _spread_rank(starts: Ints, neighbours: Ints, weights: Floats, rank: Floats) -> None:
    """Each node is given 1, and passes on a share of all that it gets, until next to nothing is on its way.

    Only nodes that hold something are visited, so the parts of a graph that have no cycle are soon done with.
    """
    count = len(rank)
    held = np.ones(count)
    waiting, following = np.arange(count), np.empty(count + 1, np.int64)
    size = count
    while size:
        later = 0
        for node in waiting[:size]:
            amount, held[node] = held[node], 0
            rank[node] += amount
            leaving = 0.0
            for entry in range(starts[node], starts[node + 1]):
                leaving += weights[entry]
            for entry in range(starts[node], starts[node + 1]):
                other = neighbours[entry]
                before = held[other]
                held[other] += _DAMPING * amount * weights[entry] / leaving
                following[later] = other
                later += before < _TOLERANCE <= held[other]
        waiting[:later], size = following[:later], later


def _rank_both_ways(links: Matrix) -> Floats:
    """Without direction the eigenvalues are real, so momentum brings the power method there in a third of the steps."""
    strength = _sums(links, 1)
    momentum = 2 / (1 + (1 - _DAMPING**2) ** 0.5)
    passed_on = momentum * _DAMPING / np.where(strength > 0, strength, 1)
    earlier = rank = np.ones(len(strength))
    while True:
        earlier, rank = rank, links @ (rank * passed_on) + (momentum - (momentum - 1) * earlier)
        if np.abs(rank - earlier).sum() < _TOLERANCE * len(rank):
            return np.asarray(rank / rank.sum())
