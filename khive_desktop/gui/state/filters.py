"""Which records the user wants to see, by kind, loose end, folder, tag, relation, weight and any column."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np

from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.conditions import EMPTY, ColumnFilter
from khive_desktop.model.graph import TOP_FOLDER, Coded, Graph, Mask
from khive_desktop.model.pages import PLACEHOLDER_TAG

V = TypeVar("V", bound=Hashable)
#: For each node or edge, the values of one facet that it has.
Held = Coded[tuple[str, ...]]

#: The columns that are at hand, by key.
Ready = Mapping[str, Cells]

#: Between a kind or relation and its subtype or own word, as in "document/paper" and "links_to/cites".
SUBTYPE_MARK = "/"
UNRESOLVED = "unresolved"
UNLINKED = "unlinked"
NO_COLUMNS: Ready = MappingProxyType({})


@dataclass(frozen=True)
class Facet:
    """A way to tell nodes, or edges, apart. `name` is the field of `Filters` that lists what is kept of it."""

    name: str
    held: Callable[[Graph], Held]
    is_of_edges: bool = False


@dataclass(frozen=True)
class ColumnFacet:
    """Likewise by the values of a column. What is kept of it is in one of `Filters.columns`."""

    key: str

    @property
    def is_of_edges(self) -> bool:
        return keys.is_of_edges(self.key)


AnyFacet = Facet | ColumnFacet


def _refined(bases: Coded[str], *finer: Coded[str]) -> Held:
    """A paper has two values, "document" and "document/paper", so that it can be chosen by either."""
    held: Held = Coded(bases.codes, tuple((base,) for base in bases.values))
    for words in finer:
        if not any(words.values):
            continue
        pairs = held.codes.astype(np.intp) * len(words.values) + words.codes
        is_used = np.bincount(pairs) > 0
        values = []
        for pair in np.flatnonzero(is_used).tolist():
            so_far, word = held.values[pair // len(words.values)], words.values[pair % len(words.values)]
            values.append((*so_far, so_far[0] + SUBTYPE_MARK + word) if word else so_far)
        code_of_pair = np.cumsum(is_used, dtype=np.int32) - 1
        held = Coded(code_of_pair[pairs], tuple(values))
    return held


def _with_present_names(values: frozenset[str], graph: Graph, facet: Facet) -> frozenset[str]:
    """A filter on an own word follows it when it is renamed or merged."""
    if facet not in (KINDS, RELATIONS):
        return values
    find = graph.vocabulary.kind if facet is KINDS else graph.vocabulary.relation
    words = filter(None, (find(value.partition(SUBTYPE_MARK)[2]) for value in values))
    return values | {word.base + SUBTYPE_MARK + word.name for word in words}


def _is_subtype(value: str, *, of: str) -> bool:
    return value.startswith(of + SUBTYPE_MARK)


def _loose_ends(graph: Graph) -> Held:
    codes = np.where(graph.nodes.is_placeholder, 1, 0) + np.where(graph.is_unlinked, 2, 0)
    return Coded(codes.astype(np.int32), ((), (UNRESOLVED,), (UNLINKED,), (UNRESOLVED, UNLINKED)))


def _one_each(column: Coded[str]) -> Held:
    return Coded(column.codes, tuple((value,) if value else () for value in column.values))


def _tags(graph: Graph) -> Held:
    tags = graph.nodes.tags
    return Coded(tags.codes, tuple(each or (EMPTY,) for each in tags.values))


KINDS = Facet("kinds", lambda graph: _refined(graph.nodes.kind, graph.nodes.subtype, graph.nodes.own_kind))
LOOSE_ENDS = Facet("loose_ends", _loose_ends)
FOLDERS = Facet("folders", lambda graph: _one_each(graph.folder))
TAGS = Facet("tags", _tags)
RELATIONS = Facet("relations", lambda graph: _refined(graph.edges.relation, graph.edges.own_relation), is_of_edges=True)
NODE_FACETS = (KINDS, LOOSE_ENDS, FOLDERS, TAGS)
FACETS = (*NODE_FACETS, RELATIONS)
_FACETS_OF_COLUMNS = {keys.KIND: KINDS, keys.TAGS: TAGS, keys.RELATION: RELATIONS, "folder": FOLDERS}


def facet_of(key: str) -> AnyFacet:
    """That by which a column is filtered."""
    return _FACETS_OF_COLUMNS.get(key) or ColumnFacet(key)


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
    columns: tuple[ColumnFilter, ...] = ()

    def __bool__(self) -> bool:
        return self != Filters()

    @property
    def narrows_edges(self) -> bool:
        by_column = any(map(keys.is_of_edges, self.column_keys))
        return bool(self.relations or self.hidden_relations or self.min_weight or by_column)

    @property
    def column_keys(self) -> list[str]:
        return [each.key for each in self.columns]

    @property
    def search(self) -> str:
        """The line whose results pass, if any."""
        return min(self.on_column(keys.SEARCH).kept, default="")

    def with_search(self, line: str) -> Filters:
        others = [each for each in self.columns if each.key not in (keys.SEARCH, keys.PASSAGE)]
        return self.changed(columns=[ColumnFilter(keys.SEARCH, frozenset(filter(None, [line]))), *others])

    def narrows(self, key: str) -> bool:
        """Whether this column is filtered by."""
        return bool(self.kept(facet_of(key)) or self.hidden(facet_of(key)) or self.on_column(key))

    def on_column(self, key: str) -> ColumnFilter:
        return next((each for each in self.columns if each.key == key), ColumnFilter(key))

    def with_column(self, key: str, **changes: Any) -> Filters:
        """With these fields of the column's filter changed."""
        by_key = {each.key: each for each in self.columns} | {key: replace(self.on_column(key), **changes)}
        return self.changed(columns=by_key.values())

    def kept(self, facet: AnyFacet) -> frozenset[str]:
        if isinstance(facet, ColumnFacet):
            return self.on_column(facet.key).kept
        return frozenset(getattr(self, facet.name))

    def hidden(self, facet: AnyFacet) -> frozenset[str]:
        if isinstance(facet, ColumnFacet):
            return self.on_column(facet.key).hidden
        return frozenset(getattr(self, f"hidden_{facet.name}"))

    def with_facet(self, facet: AnyFacet, *, kept: frozenset[str], hidden: frozenset[str]) -> Filters:
        if isinstance(facet, ColumnFacet):
            return self.with_column(facet.key, kept=kept, hidden=hidden)
        return self.changed(**{facet.name: kept, f"hidden_{facet.name}": hidden})

    def without(self, facet: AnyFacet, values: frozenset[str]) -> Filters:
        """With these values neither kept nor hidden."""
        return self.with_facet(facet, kept=self.kept(facet) - values, hidden=self.hidden(facet) - values)

    def toggled(self, facet: AnyFacet, value: str, *, hide: bool) -> Filters:
        """Keeps the value, or hides it. If it already is so, that is taken back."""
        kept = self.kept(facet)
        hidden = self.hidden(facet)
        if hide:
            return self.with_facet(facet, kept=kept - {value}, hidden=hidden ^ {value})
        if facet in (KINDS, RELATIONS):
            # Beside "document", keeping "paper" would change nothing, so the one takes the other's place.
            kept -= {other for other in kept if _is_subtype(value, of=other) or _is_subtype(other, of=value)}
        return self.with_facet(facet, kept=kept ^ {value}, hidden=hidden - {value})

    def nodes(self, graph: Graph, ready: Ready = NO_COLUMNS) -> Mask:
        passing = np.ones(len(graph.nodes), bool)
        for facet in NODE_FACETS:
            self._narrow(passing, graph, facet)
        return self._narrowed_by_columns(passing, ready, of_edges=False)

    def edges(self, graph: Graph, ready: Ready = NO_COLUMNS) -> Mask:
        """By the edges' own fields, whatever their ends are."""
        passing = graph.edges.weight >= np.float32(self.min_weight)
        self._narrow(passing, graph, RELATIONS)
        return self._narrowed_by_columns(passing, ready, of_edges=True)

    def passing(self, graph: Graph, ready: Ready, *, of_edges: bool) -> Mask:
        """The nodes; or the edges that pass, and whose ends both do."""
        nodes = self.nodes(graph, ready)
        return self.edges(graph, ready) & nodes.take(graph.source) & nodes.take(graph.target) if of_edges else nodes

    def _narrow(self, passing: Mask, graph: Graph, facet: Facet) -> None:
        if kept := _with_present_names(self.kept(facet), graph, facet):
            passing &= ~rows_where(facet.held(graph), kept.isdisjoint)
        if hidden := _with_present_names(self.hidden(facet), graph, facet):
            passing &= rows_where(facet.held(graph), hidden.isdisjoint)

    def _narrowed_by_columns(self, passing: Mask, ready: Ready, *, of_edges: bool) -> Mask:
        """Nothing passes until a column has been read, lest a change to "all that pass" take in too much."""
        for each in self.columns:
            if keys.is_of_edges(each.key) == of_edges:
                passing &= each.passing(ready[each.key]) if each.key in ready else False
        return passing

    def to_json(self) -> dict[str, Any]:
        given = ((name, value) for name, value in vars(self).items() if value)
        saved = {name: sorted(value) if isinstance(value, frozenset) else value for name, value in given}
        return saved | {"columns": [each.to_json() for each in self.columns]} if self.columns else saved

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Filters:
        return cls().changed(**saved | {"columns": map(ColumnFilter.from_json, saved.get("columns", ()))})

    def changed(self, **changes: Any) -> Filters:
        makers: dict[str, Callable[[Any], Any]] = {
            "min_weight": float,
            "columns": lambda all_: tuple(filter(None, all_)),
        }
        return replace(self, **{name: makers.get(name, frozenset)(value) for name, value in changes.items()})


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
