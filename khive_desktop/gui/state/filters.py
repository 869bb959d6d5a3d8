"""Which records the user wants to see, by kind, folder, relation, tag and weight."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from khive_desktop.model.graph import TOP_FOLDER, Coded, Graph, Mask
from khive_desktop.model.pages import PLACEHOLDER_TAG

V = TypeVar("V", bound=Hashable)

LOOSE_ENDS: dict[str, Callable[[Graph], Mask]] = {
    "unresolved": lambda graph: graph.nodes.is_placeholder,
    "unlinked": lambda graph: graph.is_unlinked,
}


@dataclass(frozen=True)
class Filters:
    """Most things are listed when hidden, so that new ones show. With `tags`, a node needs one of them."""

    hidden_kinds: frozenset[str] = frozenset()
    hidden_relations: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()
    min_weight: float = 0.0
    hidden_folders: frozenset[str] = frozenset()
    hidden_loose_ends: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return self != Filters()

    def nodes(self, graph: Graph) -> Mask:
        passing = rows_where(graph.nodes.kind, lambda kind: kind not in self.hidden_kinds)
        if self.tags:
            passing &= rows_where(graph.nodes.tags, lambda tags: not self.tags.isdisjoint(tags))
        if self.hidden_folders:
            passing &= rows_where(graph.folder, lambda folder: folder not in self.hidden_folders)
        for name in self.hidden_loose_ends & LOOSE_ENDS.keys():
            passing &= ~LOOSE_ENDS[name](graph)
        return passing

    def edges(self, graph: Graph) -> Mask:
        """By the edges' own fields, whatever their ends are."""
        passing = rows_where(graph.edges.relation, lambda relation: relation not in self.hidden_relations)
        return passing & (graph.edges.weight >= np.float32(self.min_weight))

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


def folder_counts(graph: Graph) -> dict[str, int]:
    return {folder: count for folder, count in counts(graph.folder).items() if folder} if len(graph.texts) else {}


def folder_words(folder: str) -> str:
    return "(top level)" if folder == TOP_FOLDER else folder


def tag_counts(column: Coded[tuple[str, ...]]) -> dict[str, int]:
    total: dict[str, int] = {}
    for tags, count in counts(column).items():
        for tag in tags:
            total[tag] = total.get(tag, 0) + count
    total.pop(PLACEHOLDER_TAG, None)
    return dict(sorted(total.items(), key=lambda item: (-item[1], item[0])))
