"""Which records the user wants to see, by kind, loose end, folder, tag, relation and weight."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from khive_desktop.model.graph import TOP_FOLDER, Coded, Graph, Mask
from khive_desktop.model.pages import PLACEHOLDER_TAG

V = TypeVar("V", bound=Hashable)
#: For each node or edge, the values of one facet that it has.
Held = Coded[tuple[str, ...]]

#: Between a kind and its subtype, as in "document/paper".
SUBTYPE_MARK = "/"
UNRESOLVED = "unresolved"
UNLINKED = "unlinked"


@dataclass(frozen=True)
class Facet:
    """A way to tell nodes, or edges, apart. `name` is the field of `Filters` that lists what is kept of it."""

    name: str
    held: Callable[[Graph], Held]
    is_of_edges: bool = False


def _kinds(graph: Graph) -> Held:
    """A paper has two, "document" and "document/paper", so that it can be chosen by either."""
    kind = graph.nodes.kind
    subtype = graph.nodes.subtype
    pairs = kind.codes.astype(np.intp) * len(subtype.values) + subtype.codes
    is_used = np.bincount(pairs) > 0
    values: list[tuple[str, ...]] = []
    for pair in np.flatnonzero(is_used).tolist():
        kind_code, subtype_code = divmod(pair, len(subtype.values))
        broad = kind.values[kind_code]
        narrow = subtype.values[subtype_code]
        values.append((broad, broad + SUBTYPE_MARK + narrow) if narrow else (broad,))
    code_of_pair = np.cumsum(is_used, dtype=np.int32) - 1
    return Coded(code_of_pair[pairs], tuple(values))


def _is_subtype(value: str, *, of: str) -> bool:
    return value.startswith(of + SUBTYPE_MARK)


def _loose_ends(graph: Graph) -> Held:
    codes = np.where(graph.nodes.is_placeholder, 1, 0) + np.where(graph.is_unlinked, 2, 0)
    return Coded(codes.astype(np.int32), ((), (UNRESOLVED,), (UNLINKED,), (UNRESOLVED, UNLINKED)))


def _one_each(column: Coded[str]) -> Held:
    return Coded(column.codes, tuple((value,) if value else () for value in column.values))


KINDS = Facet("kinds", _kinds)
LOOSE_ENDS = Facet("loose_ends", _loose_ends)
FOLDERS = Facet("folders", lambda graph: _one_each(graph.folder))
TAGS = Facet("tags", lambda graph: graph.nodes.tags)
RELATIONS = Facet("relations", lambda graph: _one_each(graph.edges.relation), is_of_edges=True)
NODE_FACETS = (KINDS, LOOSE_ENDS, FOLDERS, TAGS)
FACETS = (*NODE_FACETS, RELATIONS)


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Of each facet, a record needs one of the values that are kept, if any are, and none of those that are hidden."""

    kinds: frozenset[str] = frozenset()
    hidden_kinds: frozenset[str] = frozenset()
    loose_ends: frozenset[str] = frozenset()
    hidden_loose_ends: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    hidden_folders: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()
    hidden_tags: frozenset[str] = frozenset()
    relations: frozenset[str] = frozenset()
    hidden_relations: frozenset[str] = frozenset()
    min_weight: float = 0.0

    def __bool__(self) -> bool:
        return self != Filters()

    @property
    def narrows_edges(self) -> bool:
        return bool(self.relations or self.hidden_relations or self.min_weight)

    def kept(self, facet: Facet) -> frozenset[str]:
        return frozenset(getattr(self, facet.name))

    def hidden(self, facet: Facet) -> frozenset[str]:
        return frozenset(getattr(self, f"hidden_{facet.name}"))

    def with_facet(self, facet: Facet, *, kept: frozenset[str], hidden: frozenset[str]) -> Filters:
        return self.changed(**{facet.name: kept, f"hidden_{facet.name}": hidden})

    def without(self, facet: Facet, values: frozenset[str]) -> Filters:
        """With these values neither kept nor hidden."""
        return self.with_facet(facet, kept=self.kept(facet) - values, hidden=self.hidden(facet) - values)

    def toggled(self, facet: Facet, value: str, *, hide: bool) -> Filters:
        """Keeps the value, or hides it. If it already is so, that is taken back."""
        kept = self.kept(facet)
        hidden = self.hidden(facet)
        if hide:
            return self.with_facet(facet, kept=kept - {value}, hidden=hidden ^ {value})
        if facet is KINDS:
            # Beside "document", keeping "paper" would change nothing, so the one takes the other's place.
            kept -= {other for other in kept if _is_subtype(value, of=other) or _is_subtype(other, of=value)}
        return self.with_facet(facet, kept=kept ^ {value}, hidden=hidden - {value})

    def nodes(self, graph: Graph) -> Mask:
        passing = np.ones(len(graph.nodes), bool)
        for facet in NODE_FACETS:
            self._narrow(passing, graph, facet)
        return passing

    def edges(self, graph: Graph) -> Mask:
        """By the edges' own fields, whatever their ends are."""
        passing = graph.edges.weight >= np.float32(self.min_weight)
        self._narrow(passing, graph, RELATIONS)
        return passing

    def _narrow(self, passing: Mask, graph: Graph, facet: Facet) -> None:
        if kept := self.kept(facet):
            passing &= ~rows_where(facet.held(graph), kept.isdisjoint)
        if hidden := self.hidden(facet):
            passing &= rows_where(facet.held(graph), hidden.isdisjoint)

    def to_json(self) -> dict[str, Any]:
        given = ((name, value) for name, value in vars(self).items() if value)
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in given}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Filters:
        return cls().changed(**saved)

    def changed(self, **changes: Any) -> Filters:
        fields: dict[str, Any] = {
            name: float(value) if name == "min_weight" else frozenset(value) for name, value in changes.items()
        }
        return Filters(**vars(self) | fields)


def rows_where(column: Coded[V], holds: Callable[[V], bool]) -> Mask:
    return np.array([holds(value) for value in column.values], bool).take(column.codes)


def counts(column: Coded[V]) -> dict[V, int]:
    """How many rows hold each value, commonest first, without the values that none holds."""
    counted = np.bincount(column.codes, minlength=len(column.values))
    order = np.argsort(-counted, kind="stable")[: np.count_nonzero(counted)]
    return {column.values[code]: count for code, count in zip(order.tolist(), counted[order].tolist(), strict=True)}


def held_counts(column: Held) -> dict[str, int]:
    """Likewise where a row may hold several values, in no order."""
    total: dict[str, int] = {}
    rows_by_code = np.bincount(column.codes, minlength=len(column.values)).tolist()
    for values, count in zip(column.values, rows_by_code, strict=True):
        if count:
            for value in set(values):
                total[value] = total.get(value, 0) + count
    return total


def folder_counts(graph: Graph) -> dict[str, int]:
    return {folder: count for folder, count in counts(graph.folder).items() if folder} if len(graph.texts) else {}


def folder_words(folder: str) -> str:
    return "(top level)" if folder == TOP_FOLDER else folder


def tag_counts(column: Held) -> dict[str, int]:
    """Commonest first."""
    total = held_counts(column)
    total.pop(PLACEHOLDER_TAG, None)
    return dict(sorted(total.items(), key=lambda item: (-item[1], item[0])))
