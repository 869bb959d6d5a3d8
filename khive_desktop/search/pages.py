"""A page is an entity whose text is in a note. A person looks for the page, so a hit on that note leads to it."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from khive_desktop.model.pages import is_page_text
from khive_desktop.search import text
from khive_desktop.search.excerpts import marked
from khive_desktop.search.hits import Hit
from khive_desktop.search.hybrid import Found, Search
from khive_desktop.store.folders import page_owners
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES


def as_pages(reader: Reader, hits: Sequence[Hit], words: Sequence[str] = ()) -> list[Hit]:
    """Each hit on a page's text becomes one on its entity, with the snippet that it had."""
    texts = [hit.node.seq for hit in hits if is_page_text(hit.node)]
    owners = page_owners(reader, texts) if texts else {}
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


def together(reader: Reader, query: str, found: Sequence[Found]) -> list[Hit]:
    """In turns. But if a PDF has every word, no hit that lacks one takes its turn before those that have them all."""
    if not any(each.foremost for each in found):
        return in_turns(*(as_pages(reader, each.hits, each.words) for each in found))
    first, rest = [], []
    for each in found:
        whole = each.foremost or text.having_all_words(reader, each.table, query, [hit.node for hit in each.hits])
        first.append(as_pages(reader, [hit for hit in each.hits if hit.node.seq in whole], each.words))
        rest.append(as_pages(reader, [hit for hit in each.hits if hit.node.seq not in whole], each.words))
    return in_turns([*in_turns(*first), *in_turns(*rest)])


async def find_notes(search: Search, query: str, where: Filter, limit: int, *, by_meaning: bool = True) -> list[Hit]:
    found = await search.find(NOTES, query, where, limit, by_meaning=by_meaning)
    return await search.store.read(lambda reader: as_pages(reader, found.hits, found.words))


async def entities_and_pages(search: Search, query: str, where: Filter, limit: int) -> list[Hit]:
    """The entities that pass the filter, by their own text or that of their page."""
    found = await asyncio.gather(
        search.find(ENTITIES, query, where, limit), search.find(NOTES, query, Filter().live().page_of(where), limit)
    )
    return (await search.store.read(lambda reader: together(reader, query, found)))[:limit]
