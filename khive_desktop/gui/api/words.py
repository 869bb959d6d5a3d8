"""The user's own kinds and relations."""

from collections.abc import Awaitable
from typing import Any, TypedDict, Unpack

import numpy as np

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import Graph
from khive_desktop.model.own_words import Sort, Word, word_key
from khive_desktop.model.values import Json
from khive_desktop.store.vocabulary import base_of_new_kind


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


def base_of_kind(core: Core, typed: str, wished: str | None = None) -> str:
    """That which the typed kind has, or will have if it is new."""
    word = core.graph.vocabulary.kind(typed)
    return word.base if word else base_of_new_kind(core.ontology, typed, wished)


async def do_with_kind(core: Core, verb: str, typed: str, base: str | None = None, /, **arguments: Any) -> Any:
    """A new kind is defined in the same step. It refines `base`, unless khive binds it to another."""
    if word := core.graph.vocabulary.kind(typed):
        return await core.do(verb, kind=word.name, **arguments)
    if (built_in := word_key(typed)) in core.ontology.entity_kinds:
        return await core.do(verb, kind=built_in, **arguments)
    return await _use_new(core, verb, typed, base_of_kind(core, typed, base), arguments)


async def do_with_relation(core: Core, verb: str, typed: str, base: str | None = None, /, **arguments: Any) -> Any:
    """As `do_with_kind`. An inverse stays as it was typed."""
    if core.graph.vocabulary.meant(typed):
        return await core.do(verb, relation=typed, **arguments)
    return await _use_new(core, verb, typed, base, arguments)


def _use_new(core: Core, verb: str, typed: str, base: str | None, arguments: Json) -> Awaitable[Any]:
    where = {"namespace": arguments.pop("namespace")} if "namespace" in arguments else {}
    return core.do("desktop.use_new_word", name=typed, base=base, verb=verb, arguments=arguments, **where)


def change(core: Core, word: Word, **changes: Unpack[Changes]) -> Awaitable[object]:
    return core.do("desktop.change_word", name=word.name, sort=word.sort, **changes)


def merge(core: Core, word: Word, into: str) -> Awaitable[object]:
    return core.do("desktop.merge_words", name=word.name, sort=word.sort, into=into)


def remove(core: Core, word: Word) -> Awaitable[object]:
    return core.do("desktop.remove_word", name=word.name, sort=word.sort)
