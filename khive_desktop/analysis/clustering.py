"""How many of a node's neighbours are neighbours of each other."""

import numpy as np
from scipy.sparse import csr_array

from khive_desktop.analysis.arrays import Floats, Ints, Matrix, rows_of
from khive_desktop.analysis.compiled import compiled

_WORTH_COMPILING = 5000


def clustering(links: Matrix) -> Floats:
    """By Fagiolo's (2007) formula, as in networkx. For a symmetric matrix it is the usual coefficient."""
    count = links.shape[0]
    if not links.nnz:
        return np.zeros(count)
    roots = csr_array((np.cbrt(links.data / links.data.max()), links.indices, links.indptr), shape=links.shape)
    both_ways = csr_array(roots + roots.T)
    neighbours = np.diff(both_ways.indptr).astype(np.int64)
    ends = np.diff(links.indptr) + np.bincount(links.indices, minlength=count)
    possible = ends * (ends - 1) - 2 * (ends - neighbours)

    # With each edge pointing to its busier end, no hub's neighbours are ever paired off.
    rank = neighbours * count + np.arange(count)
    both_ways.data *= rank[rows_of(both_ways)] < rank[both_ways.indices]
    both_ways.eliminate_zeros()
    triangles = np.zeros(count)
    add = compiled(_add_triangles) if links.nnz > _WORTH_COMPILING else _add_triangles
    add(both_ways.indptr, both_ways.indices, both_ways.data, triangles)
    return np.asarray(triangles / np.maximum(possible, 1))


def _add_triangles(starts: Ints, neighbours: Ints, weights: Floats, triangles: Floats) -> None:
    """Gives each corner of a triangle the product of its three weights."""
    tie = np.zeros(len(triangles))
    for first in range(len(triangles)):
        for entry in range(starts[first], starts[first + 1]):
            tie[neighbours[entry]] = weights[entry]
        for entry in range(starts[first], starts[first + 1]):
            second = neighbours[entry]
            for onward in range(starts[second], starts[second + 1]):
                third = neighbours[onward]
                if tie[third]:
                    product = weights[entry] * weights[onward] * tie[third]
                    triangles[first] += product
                    triangles[second] += product
                    triangles[third] += product
        for entry in range(starts[first], starts[first + 1]):
            tie[neighbours[entry]] = 0
