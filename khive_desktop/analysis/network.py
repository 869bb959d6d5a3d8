"""The simple graph that measures are taken of."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from khive_desktop.analysis.arrays import Floats, Matrix, directed, undirected
from khive_desktop.model.graph import Graph, Indices, Mask, Seqs


@dataclass(frozen=True)
class Network:
    """`source` and `target` are places in `seq`. A `weight` is the strength of a tie."""

    seq: Seqs
    source: Indices
    target: Indices
    weight: Floats | None = None
    is_directed: bool = False

    @classmethod
    def of(
        cls, graph: Graph, nodes: Mask, edges: Mask, weight: Floats | None = None, *, is_directed: bool = False
    ) -> Network:
        """The entities among `nodes`, and those of `edges` that join two of them."""
        nodes = nodes & ~graph.nodes.is_note
        edges = edges & nodes.take(graph.source) & nodes.take(graph.target)
        place = np.cumsum(nodes, dtype=np.int32) - 1
        ends = place.take(graph.source[edges]), place.take(graph.target[edges])
        return cls(graph.nodes.seq[nodes], *ends, None if weight is None else weight[edges], is_directed)

    def __len__(self) -> int:
        return len(self.seq)

    def digest(self) -> bytes:
        """Equal for networks that have the same measures."""
        digest = hashlib.sha256()
        for array in (self.seq, self.source, self.target, self.weight):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.digest()

    def matrix(self, *, is_directed: bool) -> Matrix:
        """Without loops and weightless edges. Of parallel edges, the heaviest stands for all."""
        count, source, target, weight = len(self), self.source, self.target, self.weight
        if weight is None:
            return (directed if is_directed else undirected)(count, source, target)
        if not is_directed:
            source, target, weight = np.append(source, target), np.append(target, source), np.tile(weight, 2)
        kept = np.flatnonzero((source != target) & (weight > 0))
        kept = kept[np.argsort(-weight[kept], kind="stable")]
        kept = kept[np.unique(source[kept].astype(np.int64) * count + target[kept], return_index=True)[1]]
        return csr_array((weight[kept].astype(np.float64), (source[kept], target[kept])), shape=(count, count))
