"""The whole live graph as immutable arrays: what the canvas and the table work from."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.pages import PLACEHOLDER_TAG, without_notion_ids
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate

Seqs = NDArray[np.int64]
Indices = NDArray[np.int32]
Mask = NDArray[np.bool_]
V = TypeVar("V", bound=Hashable)

#: Stands for the kind of a note that is in a stream.
STREAM_ENTRY = "stream_entry"
#: The folder of the files that are in no subfolder.
TOP_FOLDER = "/"
_LOGGED_KINDS = ("commit", "message", STREAM_ENTRY)
# One binary search costs more than filling this much of a lookup table.
_TABLE_SLOTS_A_SEARCH = 16


@dataclass(frozen=True)
class Coded(Generic[V]):
    """A column with few distinct values: row `i` holds `values[codes[i]]`. A value may have no rows."""

    codes: Indices
    values: tuple[V, ...]

    @classmethod
    def of(cls, rows: Iterable[V]) -> Coded[V]:
        code_of: dict[V, int] = {}
        codes = np.fromiter((code_of.setdefault(row, len(code_of)) for row in rows), np.int32)
        return cls(codes, tuple(code_of))

    @classmethod
    def joined(cls, parts: list[Coded[V]]) -> Coded[V]:
        code_of: dict[V, int] = {}
        recoded = [
            np.array([code_of.setdefault(value, len(code_of)) for value in part.values], np.int32)[part.codes]
            for part in parts
        ]
        return cls(np.concatenate(recoded), tuple(code_of))

    @staticmethod
    def blank(count: int) -> Coded[str]:
        return Coded(np.zeros(count, np.int32), ("",))

    def __getitem__(self, rows: NDArray[Any]) -> Coded[V]:
        return Coded(self.codes[rows], self.values)

    def at(self, row: int) -> V:
        return self.values[int(self.codes[row])]


def _refined(base: Coded[str], own: Coded[str]) -> Coded[str]:
    """Each row's own word, or else its base."""
    has_own = np.array([bool(word) for word in own.values], bool)[own.codes]
    if not has_own.any():
        return base
    words = Coded(own.codes[has_own], tuple(word or base.values[0] for word in own.values))
    both = Coded.joined([base, words])
    codes = both.codes[: len(has_own)].copy()
    codes[has_own] = both.codes[len(has_own) :]
    return Coded(codes, both.values)


@dataclass(frozen=True)
class _Columns:
    seq: Seqs

    def __len__(self) -> int:
        return len(self.seq)

    def take(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The rows of all parts, in `seq` order."""
        columns = ([getattr(part, column.name) for part in parts] for column in fields(cls))
        joined: list[Any] = [Coded.joined(c) if isinstance(c[0], Coded) else np.concatenate(c) for c in columns]
        whole = cls(*joined)
        is_in_order = (whole.seq[:-1] < whole.seq[1:]).all()
        return whole if is_in_order else whole.take(np.argsort(whole.seq, kind="stable"))

    def patched(self, changed: Seqs, live: Self) -> Self:
        """Without the `changed` rows, and with the `live` ones. A table that neither touches is shared, not copied."""
        rows = self.locate(changed)
        rows = rows[rows >= 0]
        if not len(rows):
            return self.joined([self, live]) if len(live) else self
        is_kept = np.ones(len(self), bool)
        is_kept[rows] = False
        return self.joined([self.take(is_kept), live])

    def locate(self, seqs: Iterable[int] | Seqs) -> Indices:
        """The row of each seq, or -1."""
        wanted = seqs if isinstance(seqs, np.ndarray) else np.fromiter(seqs, np.int64)
        if not len(self):
            return np.full(len(wanted), -1, np.int32)
        first = int(self.seq[0])
        span = int(self.seq[-1]) - first + 1
        if span <= _TABLE_SLOTS_A_SEARCH * len(wanted):
            # The slot past the end answers for every seq outside the span.
            row_at = np.full(span + 1, -1, np.int32)
            row_at[self.seq - first] = np.arange(len(self), dtype=np.int32)
            return row_at[np.clip(wanted - first, -1, span)]
        rows = np.empty(len(wanted), np.intp)
        # In order, each search finds its part of the table in the processor's cache.
        order = np.argsort(wanted)
        rows[order] = np.minimum(np.searchsorted(self.seq, wanted[order]), len(self) - 1)
        return np.where(self.seq[rows] == wanted, rows, -1).astype(np.int32)


@dataclass(frozen=True)
class Nodes(_Columns):
    """Entities and notes, in `seq` order. A note's label is its name, if any, then the start of its text.

    The note that holds a page's text is not here: its entity stands for it. Nor are memories, of which agents make
    too many.
    """

    kind: Coded[str]
    label: NDArray[np.object_]
    tags: Coded[tuple[str, ...]]
    #: An entity's `entity_type`, such as "paper", or "".
    subtype: Coded[str]
    #: The user's own word, or "".
    own_kind: Coded[str]

    @cached_property
    def word(self) -> Coded[str]:
        """The own kind, or else khive's."""
        return _refined(self.kind, self.own_kind)

    @cached_property
    def is_note(self) -> Mask:
        return np.asarray(self.seq.astype(np.uint8) % SEQ_STRIDE == Substrate.NOTE)

    @cached_property
    def is_placeholder(self) -> Mask:
        """The targets of links that lead to no page or entity."""
        return np.array([PLACEHOLDER_TAG in tags for tags in self.tags.values], bool)[self.tags.codes]

    @cached_property
    def is_logged(self) -> Mask:
        """Notes that programs write by the thousand, and that a picture shows only when asked."""
        logged: Mask = np.array([kind in _LOGGED_KINDS for kind in self.kind.values], bool)[self.kind.codes]
        return logged & self.is_note


@dataclass(frozen=True)
class Edges(_Columns):
    """Edges in `seq` order. `label` is what to draw: the edge's own word and labels, else its relation in words."""

    source_seq: Seqs
    target_seq: Seqs
    relation: Coded[str]
    label: Coded[str]
    weight: NDArray[np.float32]
    #: The user's own word, or "".
    own_relation: Coded[str]

    @cached_property
    def word(self) -> Coded[str]:
        """The own relation, or else khive's."""
        return _refined(self.relation, self.own_relation)


@dataclass(frozen=True)
class Texts(_Columns):
    """The notes that hold pages' text. `folder` is like "/a/b/", and "" where there is no file."""

    folder: Coded[str]

    @classmethod
    def none(cls) -> Texts:
        return cls(np.empty(0, np.int64), Coded.of([]))

    def by_subfolder(self) -> Coded[str]:
        """The first folder on each file's path; the second where the first holds most files, and so says little."""
        paths = [without_notion_ids(folder).strip("/").split("/") for folder in self.folder.values]
        files = Counter[str]()
        for parts, count in zip(paths, np.bincount(self.folder.codes).tolist(), strict=False):
            files[parts[0]] += count
        names = (
            "/".join(parts[: 2 if 3 * files[parts[0]] > 2 * len(self) else 1]) or (folder and TOP_FOLDER)
            for folder, parts in zip(self.folder.values, paths, strict=True)
        )
        return Coded(self.folder.codes, tuple(names))


class Graph:
    """A snapshot. Rows shift from one snapshot to the next, so anything kept longer is keyed by `seq`.

    `edges` join two nodes, at rows `source` and `target`. A note on an edge is a tie, from node row `tie_note` to
    edge row `tie_edge`.
    """

    def __init__(
        self, nodes: Nodes, stored_edges: Edges, texts: Texts | None = None, vocabulary: Vocabulary | None = None
    ) -> None:
        self.nodes = nodes
        self.vocabulary = vocabulary or Vocabulary()
        self.texts = texts or Texts.none()
        # Edges with a deleted end are kept aside, since restoring the end brings them back.
        self._stored_edges = stored_edges
        source, target = nodes.locate(stored_edges.source_seq), nodes.locate(stored_edges.target_seq)
        joins_nodes = (source >= 0) & (target >= 0)
        self.edges = stored_edges if joins_nodes.all() else stored_edges.take(joins_nodes)
        self.source: Indices = source[joins_nodes]
        self.target: Indices = target[joins_nodes]
        annotated = self.edges.locate(stored_edges.target_seq[~joins_nodes])
        note = source[~joins_nodes]
        is_tie = (note >= 0) & (annotated >= 0)
        self.tie_note: Indices = note[is_tie]
        self.tie_edge: Indices = annotated[is_tie]
        self._last_touching: tuple[int, NDArray[np.intp]] | None = None

    def edges_touching(self, node: int) -> NDArray[np.intp]:
        """By rows. Several panes ask about the node that has just been selected, so the last answer is kept."""
        last = self._last_touching
        if last is None or last[0] != node:
            last = self._last_touching = node, np.flatnonzero((self.source == node) | (self.target == node))
        return last[1]

    @cached_property
    def _text_rows(self) -> Indices:
        rows, stored = np.full(len(self.nodes), -1, np.int32), self._stored_edges
        if len(self.texts):
            text, owner = self.texts.locate(stored.source_seq), self.nodes.locate(stored.target_seq)
            owning = np.flatnonzero((text >= 0) & (owner >= 0))
            # A text's first edge is to its own page; a user may have added more.
            owning = owning[np.unique(text[owning], return_index=True)[1]]
            rows[owner[owning]] = text[owning]
        return rows

    def has_page(self, seq: int) -> bool:
        row = self.nodes.locate([seq])[0]
        return bool(row >= 0 and self._text_rows[row] >= 0)

    @cached_property
    def folder(self) -> Coded[str]:
        """For each node, the subfolder of its page's file, or ""."""
        return Coded.joined([self.texts.by_subfolder(), Coded.of([""])])[self._text_rows]

    @cached_property
    def is_unlinked(self) -> Mask:
        unlinked = np.ones(len(self.nodes), bool)
        unlinked[self.source] = unlinked[self.target] = unlinked[self.tie_note] = False
        return unlinked

    def with_edges(self, edges: Edges, label: NDArray[np.object_] | None = None) -> Graph:
        """To draw, and never to patch: the same nodes and pages, joined and perhaps named in another way."""
        other = copy.copy(self)
        other.nodes = self.nodes if label is None else replace(self.nodes, label=label)
        other.edges, other._last_touching = edges, None
        other.source, other.target = self.nodes.locate(edges.source_seq), self.nodes.locate(edges.target_seq)
        if edges.seq is not self.edges.seq:
            other.tie_note = other.tie_edge = np.empty(0, np.int32)
        return other

    @classmethod
    def empty(cls) -> Graph:
        seqs = np.empty(0, np.int64)
        none: Coded[Any] = Coded.of([])
        nodes = Nodes(seqs, kind=none, label=np.empty(0, object), tags=none, subtype=none, own_kind=none)
        edges = Edges(seqs, seqs, seqs, relation=none, label=none, weight=np.empty(0, np.float32), own_relation=none)
        return cls(nodes, edges)

    def patched(
        self,
        changed: Seqs,
        nodes: Nodes,
        edges: Edges,
        texts: Texts | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> Graph:
        """This graph without the `changed` records, plus the given rows: those of them that are live now."""
        return Graph(
            self.nodes.patched(changed, nodes),
            self._stored_edges.patched(changed, edges),
            self.texts.patched(changed, texts or Texts.none()),
            vocabulary or self.vocabulary,
        )


@dataclass(frozen=True)
class ViewState:
    """What the store keeps of a view. The canvas gives `flags` and `settings` (plain JSON) their meaning."""

    seq: Seqs
    xy: NDArray[np.float32]
    flags: NDArray[np.uint8]
    settings: dict[str, Any]
