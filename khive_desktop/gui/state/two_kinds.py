"""A view that shows one kind, tied by the records of another that they share: authors, by their papers.

A tie is an edge that is worked out and never stored. It keeps the records that it rests on, so filters on those apply.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from khive_desktop.analysis.arrays import Ints
from khive_desktop.analysis.sharing import Sharing, shared_groups
from khive_desktop.analysis.worker import run_in_worker
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.filters import FOLDERS, KINDS, LOOSE_ENDS, TAGS, Filters, Ready, rows_where
from khive_desktop.model.graph import Coded, Edges, Graph, Indices, Mask, Seqs
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate

#: The seqs of ties start here, beyond those of any record.
FIRST_TIE = 2**50 * SEQ_STRIDE + Substrate.EDGE


class TwoKinds(NamedTuple):
    """Each is an own kind, or else khive's."""

    kept: str
    shared: str


class Memberships(NamedTuple):
    """The rows of the edges that join the two kinds, whichever way they run, and of their ends."""

    edge: Indices
    member: Indices
    group: Indices

    @classmethod
    def of(cls, graph: Graph, kinds: TwoKinds) -> Memberships:
        is_kept, is_shared = (_of_kind(graph, kind) for kind in kinds)
        forwards = is_kept.take(graph.source) & is_shared.take(graph.target)
        edge = np.flatnonzero(forwards | is_shared.take(graph.source) & is_kept.take(graph.target)).astype(np.int32)
        ends = np.stack([graph.source[edge], graph.target[edge]])
        return cls(edge, *np.where(forwards[edge], ends, ends[::-1]))


@dataclass(frozen=True, eq=False)
class Ties:
    """All that one snapshot has, whatever the filters."""

    graph: Graph
    kinds: TwoKinds
    memberships: Memberships
    sharing: Sharing

    @classmethod
    async def of(cls, graph: Graph, kinds: TwoKinds, earlier: Ties | None = None) -> Ties:
        """Most steps change no membership, and then the `earlier` work stands."""
        memberships = Memberships.of(graph, kinds)
        if earlier and all(map(np.array_equal, memberships, earlier.memberships)):
            return cls(graph, kinds, memberships, earlier.sharing)
        sharing = await run_in_worker(shared_groups, len(graph.nodes), memberships.member, memberships.group)
        return cls(graph, kinds, memberships, sharing)

    @classmethod
    def none(cls, graph: Graph, kinds: TwoKinds) -> Ties:
        empty = np.empty(0, np.int32)
        return cls(graph, kinds, Memberships(empty, empty, empty), shared_groups(0, empty, empty))

    def passing(self, filters: Filters, ready: Ready) -> Projected:
        """A tie needs a shared record that passes, and a node needs a record of the other kind that does."""
        graph, sharing = self.graph, self.sharing
        members, groups = self._passing_nodes(filters, ready)
        edge, member, group = self.memberships
        holds = filters.edges(graph, ready)[edge] & members[member] & groups[group]
        nodes = np.zeros(len(graph.nodes), bool)
        nodes[member[holds]] = True
        edges = np.zeros(len(graph.edges), bool)
        edges[edge[holds]] = True
        is_member = np.zeros(len(sharing.member), bool)
        is_member[sharing.membership[holds]] = True
        shares = is_member.take(sharing.first) & is_member.take(sharing.second)
        counts = np.bincount(sharing.pair[shares], minlength=len(sharing.source))
        return Projected(self._graph_of(counts), nodes, edges, counts[counts > 0], sharing, shares)

    def _passing_nodes(self, filters: Filters, ready: Ready) -> tuple[Mask, Mask]:
        """Each filter narrows the kind that more often has what it asks about: a year is the papers'."""
        graph, sharing = self.graph, self.sharing
        sides = np.zeros((2, len(graph.nodes)), bool)
        sides[0, sharing.member] = sides[1, sharing.group] = True
        sizes = np.maximum(sides.sum(axis=1), 1)
        passing = sides.copy()
        for one, concerned in _each_filter(graph, filters, ready):
            passing[np.argmax((sides & concerned).sum(axis=1) / sizes)] &= one.nodes(graph, ready)
        return passing[0], passing[1]

    def _graph_of(self, counts: Ints) -> Graph:
        seq = self.graph.nodes.seq
        pairs = np.flatnonzero(counts)
        counts = counts[pairs]
        most = int(counts.max(initial=1))
        blank = Coded.blank(len(pairs))
        edges = Edges(
            FIRST_TIE + pairs * SEQ_STRIDE,
            seq[self.sharing.source[pairs]],
            seq[self.sharing.target[pairs]],
            relation=Coded(blank.codes, (PLAIN_LINK,)),
            label=Coded(counts.astype(np.int32), tuple(f"{count:,} shared" for count in range(most + 1))),
            weight=(counts / most).astype(np.float32),
            own_relation=blank,
        )
        return self.graph.with_edges(edges)


@dataclass(frozen=True)
class Projected:
    """What passes. `graph` has the ties as its edges, and `counts` how many records each rests on.

    `edges` are the stored edges that lead to those records.
    """

    graph: Graph
    nodes: Mask
    edges: Mask
    counts: Ints
    sharing: Sharing
    shares: Mask

    def records_under(self, ties: Seqs) -> Seqs:
        is_meant = np.isin(self.sharing.pair, (ties - FIRST_TIE) // SEQ_STRIDE) & self.shares
        return self.graph.nodes.seq[np.unique(self.sharing.group[self.sharing.first[is_meant]])]


def linked_kinds(graph: Graph) -> list[TwoKinds]:
    """The pairs that edges join, both ways round. The most joined lead, keeping people or else the rarer kind."""
    words, is_entity = graph.nodes.word, ~graph.nodes.is_note
    source, target = words.codes[graph.source], words.codes[graph.target]
    joins = is_entity[graph.source] & is_entity[graph.target] & (source != target)
    ends = np.append(source[joins], target[joins]), np.append(target[joins], source[joins])
    pairs, counts = np.unique(ends[0].astype(np.int64) * len(words.values) + ends[1], return_counts=True)
    kept, shared = np.divmod(pairs, max(len(words.values), 1))
    of_people = np.isin(kept, words.codes[rows_where(graph.nodes.kind, "person".__eq__)])
    order = np.lexsort((np.bincount(words.codes)[kept], ~of_people, -counts))
    return [TwoKinds(words.values[kept[at]], words.values[shared[at]]) for at in order]


def _of_kind(graph: Graph, kind: str) -> Mask:
    """An own kind is followed when it is renamed."""
    word = graph.vocabulary.kind(kind)
    return rows_where(graph.nodes.word, (word.name if word else kind).__eq__) & ~graph.nodes.is_note


def _each_filter(graph: Graph, filters: Filters, ready: Ready) -> Iterator[tuple[Filters, Mask]]:
    """Those on nodes, each with the nodes that have what it asks about."""
    for facet in (KINDS, LOOSE_ENDS, FOLDERS, TAGS):
        if one := Filters().with_facet(facet, kept=filters.kept(facet), hidden=filters.hidden(facet)):
            is_of_all = facet in (KINDS, LOOSE_ENDS)
            yield one, one.nodes(graph) if is_of_all else rows_where(facet.held(graph), any)
    for each in filters.columns:
        if not keys.is_of_edges(each.key):
            concerned = ready[each.key].is_filled if each.key in ready else np.ones(len(graph.nodes), bool)
            yield Filters(columns=(each,)), concerned
