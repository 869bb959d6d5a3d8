"""The user's own kinds and relations."""

from collections.abc import Awaitable
from typing import TypedDict, Unpack

import numpy as np

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Graph
from khive_desktop.model.own_words import Sort, Word, word_key


class Changes(TypedDict, total=False):
    new_name: str
    base: str
    inverse: str | None
    symmetric: bool
    colour: str | None
    icon: str | None
    properties: list[str]


def uses(graph: Graph, sort: Sort) -> dict[str, int]:
    """How many records bear each own word."""
    column = graph.nodes.own_kind if sort == "kind" else graph.edges.own_relation
    return dict(zip(column.values, np.bincount(column.codes).tolist(), strict=False))


async def define(core: Core, sort: Sort, name: str, base: str | None = None) -> str:
    """Returns its name as it is stored."""
    defined = await core.do(f"desktop.define_{sort}", name=name, base=base)
    return str(defined["name"])


async def kind_for(core: Core, typed: str, base: str | None = None) -> str:
    """The kind that was typed, defined first if it is new. Then it refines `base`, unless khive binds it to another."""
    if word := core.graph.vocabulary.kind(typed):
        return word.name
    if (built_in := word_key(typed)) in core.ontology.entity_kinds:
        return built_in
    bound = core.ontology.kinds_behind(typed)
    return await define(core, "kind", typed, base if base in (bound or core.ontology.entity_kinds) else None)


async def relation_for(core: Core, typed: str, base: str | None = None) -> str:
    """As `kind_for`. An inverse stays as it was typed."""
    return typed if core.graph.vocabulary.meant(typed) else await define(core, "relation", typed, base)


def change(core: Core, word: Word, **changes: Unpack[Changes]) -> Awaitable[object]:
    return core.do("desktop.change_word", name=word.name, sort=word.sort, **changes)


def merge(core: Core, word: Word, into: str) -> Awaitable[object]:
    return core.do("desktop.merge_words", name=word.name, sort=word.sort, into=into)


def remove(core: Core, word: Word) -> Awaitable[object]:
    return core.do("desktop.remove_word", name=word.name, sort=word.sort)
