"""The table's three sheets: their columns, and the order and choice of their rows. It knows no Qt."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.api import listing
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.features.library.copying import spreadsheet_text
from khive_desktop.gui.state.filters import rows_where
from khive_desktop.gui.state.words import first_line, list_text, when
from khive_desktop.model.graph import Coded, Edges, Graph, Indices, Mask, Nodes, Seqs
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, relation_words, shortened
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.text import folded
from khive_desktop.model.time import micros_to_datetime

V = TypeVar("V", bound=Hashable)
Rows = NDArray[np.intp]
#: Gives a number for each row of the arrays, to sort by.
Ranking = Callable[[], Awaitable[NDArray[Any]]]

#: The width of a column that shares what the others leave.
FLEXIBLE = 0
_SHOWN_OF_A_TEXT = 300


class Column(NamedTuple):
    """A cell comes from the graph's arrays, by row, or else from its stored record, once that page has been read."""

    title: str
    width: int
    ranking: Ranking
    of_row: Callable[[int], str] | None = None
    of_record: Callable[[GraphRecord], str] | None = None
    is_number: bool = False
    #: The whole value, from the row and its record, where the cell shows it shortened or worded.
    copied: Callable[[int, GraphRecord], object] | None = None

    def value_to_copy(self, row: int, record: GraphRecord) -> object:
        if self.copied:
            return self.copied(row, record)
        return self.of_row(row) if self.of_row else None


class Sheet:
    """The entities, the notes or the edges of one snapshot of the graph."""

    def __init__(self, core: Core, graph: Graph, substrate: Substrate) -> None:
        self.graph = graph
        self.substrate = substrate
        self.is_of_edges = substrate == Substrate.EDGE
        self.arrays: Nodes | Edges = graph.edges if self.is_of_edges else graph.nodes
        self._core = core
        updated = Column(
            "Updated",
            width=130,
            ranking=partial(self._stored_ranks, "updated_at"),
            of_record=lambda record: when(record.updated_at),
            copied=lambda _row, record: _full_time(record.updated_at),
        )
        self.columns = [*(self._edge_columns() if self.is_of_edges else self._node_columns()), updated]

    async def rows(self, passing: Mask, sought: str, column: int, *, descending: bool) -> Rows:
        """The rows of the arrays to list, in order."""
        wanted = passing
        if not self.is_of_edges:
            wanted = wanted & (self.graph.nodes.is_note == (self.substrate == Substrate.NOTE))
        if sought:
            found = await listing.nodes_holding(self._core, sought)
            wanted = wanted & await asyncio.to_thread(self._holding, found, sought)
        rows = np.flatnonzero(wanted)
        ranks = await self.columns[column].ranking()
        order = await asyncio.to_thread(lambda: np.argsort(ranks[rows], kind="stable"))
        return rows[order[::-1] if descending else order]

    async def records(self, rows: Rows) -> dict[int, GraphRecord]:
        return await listing.records_by_seq(self._core, self.substrate, self.arrays.seq[rows].tolist())

    async def as_copied(self, rows: Rows) -> str:
        records = await self.records(rows)
        seqs = self.arrays.seq[rows].tolist()
        values = (
            [column.value_to_copy(row, records[seq]) for column in self.columns]
            for row, seq in zip(rows.tolist(), seqs, strict=True)
            if seq in records
        )
        return await asyncio.to_thread(spreadsheet_text, values)

    def node_shown(self, row: int, column: int) -> int | None:
        """The node whose icon goes in this cell."""
        if self.is_of_edges:
            return {0: int(self.graph.source[row]), 2: int(self.graph.target[row])}.get(column)
        return row if column == 0 else None

    def _node_columns(self) -> list[Column]:
        nodes = self.graph.nodes
        of_notes = self.substrate == Substrate.NOTE
        return [
            Column(
                "Note" if of_notes else "Name",
                width=230,
                ranking=partial(self._stored_ranks, "note" if of_notes else "name"),
                of_row=self._name,
            ),
            Column("Kind", width=96, ranking=_by_words(nodes.kind, str), of_row=nodes.kind.at),
            Column(
                "Tags",
                width=120,
                ranking=_by_words(nodes.tags, list_text),
                of_row=lambda row: list_text(nodes.tags.at(row)),
            ),
            Column(
                "Edges",
                width=72,
                ranking=_on_a_thread(lambda: self._degree),
                of_row=lambda row: f"{self._degree[row]:,}",
                is_number=True,
                copied=lambda row, _record: int(self._degree[row]),
            ),
            Column(
                "Text" if of_notes else "Description",
                width=FLEXIBLE,
                ranking=partial(self._stored_ranks, "content" if of_notes else "description"),
                of_record=lambda record: shortened(_long_text(record), _SHOWN_OF_A_TEXT),
                copied=lambda _row, record: _long_text(record),
            ),
        ]

    def _edge_columns(self) -> list[Column]:
        edges = self.graph.edges
        return [
            self._end_column("From", self.graph.source),
            Column(
                "Relation",
                width=120,
                ranking=_by_words(edges.relation, str),
                of_row=lambda row: relation_words(edges.relation.at(row)),
            ),
            self._end_column("To", self.graph.target),
            Column("Label", width=130, ranking=_on_a_thread(self._label_ranks), of_row=self._own_label),
            Column(
                "Weight",
                width=76,
                ranking=_on_a_thread(lambda: edges.weight),
                of_row=lambda row: f"{edges.weight[row]:.3g}",
                is_number=True,
                copied=lambda _row, record: record.weight if isinstance(record, Edge) else None,
            ),
        ]

    def _end_column(self, title: str, ends: Indices) -> Column:
        async def ranks() -> Rows:
            order = await listing.nodes_by_name(self._core)
            return await asyncio.to_thread(lambda: _ranks_in(order, self.graph.nodes)[ends])

        return Column(title, width=FLEXIBLE, ranking=ranks, of_row=lambda row: self._name(ends[row]))

    @cached_property
    def _degree(self) -> NDArray[np.intp]:
        """As the inspector counts: the notes on a node are not among its edges."""
        graph = self.graph
        targets = graph.target[rows_where(graph.edges.relation, lambda relation: relation != "annotates")]
        return np.bincount(np.concatenate([graph.source, graph.tie_note, targets]), minlength=len(graph.nodes))

    async def _stored_ranks(self, by: listing.SortKey) -> Rows:
        order = await listing.sorted_seqs(self._core, self.substrate, by)
        return await asyncio.to_thread(_ranks_in, order, self.arrays)

    def _name(self, node: int) -> str:
        return first_line(self.graph.nodes.label[node])

    def _own_label(self, row: int) -> str:
        edges = self.graph.edges
        label = edges.label.at(row)
        return "" if label == relation_words(edges.relation.at(row)) else label

    def _label_ranks(self) -> Rows:
        """Edges with no label of their own come first."""
        edges = self.graph.edges
        code_of = {text: code for code, text in enumerate(edges.label.values)}
        unlabelled = np.array([code_of.get(relation_words(name), -1) for name in edges.relation.values], np.intp)
        return np.where(unlabelled[edges.relation.codes] == edges.label.codes, -1, _coded_ranks(edges.label, str))

    def _holding(self, found_nodes: Seqs, sought: str) -> Mask:
        """An edge is found by its label or by either end."""
        graph = self.graph
        nodes = np.isin(graph.nodes.seq, found_nodes)
        if not self.is_of_edges:
            return nodes
        wanted = folded(sought)
        labelled = rows_where(graph.edges.label, lambda label: wanted in folded(label))
        return np.asarray(nodes[graph.source] | nodes[graph.target] | labelled)


def _on_a_thread(ranks: Callable[[], NDArray[Any]]) -> Ranking:
    return lambda: asyncio.to_thread(ranks)


def _by_words(column: Coded[V], words: Callable[[V], str]) -> Ranking:
    return _on_a_thread(lambda: _coded_ranks(column, words))


def _coded_ranks(column: Coded[V], words: Callable[[V], str]) -> Rows:
    texts = [folded(words(value)) for value in column.values]
    rank_of = {text: rank for rank, text in enumerate(sorted(set(texts)))}
    return np.array([rank_of[text] for text in texts], np.intp)[column.codes]


def _ranks_in(order: Seqs, columns: Nodes | Edges) -> Rows:
    rows = columns.locate(order)
    ranks = np.zeros(len(columns), np.intp)
    ranks[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    return ranks


def _long_text(record: GraphRecord) -> str:
    if isinstance(record, Entity):
        return record.description or ""
    return record.content if isinstance(record, Note) else ""


def _full_time(micros: int) -> str:
    return micros_to_datetime(micros).astimezone().strftime("%Y-%m-%d %H:%M")
