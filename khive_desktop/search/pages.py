"""A page is an entity whose text is in a note. A person looks for the page, so a hit on that note leads to it."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from khive_desktop.model.pages import is_page_text
from khive_desktop.search.excerpts import marked
from khive_desktop.search.hits import Hit
from khive_desktop.search.hybrid import Search
from khive_desktop.store.folders import page_owners
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES


def as_pages(reader: Reader, hits: Sequence[Hit], words: Sequence[str] = ()) -> list[Hit]:
    """Each hit on a page's text becomes one on its entity, with the snippet that it had."""
    owners = page_owners(reader, [hit.node.seq for hit in hits if is_page_text(hit.node)])
    return [
        hit._replace(node=owner, title=marked(owner.name, words)) if (owner := owners.get(hit.node.seq)) else hit
        for hit in hits
        if hit.node.seq in owners or not is_page_text(hit.node)
    ]


def in_turns(*rankings: Iterable[Hit]) -> list[Hit]:
    """The scores of entities and notes cannot be compared, so their rankings take turns. Each record comes once."""
    merged: dict[int, Hit] = {}
    for hit in filter(None, chain.from_iterable(zip_longest(*rankings))):
        first = merged.setdefault(hit.node.seq, hit)
        if (bool(hit.snippet.spans), bool(hit.snippet.text)) > (bool(first.snippet.spans), bool(first.snippet.text)):
            merged[hit.node.seq] = first._replace(snippet=hit.snippet, in_pdf=hit.in_pdf)
    return list(merged.values())


async def find_notes(search: Search, query: str, where: Filter, limit: int, *, by_meaning: bool = True) -> list[Hit]:
    found = await search.find(NOTES, query, where, limit, by_meaning=by_meaning)
    return await search.store.read(lambda reader: as_pages(reader, found.hits, found.words))


async def entities_and_pages(search: Search, query: str, where: Filter, limit: int) -> list[Hit]:
    """The entities that pass the filter, by their own text or that of their page."""
    entities, pages = await asyncio.gather(
        search.find(ENTITIES, query, where, limit), find_notes(search, query, Filter().live().page_of(where), limit)
    )
    return in_turns(entities.hits, pages)[:limit]
