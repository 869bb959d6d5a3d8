"""The part of a graph that a layout or a walk works on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from khive_desktop.model.graph import Graph, Indices, Mask


@dataclass(frozen=True)
class Links:
    """Pairs of node rows. A note on an edge is linked to both of the edge's ends."""

    source: Indices
    target: Indices

    @classmethod
    def of(cls, graph: Graph, edges: Mask) -> Links:
        if not len(graph.tie_edge) and edges.all():
            return cls(graph.source, graph.target)
        tied = edges[graph.tie_edge]
        note = graph.tie_note[tied]
        edge = graph.tie_edge[tied]
        return cls(
            np.concatenate([graph.source[edges], note, note]),
            np.concatenate([graph.target[edges], graph.source[edge], graph.target[edge]]),
        )

    def among(self, nodes: Mask) -> Links:
        if nodes.all():
            return self
        inside = np.flatnonzero(nodes.take(self.source))
        inside = inside[nodes.take(self.target[inside])]
        return Links(self.source[inside], self.target[inside])

    def renumbered(self, nodes: Mask) -> Links:
        """The links among `nodes`, with those counted from 0."""
        if nodes.all():
            return self
        inside = self.among(nodes)
        number = np.cumsum(nodes, dtype=np.int32) - 1
        return Links(number.take(inside.source), number.take(inside.target))
