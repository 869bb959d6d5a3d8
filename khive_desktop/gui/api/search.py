"""Finding records by what is typed."""

from collections.abc import Sequence

from khive_desktop.gui.api.core import Core
from khive_desktop.search import typed as typed_search
from khive_desktop.search.excerpts import Marked, marked
from khive_desktop.search.hits import Hit
from khive_desktop.search.line import FILTER_NAMES, Typed, Unfinished, written
from khive_desktop.search.pages import find_notes, in_turns
from khive_desktop.search.results import Results, every_result
from khive_desktop.search.scopes import ANY_ENTITY, ANY_NOTE
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES

__all__ = [
    "ANY_ENTITY",
    "ANY_NOTE",
    "FILTER_NAMES",
    "Hit",
    "Marked",
    "Results",
    "Typed",
    "Unfinished",
    "can_find_by_meaning",
    "find_all",
    "find_nodes",
    "find_typed",
    "hits_of",
    "marked",
    "written",
]


async def find_nodes(core: Core, query: str, entities: int, notes: int) -> list[Hit]:
    """By name and text alone, for choosing a record that the user has in mind. The numbers are the most of each."""
    if not query.strip():
        return []
    search = core.registry.runtime.search
    named = await search.find(ENTITIES, query, Filter().live(), entities, by_meaning=False)
    noted = await find_notes(search, query, Filter().live(), notes, by_meaning=False) if notes else []
    return in_turns([*named.hits, *noted])


async def find_typed(core: Core, typed: Typed, most: int, *, by_meaning: bool) -> list[Hit]:
    runtime = core.registry.runtime
    return await typed_search.find_typed(runtime.search, runtime.ontology, typed, most, by_meaning=by_meaning)


async def find_all(core: Core, line: str) -> Results:
    runtime = core.registry.runtime
    return await every_result(runtime.search, runtime.ontology, Typed.parse(line))


async def hits_of(core: Core, results: Results, seqs: Sequence[int]) -> dict[int, Hit]:
    return await core.read(lambda reader: results.hits(reader, seqs))


def can_find_by_meaning(core: Core) -> bool:
    return core.registry.runtime.meaning.embedder() is not None
