"""Columns that name the records at the other end of a relation."""

import asyncio
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.api.listing import surname_in
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.snapshot import Columns, Field
from khive_desktop.model.graph import Coded, Graph, Mask
from khive_desktop.model.records import relation_words
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import Substrate

_INVERSES = {
    "contains": "contained in",
    "part_of": "has part",
    "instance_of": "has instance",
    "links_to": "linked from",
    "located_in": "location of",
    "extends": "extended by",
    "variant_of": "has variant",
    "introduced_by": "introduced",
    "supersedes": "superseded by",
    "derived_from": "source of",
    "precedes": "follows",
    "depends_on": "needed by",
    "enables": "enabled by",
    "implements": "implemented by",
    "annotates": "annotated by",
    "supports": "supported by",
    "refutes": "refuted by",
    "owns": "owned by",
}
_HEADING = "Relations"


def relation_fields(graph: Graph) -> Iterator[Field]:
    """Those of khive's relations that no edge has, and an own word's former names, are known but not offered."""
    for word in graph.vocabulary.relations:
        inverse = None if word.symmetric else word.inverse or f"{word.name} (incoming)"
        for name in (*word.former_names, word.name):
            yield from _both_ways(name, word.name, inverse, is_offered=name == word.name)
    for name in RELATIONS:
        yield from _both_ways(name, name, _INVERSES.get(name), is_offered=name in graph.edges.relation.values)
    heading = _HEADING if "introduced_by" in graph.edges.relation.values else ""
    yield Field(keys.AUTHORS, "Authors", "account-multiple-outline", 170, (Substrate.ENTITY,), heading, _authors)
    yield Field(keys.CITATION, "Author and year", "format-quote-close", 170, (Substrate.ENTITY,), heading, _citations)


def _both_ways(name: str, word: str, inverse: str | None, *, is_offered: bool) -> Iterator[Field]:
    """A symmetric relation has no `inverse`, and one column for both ways."""
    declare = partial(Field, width=180, heading=_HEADING if is_offered else "")
    yield declare(
        keys.relation_key(name, is_incoming=False),
        relation_words(word),
        "arrow-right-thin" if inverse else "swap-horizontal",
        derive=partial(_related, word, outgoing=True, incoming=not inverse),
    )
    if inverse:
        derive = partial(_related, word, outgoing=False, incoming=True)
        yield declare(keys.relation_key(name, is_incoming=True), inverse, "arrow-left-thin", derive=derive)


def names_across(count: int, rows: NDArray[Any], nodes: NDArray[Any], names: Cells) -> Cells:
    """Gives each of `rows` the name of its node. The values are those of `names`, and so are in order already."""
    is_named = names.is_filled[nodes]
    order = np.flatnonzero(is_named)[np.argsort(rows[is_named], kind="stable")]
    return Cells(count, rows[order].astype(np.int32), names.codes[names.starts[nodes[order]]], names.values)


def _being(column: Coded[str], *wanted: str) -> Mask:
    return np.array([value in wanted for value in column.values], bool).take(column.codes)


async def _related(word: str, columns: Columns, *, outgoing: bool, incoming: bool) -> Cells:
    graph = columns.graph
    names = await columns.cells(keys.NAME)

    def derive() -> Cells:
        edges = _being(graph.edges.relation if word in RELATIONS else graph.edges.own_relation, word)
        forwards = edges & outgoing
        backwards = edges & incoming & ~(forwards & (graph.source == graph.target))
        near = np.append(graph.source[forwards], graph.target[backwards])
        far = np.append(graph.target[forwards], graph.source[backwards])
        return names_across(len(graph.nodes), near, far, names)

    return await asyncio.to_thread(derive)


async def _authors(columns: Columns) -> Cells:
    """In the order of the title page."""
    graph = columns.graph
    names, positions = await columns.load([keys.NAME, keys.property_key("position", Substrate.EDGE)])

    def derive() -> Cells:
        is_author = _being(graph.nodes.kind, "person", "org")
        edges = np.flatnonzero(_being(graph.edges.relation, "introduced_by") & is_author[graph.target])
        position = np.full(len(graph.edges), np.nan)
        position[positions.rows] = positions.read_as("number")[positions.codes]
        edges = edges[np.argsort(position[edges], kind="stable")]
        return names_across(len(graph.nodes), graph.source[edges], graph.target[edges], names)

    return await asyncio.to_thread(derive)


async def _citations(columns: Columns) -> Cells:
    """Such as "He 2016": the first author's surname, and the year if it is known."""
    graph = columns.graph
    authors, *dated = await columns.load([keys.AUTHORS, keys.property_key("year"), keys.property_key("date")])

    def derive() -> Cells:
        year = np.full(len(graph.nodes), np.nan)
        for cells in reversed(dated):
            dates = cells.read_as("date")[cells.codes]
            year[cells.rows[~np.isnan(dates)]] = np.floor(dates[~np.isnan(dates)])
        is_organisation = _being(graph.nodes.kind, "org")
        organisations = set(graph.nodes.label[is_organisation])
        short = cache(lambda name: name if name in organisations else surname_in(name))
        rows = np.flatnonzero(authors.is_filled)
        texts = (
            short(authors.items(row, 1)[0]) + ("" if np.isnan(year[row]) else f" {year[row]:.0f}")
            for row in rows.tolist()
        )
        return Cells.of_texts(len(graph.nodes), rows, texts)

    return await asyncio.to_thread(derive)
