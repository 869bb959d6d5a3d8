"""Communities by the Leiden method: move nodes, refine the groups, contract, and repeat."""

import numpy as np
from scipy.sparse import csr_array

from khive_desktop.analysis.arrays import (
    Checkpoint,
    Floats,
    Ints,
    Matrix,
    components,
    contracted,
    numbered_by_size,
    rows_of,
    undirected,
)
from khive_desktop.analysis.compiled import compiled
from khive_desktop.model.graph import Indices

# Below this many matrix entries the interpreter is done before numba would have loaded.
_WORTH_COMPILING = 20_000
_RUNS = 4096


def communities(n: int, source: Indices, target: Indices, *, seed: int = 0) -> Indices:
    """Each node's community, numbered by size with the largest 0. Every community is connected."""
    return communities_of(undirected(n, source, target), seed)


def communities_of(links: Matrix, seed: int, checkpoint: Checkpoint = lambda: None) -> Indices:
    if not links.nnz:
        return np.arange(links.shape[0], dtype=np.int32)
    random = np.random.default_rng(seed)
    move = compiled(_move_nodes) if links.nnz > _WORTH_COMPILING else _move_nodes
    graph, volume = links, links.sum(axis=1).astype(np.float64)
    total = float(volume.sum())
    merged_into = np.arange(len(volume), dtype=np.int32)
    group = merged_into.copy()
    while True:
        checkpoint()
        order = _shuffled(len(volume), random)
        volumes = np.bincount(group, volume, len(volume)).astype(np.float64)
        move(graph.indptr, graph.indices, graph.data, volume, order.copy(), group, volumes, total, False)
        checkpoint()
        inner, part = _inside(graph, group), np.arange(len(volume), dtype=np.int32)
        move(inner.indptr, inner.indices, inner.data, volume, order, part, volume.copy(), total, True)
        part = _without_gaps(part)
        if part.max() + 1 == len(volume):
            return components(_inside(links, group[merged_into]))
        group_of_part = np.empty(part.max() + 1, np.int32)
        group_of_part[part] = numbered_by_size(group)
        graph, volume = contracted(graph, part), np.bincount(part, volume).astype(np.float64)
        group, merged_into = group_of_part, part[merged_into]


def _shuffled(n: int, random: np.random.Generator) -> Indices:
    """0 to n - 1 in shuffled runs, so that a large graph is still read mostly in memory order."""
    run = n // _RUNS + 1
    order = (random.permutation(n // run + 1)[:, None] * run + np.arange(run)).ravel()
    return np.asarray(order[order < n], np.int32)


def _without_gaps(labels: Ints) -> Indices:
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def _inside(graph: Matrix, group: Ints) -> Matrix:
    """Only the edges with both ends in one group."""
    inner = csr_array(graph, copy=True)
    inner.data *= group[rows_of(graph)] == group[graph.indices]
    inner.eliminate_zeros()
    return inner


def _move_nodes(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    volume: Floats,
    queue: Ints,
    group: Ints,
    group_volume: Floats,
    total: float,
    refining: bool,
) -> None:
    """Move each node to the neighbouring group that gains most modularity, until none gains.

    When refining, only a node that is still alone may move, so the groups that form are connected.
    """
    n = len(queue)
    tie = np.zeros(n)
    touched = np.zeros(n, np.int32)
    queued = np.ones(n, np.bool_)
    head, waiting = 0, n
    while waiting:
        node = queue[head]
        head, waiting = (head + 1) % n, waiting - 1
        queued[node] = False
        own = group[node]
        if refining and group_volume[own] > volume[node]:
            continue
        count = 0
        for entry in range(starts[node], starts[node + 1]):
            other = group[neighbours[entry]]
            if tie[other] == 0:
                touched[count] = other
                count += 1
            tie[other] += weights[entry]
        group_volume[own] -= volume[node]
        share = volume[node] / total
        best, best_gain = own, tie[own] - share * group_volume[own] + 1e-9
        for index in range(count):
            other = touched[index]
            gain = tie[other] - share * group_volume[other]
            if gain > best_gain:
                best, best_gain = other, gain
            tie[other] = 0
        group[node] = best
        group_volume[best] += volume[node]
        if best != own and not refining:
            for entry in range(starts[node], starts[node + 1]):
                neighbour = neighbours[entry]
                if not queued[neighbour] and group[neighbour] != best:
                    queued[neighbour] = True
                    queue[(head + waiting) % n] = neighbour
                    waiting += 1
