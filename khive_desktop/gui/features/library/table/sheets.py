"""The table's three sheets: their columns, and the order and choice of their rows. It knows no Qt."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.filters import rows_where
from khive_desktop.gui.state.words import first_line, list_text, when
from khive_desktop.model.graph import Coded, Edges, Graph, Mask, Nodes, Seqs
from khive_desktop.model.records import Entity, GraphRecord, Note, relation_words, shortened
from khive_desktop.model.text import folded
from khive_desktop.store import browsing
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table

V = TypeVar("V", bound=Hashable)
Rows = NDArray[np.intp]


class Column(NamedTuple):
    """A cell comes from the graph's arrays, by row, or else from its stored record, once that page has been read.

    `ranks` gives a number for each row of the arrays, to sort by.
    """

    title: str
    width: int
    ranks: Callable[[Reader], NDArray[Any]]
    of_row: Callable[[int], str] | None = None
    of_record: Callable[[GraphRecord], str] | None = None
    is_number: bool = False


def _coded_ranks(column: Coded[V], words: Callable[[V], str]) -> NDArray[np.intp]:
    texts = [folded(words(value)) for value in column.values]
    rank_of = {text: rank for rank, text in enumerate(sorted(set(texts)))}
    return np.array([rank_of[text] for text in texts], np.intp)[column.codes]


def _ranks_in(order: Seqs, columns: Nodes | Edges) -> Rows:
    rows = columns.locate(order)
    ranks = np.zeros(len(columns), np.intp)
    ranks[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    return ranks


def _long_text(record: GraphRecord) -> str:
    text = record.description if isinstance(record, Entity) else record.content if isinstance(record, Note) else ""
    return shortened(text or "", 300)


class Sheet:
    """One of the three tables, over one snapshot of the graph."""

    def __init__(self, graph: Graph, table: Table[GraphRecord]) -> None:
        self.graph, self.table = graph, table
        self.arrays: Nodes | Edges = graph.edges if table is EDGES else graph.nodes
        updated = Column("Updated", 130, self._by("updated_at"), of_record=lambda record: when(record.updated_at))
        self.columns = [*(self._edge_columns() if table is EDGES else self._node_columns()), updated]

    def rows(self, reader: Reader, passing: Mask, sought: str, column: int, *, descending: bool) -> Rows:
        """The rows of the arrays to list, in order."""
        wanted = passing if self.table is EDGES else passing & (self.graph.nodes.is_note == (self.table is NOTES))
        rows = np.flatnonzero(wanted & self._holding(reader, sought) if sought else wanted)
        rows = rows[np.argsort(self.columns[column].ranks(reader)[rows], kind="stable")]
        return rows[::-1] if descending else rows

    def node_shown(self, row: int, column: int) -> int | None:
        """The node whose icon goes in this cell."""
        if self.table is EDGES:
            return {0: int(self.graph.source[row]), 2: int(self.graph.target[row])}.get(column)
        return row if column == 0 else None

    @cached_property
    def _degree(self) -> NDArray[np.intp]:
        """As the inspector counts: the notes on a node are not among its edges."""
        graph = self.graph
        targets = graph.target[rows_where(graph.edges.relation, "annotates".__ne__)]
        return np.bincount(np.concatenate([graph.source, graph.tie_note, targets]), minlength=len(graph.nodes))

    def _by(self, key: str) -> Callable[[Reader], Rows]:
        return lambda reader: _ranks_in(browsing.sorted_seqs(reader, self.table, key), self.arrays)

    def _name(self, node: int) -> str:
        return first_line(self.graph.nodes.label[node])

    def _node_columns(self) -> list[Column]:
        nodes, of_notes = self.graph.nodes, self.table is NOTES
        return [
            Column("Note" if of_notes else "Name", 230, self._by("note" if of_notes else "name"), self._name),
            Column("Kind", 96, lambda _: _coded_ranks(nodes.kind, str), nodes.kind.at),
            Column(
                "Tags", 120, lambda _: _coded_ranks(nodes.tags, list_text), lambda row: list_text(nodes.tags.at(row))
            ),
            Column("Edges", 72, lambda _: self._degree, lambda row: f"{self._degree[row]:,}", is_number=True),
            Column(
                "Text" if of_notes else "Description",
                0,
                self._by("content" if of_notes else "description"),
                of_record=_long_text,
            ),
        ]

    def _edge_columns(self) -> list[Column]:
        graph, edges = self.graph, self.graph.edges

        def end(title: str, nodes: NDArray[np.int32]) -> Column:
            def ranks(reader: Reader) -> Rows:
                return _ranks_in(browsing.nodes_by_name(reader), graph.nodes)[nodes]

            return Column(title, 0, ranks, lambda row: self._name(nodes[row]))

        def label(row: int) -> str:
            return "" if edges.label.at(row) == relation_words(edges.relation.at(row)) else edges.label.at(row)

        def label_ranks(_: Reader) -> Rows:
            code_of = {text: code for code, text in enumerate(edges.label.values)}
            unlabelled = np.array([code_of.get(relation_words(name), -1) for name in edges.relation.values], np.intp)
            return np.where(unlabelled[edges.relation.codes] == edges.label.codes, -1, _coded_ranks(edges.label, str))

        return [
            end("From", graph.source),
            Column(
                "Relation",
                120,
                lambda _: _coded_ranks(edges.relation, str),
                lambda row: relation_words(edges.relation.at(row)),
            ),
            end("To", graph.target),
            Column("Label", 130, label_ranks, label),
            Column("Weight", 76, lambda _: edges.weight, lambda row: f"{edges.weight[row]:.3g}", is_number=True),
        ]

    def _holding(self, reader: Reader, sought: str) -> Mask:
        """An edge is found by its label or by either end."""
        graph = self.graph
        found: Seqs = np.concatenate([browsing.seqs_holding(reader, table, sought) for table in (ENTITIES, NOTES)])
        nodes = np.isin(graph.nodes.seq, found)
        if self.table is not EDGES:
            return nodes
        labelled = np.array([folded(sought) in folded(label) for label in graph.edges.label.values], bool)
        return np.asarray(nodes[graph.source] | nodes[graph.target] | labelled[graph.edges.label.codes])
