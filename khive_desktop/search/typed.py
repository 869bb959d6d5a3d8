"""The best hits of a typed search, among entities and notes at once."""

import asyncio
from collections.abc import Sequence

from khive_desktop.model.ontology import Ontology
from khive_desktop.search.hits import Hit
from khive_desktop.search.hybrid import Search
from khive_desktop.search.line import Typed
from khive_desktop.search.pages import as_pages, in_turns
from khive_desktop.search.scopes import Scope, scopes_of
from khive_desktop.store import listing
from khive_desktop.store.tables import NOTES

_CLOSE_IN_MEANING, _MOST_DISTANT = 0.45, 5


async def find_typed(search: Search, ontology: Ontology, typed: Typed, limit: int, *, by_meaning: bool) -> list[Hit]:
    words, scopes = await search.store.read(lambda reader: scopes_of(reader, ontology, typed))
    return await best_hits(search, typed._replace(words=words), scopes, limit, by_meaning=by_meaning)


async def best_hits(
    search: Search, typed: Typed, scopes: Sequence[Scope], limit: int, *, by_meaning: bool
) -> list[Hit]:
    """Filters with no words list the newest records that pass them."""

    async def within(scope: Scope) -> list[Hit]:
        table, where = scope
        if not typed.words:
            return await search.store.read(
                lambda reader: as_pages(
                    reader, [Hit.of(each, 0, "text") for each in listing.page(reader, table, where, limit)]
                )
            )
        found = await search.find(table, typed.words, where, limit, by_meaning=by_meaning, in_pdfs=typed.phrase)
        if table is not NOTES:
            return found.hits
        return await search.store.read(lambda reader: as_pages(reader, found.hits, found.words))

    hits = in_turns(*await asyncio.gather(*map(within, scopes)))
    # Each ranking has its nearest in meaning, however far off, and those must not push out another's real matches.
    distant = [hit for hit in hits if hit.source == "vector" and hit.similarity < _CLOSE_IN_MEANING]
    nearest = sorted(distant, key=lambda hit: -hit.similarity)[:_MOST_DISTANT]
    return [*(hit for hit in hits if hit not in distant), *nearest][:limit]
