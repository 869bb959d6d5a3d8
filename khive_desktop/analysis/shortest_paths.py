"""Betweenness and closeness, from one walk of the shortest paths that leave each node (Brandes 2001)."""

import heapq
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Matrix, components, rank_in_run
from khive_desktop.analysis.compiled import compiled
from khive_desktop.model.measures import EXACT_UP_TO, SAMPLED_SOURCES

# In edges walked. Below the first, the interpreter is done before numba would have loaded.
_WORTH_COMPILING = 150_000
_WORK_OF_A_BATCH = 20_000_000
_MOST_BATCHES = 100
_UNSEEN = 2**31 - 1
# Weights are stored in single precision, so two paths that should be equally long can differ by this share.
_SAME_LENGTH = 2e-7


def path_measures(links: Matrix, progress: Callable[[float], object]) -> tuple[Floats, Floats]:
    """Betweenness and closeness, normalised as networkx does. An edge is as long as 1 over its weight."""
    count = links.shape[0]
    if not links.nnz:
        return np.zeros(count), np.zeros(count)
    # With the hubs first, most steps of a walk stay in the processor's cache.
    order = np.argsort(-np.diff(links.indptr), kind="stable")
    totals = np.empty((3, count))
    totals[:, order] = _walk_all(links[order][:, order], progress)
    through, distance, reached_by = totals
    closeness = np.divide(reached_by, distance, out=np.zeros(count), where=distance > 0)
    return through / max((count - 1) * (count - 2), 1), closeness * np.minimum(reached_by / (count - 1), 1)


def _sources(links: Matrix) -> tuple[Ints, Floats]:
    """The nodes to walk from, and for how many nodes each stands."""
    count = links.shape[0]
    if count <= EXACT_UP_TO:
        return np.arange(count), np.ones(count)
    component = components(links)
    shuffled = np.random.default_rng(0).permutation(count)
    shuffled = shuffled[np.argsort(component[shuffled], kind="stable")]
    sources = shuffled[rank_in_run(component[shuffled]) < SAMPLED_SOURCES]
    return sources, np.maximum(np.bincount(component)[component[sources]] / SAMPLED_SOURCES, 1)


def _walk_all(links: Matrix, progress: Callable[[float], object]) -> Floats:
    sources, shares = _sources(links)
    work = len(sources) * links.nnz
    kernel = _walk_by_hops if (links.data == 1).all() else _walk_by_length
    walk = compiled(kernel) if work > _WORTH_COMPILING else kernel
    # Unsigned, or numba would check every index for being negative.
    graph = links.indptr.astype(np.uint32), links.indices.astype(np.uint32), 1 / links.data
    batches = min(work // _WORK_OF_A_BATCH + 1, _MOST_BATCHES)

    def walk_batch(batch: int) -> Floats:
        found = np.zeros((links.shape[0], 3))
        walk(*graph, sources[batch::batches].copy(), shares[batch::batches].copy(), found)
        return found

    totals = np.zeros((links.shape[0], 3))
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, found in enumerate(pool.map(walk_batch, range(batches)), 1):
            totals += found
            progress(done / batches)
    finally:
        pool.shutdown(cancel_futures=True)
    return totals.T


def _walk_by_hops(
    starts: Ints, neighbours: Ints, _lengths: Floats, sources: Ints, shares: Floats, found: Floats
) -> None:
    """Adds to each node's row of `found`: the paths through it, its distance from the sources, and their number.

    `onward` lists the edges that lead one step farther, in the order of `queue`. The inner loops write first and count
    afterwards, since a branch there would be mispredicted half the time.
    """
    count = len(starts) - 1
    depth = np.full(count, _UNSEEN, np.int32)
    paths = np.zeros(count)
    credit = np.zeros(count)
    queue = np.empty(count + 1, np.uint32)
    onward = np.empty(len(neighbours) + 1, np.uint32)
    bounds = np.zeros(count + 1, np.uint32)
    for turn in range(len(sources)):
        source = sources[turn]
        queue[0], depth[source], paths[source] = source, 0, 1
        done, size, listed = 0, np.uint64(1), np.uint64(0)
        while done < size:
            node = queue[done]
            farther = depth[node] + 1
            first = listed
            for entry in range(starts[node], starts[node + 1]):
                other = neighbours[entry]
                onward[listed] = other
                listed += np.uint64(depth[other] >= farther)
            arriving = paths[node]
            for step in range(first, listed):
                other = onward[step]
                queue[size] = other
                size += np.uint64(depth[other] != farther)
                depth[other] = farther
                paths[other] += arriving
            done += 1
            bounds[done] = listed
        share = shares[turn]
        for place in range(done - 1, 0, -1):
            node = queue[place]
            beyond = 0.0
            for step in range(bounds[place], bounds[place + 1]):
                beyond += credit[onward[step]]
            credit[node] = 1 / paths[node] + beyond
            found[node, 0] += share * beyond * paths[node]
            found[node, 1] += share * depth[node]
            found[node, 2] += share
            depth[node], paths[node] = _UNSEEN, 0
        depth[source], paths[source] = _UNSEEN, 0


def _walk_by_length(
    starts: Ints, neighbours: Ints, lengths: Floats, sources: Ints, shares: Floats, found: Floats
) -> None:
    """Likewise, in Dijkstra's order. A distance below 0 stands for a node that is not reached."""
    count = len(starts) - 1
    distance = np.full(count, -1.0)
    paths = np.zeros(count)
    credit = np.zeros(count)
    settled = np.empty(count, np.int64)
    for turn in range(len(sources)):
        source = int(sources[turn])
        distance[source], paths[source] = 0, 1
        waiting = [(0.0, source)]
        size = 0
        while waiting:
            so_far, node = heapq.heappop(waiting)
            if so_far > distance[node]:
                continue
            settled[size] = node
            size += 1
            for entry in range(starts[node], starts[node + 1]):
                other, length = np.int64(neighbours[entry]), so_far + lengths[entry]
                if distance[other] < 0 or length < distance[other] * (1 - _SAME_LENGTH):
                    distance[other], paths[other] = length, paths[node]
                    heapq.heappush(waiting, (length, other))  # type: ignore[misc]
                elif so_far < distance[other] and length <= distance[other] * (1 + _SAME_LENGTH):
                    paths[other] += paths[node]
        share = shares[turn]
        for node in settled[size - 1 : 0 : -1]:
            beyond = 0.0
            for entry in range(starts[node], starts[node + 1]):
                ahead = distance[neighbours[entry]]
                if distance[node] < ahead and distance[node] + lengths[entry] <= ahead * (1 + _SAME_LENGTH):
                    beyond += credit[neighbours[entry]]
            credit[node] = 1 / paths[node] + beyond
            found[node, 0] += share * beyond * paths[node]
            found[node, 1] += share * distance[node]
            found[node, 2] += share
        distance[settled[:size]] = -1
