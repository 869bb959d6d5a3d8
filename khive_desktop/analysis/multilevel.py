"""One large component: contract it level by level, lay out the smallest graph, and unfold it again."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import (
    Checkpoint,
    Floats,
    Ints,
    Matrix,
    Points,
    Positions,
    as_points,
    as_positions,
    directed,
    group_mean,
    rank_in_run,
    rows_of,
    sunflower,
)
from khive_desktop.analysis.simulation import Level
from khive_desktop.analysis.spacing import nearest_others, separate

# The drawing's root-mean-square radius, over the root of its node count.
_RADIUS = 1.6
_GAP = 0.8
_COARSEST = 100
_LANDMARKS = 12
# Steps on the whole graph. Coarser levels, being cheaper, get more.
_FEWEST_STEPS = 32
_MOST_STEPS = 150


def unfold(
    links: Matrix, community: Ints, random: np.random.Generator, checkpoint: Checkpoint
) -> Iterator[Callable[[], Points]]:
    """Yield, step by step, functions that draw the component as it stands. The last draws the result."""
    n = len(community)
    hops = _hops_from_landmarks(links, random, checkpoint)
    # A long chain needs more room than its node count suggests.
    radius = max(_RADIUS * n**0.5, float(hops.mean()))
    community_count = len(np.unique(community))
    levels, parents = [Level.of(links, community, hops.mean(0))], []
    while len(levels[-1].charge) > _COARSEST:
        checkpoint()
        parents.append(_clusters(levels[-1], random))
        levels.append(levels[-1].coarser(parents[-1]))
    xy = _first_guess(hops, _ancestors(parents, n), random)
    while levels:
        steps = int(min(_FEWEST_STEPS * (n / len(xy)) ** 0.5, _MOST_STEPS))
        # Until communities have come apart, the picture says little about the result.
        worth_showing = len(xy) > min(3 * community_count, n - 1)
        for _ in levels.pop().relax(xy, steps):
            checkpoint()
            if worth_showing:
                yield partial(_picture, xy, parents, n, radius)
        if parents:
            xy = _split(xy, parents.pop(), random)
    result = separate(_picture(xy, [], n, radius), _GAP, checkpoint)
    yield lambda: result


def placeholder(rank: Ints) -> Points:
    """Stands in for a component that waits its turn: a disc as large as its drawing will be."""
    return sunflower(rank) * (_RADIUS / 0.42)


def _hops_from_landmarks(links: Matrix, random: np.random.Generator, checkpoint: Checkpoint) -> Floats:
    hops = np.empty((_LANDMARKS, links.shape[0]), np.float32)
    for row in hops:
        checkpoint()
        landmark = int(random.integers(len(row)))
        _, above = csgraph.breadth_first_order(links, landmark)
        row[:], row[landmark], above[landmark] = 1, 0, landmark
        # Depths in the search tree by pointer doubling, which is faster than scipy's Dijkstra.
        while (further := row[above]).any():
            np.add(row, further, out=row)
            above = above[above]
    return hops


def _clusters(level: Level, random: np.random.Generator) -> Ints:
    """Join each node to the neighbour that pulls hardest for its charge. Communities join only once each is whole."""
    springs, n = level.springs, len(level.charge)
    rows = rows_of(springs)
    appeal = springs.data / (level.charge * random.uniform(1, 1.2, n))[springs.indices]
    at_home = level.community[rows] == level.community[springs.indices]
    if at_home.any():
        appeal *= at_home
    best = np.flatnonzero((appeal == np.maximum.reduceat(appeal, springs.indptr[:-1])[rows]) & (appeal > 0))
    return csgraph.connected_components(directed(n, rows[best], springs.indices[best]), directed=False)[1]


def _ancestors(parents: list[Ints], n: int) -> Ints:
    node: Ints = np.arange(n)
    for parent in parents:
        node = parent[node]
    return node


def _first_guess(hops: Floats, cluster: Ints, random: np.random.Generator) -> Positions:
    """Classical scaling of the clusters' distances to the landmarks: a start with no twist in it."""
    squared = np.array([group_mean(cluster, row) for row in hops]) ** 2
    squared -= squared.mean(0)
    axes, spread, _ = np.linalg.svd(squared.T - squared.mean(1), full_matrices=False)
    xy = random.normal(0, 0.05, (len(axes), 2))
    xy[:, : len(spread)] += axes[:, :2] * np.sqrt(spread[:2] / (spread[0] + 1e-9) * len(axes))
    return np.asarray(xy * len(cluster) ** 0.5 / 2, np.float32)


def _split(xy: Positions, parent: Ints, random: np.random.Generator) -> Positions:
    """Scatter each cluster's members over the room that it has."""
    points = as_points(xy)
    room = np.minimum(nearest_others(points, np.arange(len(xy)), 1)[0][:, 0], len(parent) ** 0.5)
    in_disc = np.sqrt(random.random(len(parent))) * np.exp(2j * np.pi * random.random(len(parent)))
    return as_positions(points[parent] + (0.5 * room[parent] + 0.1) * in_disc)


def _picture(xy: Positions, parents: list[Ints], n: int, radius: float) -> Points:
    """All nodes at the final scale, with a cluster drawn as a disc of its members."""
    cluster = _ancestors(parents, n)
    points = as_points(xy)[cluster]
    points -= points.mean()
    points *= radius / (np.sqrt(np.mean(np.abs(points) ** 2)) + 1e-9)
    if parents:
        order = np.argsort(cluster, kind="stable")
        points[order] += 1.5 * sunflower(rank_in_run(cluster[order]))
    return points
