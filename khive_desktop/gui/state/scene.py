"""What a view shows, as the arrays that drawing and picking need. It holds no colours, so it serves both themes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.arrangement import PINNED, Places
from khive_desktop.gui.state.communities import CANDIDATES, SHORT_NAME
from khive_desktop.gui.state.filters import counts, folder_counts, folder_words, tag_counts
from khive_desktop.gui.state.styling import NO_GROUP, Styling
from khive_desktop.gui.state.two_kinds import FIRST_TIE
from khive_desktop.model.graph import Graph, Indices, Mask, Seqs

#: One of `COLOURINGS`, or a column's key.
Colouring = str
COLOURINGS = ("kind", "community", "tag", "folder")
Index = NDArray[np.intp]

MAP_FROM_NODES = 1000
_COLOURED_TAGS = 12
_COLOURED_FOLDERS = 16
_MOSTLY = 0.9
_LEADERS = 3


@dataclass(frozen=True)
class Community:
    """`leaders` are the names of its most important entities, and `tags` those that set it apart.

    One that `is_named` has its title from the user.
    """

    number: int
    size: int
    leaders: tuple[str, ...]
    tags: tuple[str, ...]
    is_named: bool = False


def telling_colouring(graph: Graph, shown: int) -> Colouring:
    """Kinds say nothing where nearly all nodes have the same, as in a folder of notes."""
    if shown >= MAP_FROM_NODES:
        return "community"
    if len(folder_counts(graph)) > 1:
        kinds = counts(graph.nodes.word[~graph.nodes.is_placeholder & ~graph.nodes.is_logged]).values()
        if max(kinds, default=0) >= _MOSTLY * sum(kinds):
            return "folder"
    return "kind"


class Scene:
    """Nodes are numbered from the most important down, so the first of any set are those to draw and name first.

    `importance` runs from 0 to 1. `titles` gives those of the communities, by number.
    """

    def __init__(
        self,
        graph: Graph,
        places: Places,
        shown: Mask,
        passing_edges: Mask,
        importance: NDArray[np.float32],
        colouring: Colouring,
        *,
        styling: Styling,
        titles: Callable[[], Mapping[int, str]] = dict,
    ) -> None:
        self._find_titles = titles
        self.graph = graph
        self.colouring = colouring
        #: Equal for scenes in which most nodes are the same, and where they were.
        self.era: object = None
        #: The communities whose titles the user gave.
        self.named_communities: frozenset[int] = frozenset()
        self.styling = styling
        self._hues: Mapping[int, int] | None = None
        self._shown = shown
        self._passing_edges = passing_edges
        rows = np.flatnonzero(shown)
        weight = importance[rows]
        is_note = graph.nodes.is_note[rows]
        is_placeholder = graph.nodes.is_placeholder[rows]
        weight[is_note | is_placeholder] = 0
        # Sixteen bits sort in linear time.
        order = np.argsort(((1 - weight) * 65535).astype(np.uint16), kind="stable")
        self.rows: Index = rows[order]
        self.weight: NDArray[np.float32] = weight[order]
        self.bulk: NDArray[np.float32] = self.weight if styling.sizes else np.full(len(rows), 0.15, np.float32)
        self.is_note: Mask = is_note[order]
        self.is_placeholder: Mask = is_placeholder[order]
        self.seq: Seqs = graph.nodes.seq[self.rows]
        #: The own kind, where a node has one.
        self.kind = graph.nodes.word[self.rows]
        self.pinned: Mask = places.has(PINNED)[self.rows]
        self.community = places.community[self.rows]
        self.xy: NDArray[np.float32] = places.xy.take(self.rows, axis=0)
        self._node_at_row = _inverse(self.rows, len(graph.nodes))

        self.edge_rows: Index = np.flatnonzero(passing_edges & shown.take(graph.source) & shown.take(graph.target))
        self.source: Index = self._node_at_row.take(graph.source[self.edge_rows])
        self.target: Index = self._node_at_row.take(graph.target[self.edge_rows])
        tie_note = self._node_at_row[graph.tie_note]
        tie_edge = self._edges_at_rows(graph.tie_edge)
        tied = (tie_note >= 0) & (tie_edge >= 0)
        self.tie_note: Index = tie_note[tied]
        self.tie_edge: Index = tie_edge[tied]
        #: For each node that stands for a community, how many entities that has.
        self.folded: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def stand_for(self, sizes: Mapping[int, int]) -> None:
        """The nodes at these rows of the graph each stand for so many, and are drawn larger than any other."""
        self.folded = {int(self._node_at_row[row]): size for row, size in sizes.items()}
        self.bulk = self.bulk.copy()
        most = max(sizes.values(), default=1)
        self.bulk[list(self.folded)] = [1.1 + 1.5 * (size / most) ** 0.5 for size in sizes.values()]

    def colour_only(self, hues: Mapping[int, int]) -> None:
        """These communities take these hues, and all others none."""
        self._hues = hues
        self.group = np.full(len(self), NO_GROUP, np.int16)
        for community, hue in hues.items():
            self.group[self.community == community] = hue

    def hue_of(self, community: int) -> int | None:
        return community if self._hues is None else self._hues.get(community)

    def work_ahead(self) -> None:
        """Works out now all that drawing it will ask for."""
        _ = self.group, self.lot, self.is_annotation, self.is_mutual, self.hidden_neighbours
        _ = self._parallel_pairs, self._by_community, self.entity_kinds, self.own_relations
        if self.colouring == "community":
            _ = self._titles, self._tag_counts

    @cached_property
    def lot(self) -> NDArray[np.uint32]:
        """Each edge draws the same in every frame, so that a sample of them holds still."""
        return self.graph.edges.seq.take(self.edge_rows).astype(np.uint32) * np.uint32(0x9E3779B1)

    def nodes_of(self, seqs: Iterable[int] | Seqs) -> Index:
        """Those of the seqs that are shown nodes, in the order given."""
        return _present(self._node_at_row, self.graph.nodes.locate(seqs))

    def edges_of(self, seqs: Iterable[int] | Seqs) -> Index:
        edges = self._edges_at_rows(self.graph.edges.locate(seqs))
        return edges[edges >= 0]

    def _edges_at_rows(self, rows: Indices) -> Index:
        """-1 for one that is not shown."""
        if not len(self.edge_rows):
            return np.full(len(rows), -1, np.intp)
        edges = np.minimum(self.edge_rows.searchsorted(rows.astype(np.intp)), len(self.edge_rows) - 1)
        return np.where(self.edge_rows[edges] == rows, edges, -1)

    def name(self, node: int) -> str:
        return str(self.graph.nodes.label[self.rows[node]])

    def caption(self, node: int) -> str:
        return self.styling.caption(int(self.rows[node])) or self.name(node)

    def edge_seq(self, edge: int) -> int:
        return int(self.graph.edges.seq[self.edge_rows[edge]])

    def edges_at(self, nodes: Index) -> Index:
        if len(nodes) == 1:
            return np.flatnonzero((self.source == nodes[0]) | (self.target == nodes[0]))
        chosen = np.zeros(len(self), bool)
        chosen[nodes] = True
        return np.flatnonzero(chosen.take(self.source) | chosen.take(self.target))

    @cached_property
    def is_annotation(self) -> Mask:
        return self.is_note.take(self.source)

    @cached_property
    def is_mutual(self) -> Mask:
        """The edges of a symmetric own relation, and the ties of a projection."""
        own = self.graph.edges.own_relation
        words = map(self.graph.vocabulary.relation, own.values)
        is_symmetric = np.array([bool(word and word.symmetric) for word in words], bool)[own.codes[self.edge_rows]]
        return np.asarray(is_symmetric | (self.graph.edges.seq[self.edge_rows] >= FIRST_TIE))

    def _pairs(self, edges: Index | slice) -> Index:
        """One number for each pair of ends, whichever way an edge runs."""
        source, target = self.source[edges], self.target[edges]
        return np.asarray(np.minimum(source, target) * len(self) + np.maximum(source, target))

    def are_parallel(self, edges: Index) -> Mask:
        """Whether each shares its two ends with another."""
        return np.isin(self._pairs(edges), self._parallel_pairs)

    @cached_property
    def _parallel_pairs(self) -> Index:
        return self._pairs(np.flatnonzero(self.bend))

    @cached_property
    def bend(self) -> NDArray[np.float32]:
        """How many lanes each edge swings to its own right, so that those between one pair of nodes stay apart."""
        pair = self._pairs(slice(None))
        ordered = np.sort(pair)
        bend = np.zeros(len(pair), np.float32)
        repeats = ordered[1:] == ordered[:-1]
        if repeats.any():
            order = np.argsort(pair)
            shared = order[np.append(repeats, False) | np.append(False, repeats)]
            shared = shared[np.lexsort((shared, pair[shared]))]
            _, first, count = np.unique(pair[shared], return_index=True, return_counts=True)
            lane = np.arange(len(shared)) - np.repeat(first + (count - 1) / 2, count)
            bend[shared] = np.where(self.source[shared] < self.target[shared], lane, -lane)
        return bend

    @cached_property
    def hidden_neighbours(self) -> Index:
        """For each node, how many nodes expanding it would bring in."""
        graph = self.graph
        shown = self._shown
        if len(self) in (0, len(shown)):
            return np.zeros(len(self), np.intp)
        crossing = self._passing_edges & (shown.take(graph.source) != shown.take(graph.target))
        source = graph.source[crossing]
        target = graph.target[crossing]
        inside = np.where(shown[source], source, target)
        outside = np.where(shown[source], target, source)
        pairs = np.sort(self._node_at_row[inside] * len(shown) + outside)
        distinct = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.bincount(distinct // max(len(shown), 1), minlength=len(self))

    @cached_property
    def tags(self) -> list[str]:
        """The tags that get a colour. They come from the whole graph, so that browsing doesn't change them."""
        return list(tag_counts(self.graph.nodes.tags))[:_COLOURED_TAGS]

    @cached_property
    def folders(self) -> list[str]:
        """The folders that get a colour, likewise."""
        return list(folder_counts(self.graph))[:_COLOURED_FOLDERS]

    def group_name(self, number: int) -> str:
        return self.tags[number] if self.colouring == "tag" else folder_words(self.folders[number])

    @cached_property
    def group(self) -> NDArray[np.int16]:
        """What colours each node: its shade, its kind's code, its community, or its place in `tags` or `folders`."""
        if self.styling.shades:
            return self.styling.shades.group[self.rows]
        if self.colouring == "kind":
            return self.kind.codes.astype(np.int16)
        if self.colouring == "community":
            return self.community
        if self.colouring == "folder":
            folder = self.graph.folder
            place_of = {name: place for place, name in enumerate(self.folders)}
            return np.array([place_of.get(name, NO_GROUP) for name in folder.values], np.int16)[folder.codes[self.rows]]
        rank = {tag: place for place, tag in enumerate(self.tags)}
        column = self.graph.nodes.tags
        rarest = [max((rank.get(tag, NO_GROUP) for tag in tags), default=NO_GROUP) for tags in column.values]
        return np.array(rarest, np.int16).take(column.codes[self.rows])

    def members_of(self, community: int) -> Index:
        """Its entities, most important first."""
        order, numbers = self._by_community
        return order[numbers.searchsorted(np.int16(community)) : numbers.searchsorted(np.int16(community), "right")]

    @cached_property
    def _by_community(self) -> tuple[Index, NDArray[np.int16]]:
        entities = np.flatnonzero(~self.is_note)
        order = entities[np.argsort(self.community[entities], kind="stable")]
        return order, self.community[order]

    @cached_property
    def _titles(self) -> Mapping[int, str]:
        return self._find_titles()

    def leaders(self, community: int) -> tuple[str, ...]:
        """Its title; then its leading names, with those first that are short enough to be read whole."""
        names = dict.fromkeys(self.name(node) for node in self.members_of(community)[:CANDIDATES].tolist())
        title = [self._titles[community]] if community in self._titles else []
        return tuple(dict.fromkeys(title + sorted(names, key=lambda name: len(name) > SHORT_NAME)))[:_LEADERS]

    def describe_community(self, number: int) -> Community:
        members = self.members_of(number)
        inside = tag_counts(self.graph.nodes.tags[self.rows[members]])
        shares = ((tag, count / len(members)) for tag, count in inside.items())
        telling = [tag for tag, share in shares if share >= max(0.25, 1.25 * self._tag_counts[tag] / len(self))]
        is_named = number in self.named_communities
        return Community(number, len(members), self.leaders(number), tuple(telling[:2]), is_named)

    def largest_communities(self, limit: int | None = None, at_least: float = 0) -> list[int]:
        sizes = np.bincount(self.community[(self.community >= 0) & ~self.is_note])
        large_enough = np.count_nonzero(sizes >= max(at_least, 3))
        return [*np.argsort(-sizes, kind="stable")[:large_enough][:limit].tolist()]

    @cached_property
    def entity_kinds(self) -> dict[str, int]:
        return counts(self.kind[~self.is_note & ~self.is_placeholder])

    @cached_property
    def own_relations(self) -> list[str]:
        """Those of the shown edges, the commonest first."""
        return list(filter(None, counts(self.graph.edges.own_relation[self.edge_rows])))

    @cached_property
    def _tag_counts(self) -> dict[str, int]:
        return tag_counts(self.graph.nodes.tags[self.rows])


def _inverse(rows: Index, count: int) -> Index:
    at_row = np.full(count, -1, np.intp)
    at_row[rows] = np.arange(len(rows))
    return at_row


def _present(at_row: Index, rows: Indices) -> Index:
    found = at_row[rows[rows >= 0]]
    return found[found >= 0]
