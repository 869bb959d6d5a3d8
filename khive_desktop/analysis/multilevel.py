"""One large component: contract it level by level, lay out the smallest graph, and unfold it again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from khive_desktop.analysis import barnes_hut
from khive_desktop.analysis.arrays import (
    Checkpoint,
    Floats,
    Ints,
    Matrix,
    Points,
    Positions,
    as_points,
    as_positions,
    components,
    contracted,
    directed,
    rank_in_run,
    rows_of,
    sunflower,
)
from khive_desktop.analysis.compiled import compiled
from khive_desktop.analysis.spacing import nearest_others, separate

P = {
    "between": 0.3,
    "q": 1.0,
    "gravity": 0.02,
    "inertia": 0.8,
    "pace": 0.7,
    "power": 0.0,
    "soft": 0.5,
    "steps": 60,
    "radius": 1.0,
    "hub": 0.0,
}
_COARSEST = 12
_GAP = 0.7
_STEPS_A_SORT = 4


@dataclass(frozen=True)
class _Level:
    springs: Matrix
    charge: Floats


def unfold(
    links: Matrix, community: Ints, random: np.random.Generator, checkpoint: Checkpoint
) -> Iterator[Callable[[], Points]]:
    """Yield, after each step, a function that draws the component as it stands. The last draws the result."""
    degree = np.diff(links.indptr)
    springs = links.astype(np.float32)
    springs.data[community[rows_of(links)] != community[links.indices]] = P["between"]
    springs.data /= np.minimum(degree[rows_of(links)], degree[links.indices]) ** P["hub"]
    charge = (degree + 1.0) ** P["q"]
    charge *= np.sqrt(springs.data.sum() / len(charge)) / charge.mean()
    levels, parents = [_Level(springs, charge.astype(np.float32))], []
    while len(levels[-1].charge) > _COARSEST:
        checkpoint()
        parent = _clusters(levels[-1], random)
        parents.append(parent)
        levels.append(
            _Level(contracted(levels[-1].springs, parent), np.bincount(parent, levels[-1].charge).astype(np.float32))
        )
    n = len(degree)
    xy = (random.normal(size=(len(levels[-1].charge), 2)) * n**0.5).astype(np.float32)
    while levels:
        level = levels.pop()
        steps = int(np.clip(P["steps"] * (n / len(xy)) ** 0.5, 0, 300))
        for _ in _relax(level, xy, steps):
            yield partial(_picture, xy, parents, n)
        if parents:
            xy = _split(xy, parents.pop(), random)
    result = separate(_picture(xy, [], n), _GAP, checkpoint)
    yield lambda: result


def _clusters(level: _Level, random: np.random.Generator) -> Ints:
    """Join each node to the neighbour that pulls hardest for its charge."""
    springs, n = level.springs, len(level.charge)
    rows, noise = rows_of(springs), random.uniform(1, 1.2, n)
    appeal = springs.data / (level.charge * noise)[springs.indices]
    best = np.flatnonzero(appeal == np.maximum.reduceat(appeal, springs.indptr[:-1])[rows])
    best = best[rank_in_run(rows[best]) == 0]
    return components(directed(n, rows[best], springs.indices[best]))


def _split(xy: Positions, parent: Ints, random: np.random.Generator) -> Positions:

    points = as_points(xy)
    room = np.minimum(nearest_others(points, np.arange(len(xy)), 1)[0][:, 0], len(parent))
    return as_positions(
        points[parent]
        + 0.5 * room[parent] * np.sqrt(random.random(len(parent))) * np.exp(2j * np.pi * random.random(len(parent)))
    )


def _picture(xy: Positions, parents: list[Ints], n: int) -> Points:
    points = as_points(xy)
    node = np.arange(n)
    for parent in parents:
        node = parent[node]
    points = points[node] - points[node].mean()
    points *= P["radius"] * n**0.5 / (np.sqrt(np.mean(np.abs(points) ** 2)) + 1e-9)
    if parents:
        order = np.argsort(node, kind="stable")
        points[order] += sunflower(rank_in_run(node[order]))
    return points


def _relax(level: _Level, xy: Positions, steps: int) -> Iterator[None]:
    n, springs = len(xy), level.springs
    leaves = 1
    while leaves * barnes_hut.LEAF < n:
        leaves *= 4
    first_leaf = (leaves - 1) // 3
    cells = np.zeros((first_leaf + leaves, 4), np.float32)
    bodies, acting = np.empty((3, n), np.float32), np.zeros((3, n + 32), np.float32)
    push, velocity, keys = np.empty((n, 3), np.float32), np.zeros_like(xy), np.empty(n, np.int32)
    for step in range(steps):
        if step % _STEPS_A_SORT == 0:
            compiled(barnes_hut.hilbert_keys)(xy[:, 0], xy[:, 1], float(xy.min()), float(np.ptp(xy)) + 1, keys)
            order = np.argsort(keys)
            bodies[2] = level.charge[order]
        bodies[:2] = xy.take(order, axis=0).T
        compiled(barnes_hut.summarise)(bodies, cells, first_leaf)
        compiled(barnes_hut.repel)(bodies, cells, first_leaf, order, acting, push)
        cool = min(1.0, 4 * (1 - step / steps))
        compiled(barnes_hut.advance)(
            springs.indptr,
            springs.indices,
            springs.data,
            level.charge,
            push,
            xy,
            velocity,
            P["gravity"],
            P["inertia"] * cool,
            P["pace"],
            P["power"],
            P["soft"],
        )
        yield
