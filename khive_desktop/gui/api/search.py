"""Finding records by what is typed."""

from khive_desktop.gui.api.core import Core
from khive_desktop.search import typed as typed_search
from khive_desktop.search.excerpts import Marked
from khive_desktop.search.hits import Hit
from khive_desktop.search.pages import find_notes, in_turns
from khive_desktop.search.typed import ANY_ENTITY, ANY_NOTE, Typed, Unfinished, written
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES

__all__ = [
    "ANY_ENTITY",
    "ANY_NOTE",
    "Hit",
    "Marked",
    "Typed",
    "Unfinished",
    "can_find_by_meaning",
    "find_nodes",
    "find_typed",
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


def can_find_by_meaning(core: Core) -> bool:
    return core.registry.runtime.meaning.embedder() is not None
