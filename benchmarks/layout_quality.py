"""Two measures of a drawing of a connected graph. Neither depends on its scale."""

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import cKDTree

from khive_desktop.analysis.arrays import Floats, Matrix

_STRESS_SOURCES = 40
_SAMPLED_NODES = 2000


def stress(links: Matrix, xy: Floats) -> float:
    """The mean squared relative error of drawn distances against hops, at the best scale. Lower is better."""
    sources = np.random.default_rng(0).permutation(len(xy))[:_STRESS_SOURCES]
    hops = csgraph.dijkstra(links, indices=sources, unweighted=True)
    drawn = np.linalg.norm(xy[sources, None].astype(np.float64) - xy, axis=2)
    ratio = drawn[hops > 0] / hops[hops > 0]
    return float(1 - ratio.mean() ** 2 / np.mean(ratio**2))


def neighbourhood_preservation(links: Matrix, xy: Floats) -> float:
    """The mean Jaccard overlap of the nodes within two hops and as many nearest in the drawing. Higher is better."""
    nodes = np.random.default_rng(0).permutation(len(xy))[:_SAMPLED_NODES]
    reach, tree, overlaps = (links[nodes] @ links + links[nodes]).tocsr(), cKDTree(xy), []
    for row, node in enumerate(nodes):
        near = set(reach.indices[reach.indptr[row] : reach.indptr[row + 1]].tolist()) - {node}
        drawn = set(np.ravel(tree.query(xy[node], len(near) + 1)[1]).tolist()) - {node}
        overlaps.append(len(near & drawn) / len(near | drawn))
    return float(np.mean(overlaps))
