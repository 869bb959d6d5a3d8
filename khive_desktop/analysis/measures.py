"""How important each node is."""

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.arrays import check_edges, directed
from khive_desktop.model.graph import Indices

_DAMPING = 0.85
_TOLERANCE = 1e-6


def degree(n: int, source: Indices, target: Indices) -> Indices:
    """The number of edges at each node, in either direction."""
    check_edges(n, source, target)
    return (np.bincount(source, minlength=n) + np.bincount(target, minlength=n)).astype(np.int32)


def pagerank(n: int, source: Indices, target: Indices) -> NDArray[np.float64]:
    """PageRank along the edges' direction, summing to 1. Parallel edges count once."""
    links = directed(n, source, target)
    if n == 0:
        return np.empty(0)
    passed_on = _DAMPING / np.maximum(np.diff(links.indptr), 1)
    incoming = links.T.tocsr()
    rank = np.full(n, 1 / n)
    while True:
        previous, rank = rank, incoming @ (rank * passed_on)
        rank += (1 - rank.sum()) / n
        if np.abs(rank - previous).sum() < _TOLERANCE:
            return np.asarray(rank)
