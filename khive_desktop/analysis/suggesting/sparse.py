"""Small helpers for sparse matrices whose rows are subjects."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating[Any]]


def counted_rows(rows: Sequence[Any], width: int) -> csr_array:
    """Each row lists columns, and a cell counts how often."""
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate([np.zeros(0, np.int64), *(np.asarray(row, np.int64) for row in rows if len(row))])
    matrix = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix


def scaled(matrix: csr_array, *, rows: Floats | None = None, columns: Floats | None = None) -> csr_array:
    matrix = csr_array(matrix, copy=True)
    if rows is not None:
        matrix.data *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        matrix.data *= columns[matrix.indices]
    matrix.eliminate_zeros()
    return matrix


def unit_rows(matrix: csr_array) -> csr_array:
    return scaled(matrix, rows=1 / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), 1e-12)))


def largest(matrix: csr_array, count: int) -> csr_array:
    """With only so many cells left in each row."""
    matrix = csr_array(matrix, copy=True)
    for start, end in pairwise(matrix.indptr.tolist()):
        if end - start > count:
            row = matrix.data[start:end]
            row[np.argpartition(row, -count)[:-count]] = 0
    matrix.eliminate_zeros()
    return matrix


def cells(matrix: csr_array, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> Floats:
    return np.asarray(matrix[rows, columns], np.float32) if len(rows) else np.zeros(0, np.float32)


def ranks_within(groups: NDArray[np.int64], values: Floats) -> NDArray[np.int64]:
    """0 for the largest value of each group."""
    order = np.lexsort((-values, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks
