"""The array types of this package, and the forms of a graph that its algorithms share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Indices

Positions = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
# Positions as x + iy, in which distances and turns are one operation.
Points = NDArray[np.complexfloating[Any, Any]]
Matrix: TypeAlias = "csr_array[Any, tuple[int, int]]"
# Called often by long work, which it may stop by raising.
Checkpoint = Callable[[], None]

GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def as_points(xy: Floats) -> Points:
    return np.ascontiguousarray(xy, np.float64).view(np.complex128)[:, 0].copy()


def as_positions(points: Points) -> Positions:
    return points.astype(np.complex64).view(np.float32).reshape(-1, 2)


def check_nodes(n: int, nodes: Ints | list[int], field: str) -> None:
    if len(nodes) and not 0 <= np.min(nodes) <= np.max(nodes) < n:
        raise InvalidInput(f"{field} names a node outside the graph's {n}", field=field)


def check_edges(n: int, source: Ints, target: Ints) -> None:
    if len(source) != len(target):
        raise InvalidInput(f"there are {len(source)} sources but {len(target)} targets", field="target")
    check_nodes(n, source, "source")
    check_nodes(n, target, "target")


def directed(n: int, source: Ints, target: Ints) -> Matrix:
    """A 1 for each ordered pair of distinct nodes that some edge joins."""
    check_edges(n, source, target)
    kept = source != target
    ends = source[kept].astype(np.int32), target[kept].astype(np.int32)
    matrix = csr_array((np.ones(len(ends[0])), ends), shape=(n, n))
    matrix.data[:] = 1
    return matrix


def undirected(n: int, source: Ints, target: Ints) -> Matrix:
    check_edges(n, source, target)
    return directed(n, np.concatenate([source, target]), np.concatenate([target, source]))


def rows_of(matrix: Matrix) -> Indices:
    """The row of each stored entry, to go with `matrix.indices`."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def contracted(matrix: Matrix, group: Ints) -> Matrix:
    """The graph of groups: weights between two groups add up, and those inside one are dropped."""
    rows, columns = group[rows_of(matrix)].astype(np.int32), group[matrix.indices].astype(np.int32)
    between, count = rows != columns, int(group.max()) + 1
    return csr_array((matrix.data[between], (rows[between], columns[between])), shape=(count, count))


def numbered_by_size(labels: Ints) -> Indices:
    """The same groups, numbered from 0 without gaps, largest first."""
    order = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(order).astype(np.int32)[labels]


def components(matrix: Matrix) -> Indices:
    """Each node's connected component, largest first."""
    return numbered_by_size(csgraph.connected_components(matrix, directed=False)[1])


def rank_in_run(keys: NDArray[Any]) -> Ints:
    """For sorted keys, how many equal ones come before each."""
    index = np.arange(len(keys))
    return index - np.maximum.accumulate(np.where(np.diff(keys, prepend=keys[:1]) != 0, index, 0))


def group_mean(group: Ints, values: NDArray[Any], count: int = 0) -> NDArray[Any]:
    """The mean of real or complex values by group; 0 for an empty group."""
    members = np.maximum(np.bincount(group, minlength=count), 1)
    total = np.zeros(len(members), np.result_type(values, np.float64))
    np.add.at(total, group, values.astype(total.dtype, copy=False))
    return np.asarray(total / members)


def sunflower(index: NDArray[Any]) -> Points:
    """Points of an even spiral around the origin, about 1 apart, nearest first."""
    return np.asarray(0.6 * np.sqrt(index + 0.5) * np.exp(1j * GOLDEN_ANGLE * index))
