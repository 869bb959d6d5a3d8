"""The best hits of a typed search, among entities and notes at once."""

import asyncio
from collections.abc import Sequence
from functools import partial

from khive_desktop.model.ontology import Ontology
from khive_desktop.search.hits import Hit
from khive_desktop.search.hybrid import Search
from khive_desktop.search.line import Typed
from khive_desktop.search.pages import as_pages, in_turns, together
from khive_desktop.search.scopes import Scope, scopes_of
from khive_desktop.store import listing
from khive_desktop.store.reader import Reader

_CLOSE_IN_MEANING, _MOST_DISTANT = 0.45, 5


async def find_typed(search: Search, ontology: Ontology, typed: Typed, limit: int, *, by_meaning: bool) -> list[Hit]:
    words, scopes = await search.store.read(lambda reader: scopes_of(reader, ontology, typed))
    return await best_hits(search, typed._replace(words=words), scopes, limit, by_meaning=by_meaning)


async def best_hits(
    search: Search, typed: Typed, scopes: Sequence[Scope], limit: int, *, by_meaning: bool
) -> list[Hit]:
    """Filters with no words list the newest records that pass them."""
    if not typed.words:
        return await search.store.read(lambda reader: _newest(reader, scopes, limit))
    finding = partial(search.find, limit=limit, by_meaning=by_meaning, in_pdfs=typed.phrase)
    found = await asyncio.gather(*(finding(table, typed.words, where) for table, where in scopes))
    hits = await search.store.read(lambda reader: together(reader, typed.words, found))
    # Each ranking has its nearest in meaning, however far off, and those must not push out another's real matches.
    distant = [hit for hit in hits if hit.source == "vector" and hit.similarity < _CLOSE_IN_MEANING]
    nearest = sorted(distant, key=lambda hit: -hit.similarity)[:_MOST_DISTANT]
    return [*(hit for hit in hits if hit not in distant), *nearest][:limit]


def _newest(reader: Reader, scopes: Sequence[Scope], limit: int) -> list[Hit]:
    listed = (listing.page(reader, table, where, limit) for table, where in scopes)
    return in_turns(*(as_pages(reader, [Hit.of(node, 0, "text") for node in nodes]) for nodes in listed))[:limit]
