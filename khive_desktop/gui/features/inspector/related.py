"""The rows that list what a record is joined to, read from the graph's arrays."""

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.sections import Related
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.graph import Coded, Graph, Mask
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import Substrate, substrate_of

Rows = NDArray[np.intp]


def node_row(graph: Graph, node: int, aside: str = "") -> Related:
    seq = int(graph.nodes.seq[node])
    text = graph.nodes.label[node].strip()
    return Related(seq, first_line(text), marks.row_mark(graph, node), aside, text.partition("\n")[2])


def edge_row(graph: Graph, edge: int) -> Related:
    source, target = (first_line(graph.nodes.label[end[edge]]) for end in (graph.source, graph.target))
    mark = marks.relation_mark(graph.edges.own_relation.at(edge), graph.vocabulary)
    return Related(int(graph.edges.seq[edge]), graph.edges.label.at(edge), mark, "", f"{source} → {target}")


def record_row(graph: Graph, seq: int) -> Related:
    if substrate_of(seq) == Substrate.EDGE:
        return edge_row(graph, int(graph.edges.locate([seq])[0]))
    node = int(graph.nodes.locate([seq])[0])
    return node_row(graph, node, graph.nodes.word.at(node))._replace(detail="")


def _are(column: Coded[str], word: str) -> Mask:
    return np.array([value == word for value in column.values], bool)[column.codes]


class Surroundings:
    """Of one node or edge: the `edges` that touch it, the `notes` on it, and the `tied` edges that it annotates.

    `works` counts the documents that name it as their author.
    """

    def __init__(self, graph: Graph, seq: int) -> None:
        self._graph = graph
        self._node = int(graph.nodes.locate([seq])[0])
        touching = graph.edges_touching(self._node)
        relation = graph.edges.relation[touching]
        annotates = _are(relation, "annotates")
        is_incoming = graph.target[touching] == self._node
        on_edge = graph.tie_note[graph.tie_edge == graph.edges.locate([seq])[0]]
        self.notes: Rows = np.concatenate([graph.source[touching[annotates & is_incoming]], on_edge])
        order = np.lexsort((graph.edges.label.codes[touching], is_incoming))
        self.edges: Rows = touching[order][~(annotates & is_incoming)[order]]
        self.tied: Rows = graph.tie_edge[graph.tie_note == self._node].astype(np.intp)
        introduced = graph.source[touching[is_incoming & _are(relation, "introduced_by")]]
        self.works = int(_are(graph.nodes.kind[introduced], "document").sum())

    @property
    def link_count(self) -> int:
        return len(self.edges) + len(self.tied)

    def link_row(self, place: int) -> Related:
        graph = self._graph
        if place < len(self.tied):
            return edge_row(graph, int(self.tied[place]))
        edge = int(self.edges[place - len(self.tied)])
        is_outgoing = graph.source[edge] == self._node
        words = graph.edges.label.at(edge)
        if graph.source[edge] == graph.target[edge]:
            return edge_row(graph, edge)._replace(text="itself", aside=f"→ {words}", detail="")
        own = graph.vocabulary.relation(graph.edges.own_relation.at(edge))
        relation = own or RELATIONS.get(graph.edges.relation.at(edge))
        arrow = "→" if is_outgoing else "←"
        if relation and relation.symmetric:
            arrow = "↔"
        elif own and own.inverse and not is_outgoing:
            words = own.inverse + words.removeprefix(own.name)
        other = int((graph.target if is_outgoing else graph.source)[edge])
        return node_row(graph, other, f"{arrow} {words}")._replace(detail="")

    def note_row(self, place: int) -> Related:
        return node_row(self._graph, int(self.notes[place]))
