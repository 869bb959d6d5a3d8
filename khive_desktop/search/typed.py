"""A search as a person types it: words, with `kind:` and `tag:` filters among them, over entities and notes at once."""

import asyncio
import re
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.records import Node
from khive_desktop.search.hits import Hit
from khive_desktop.search.hybrid import Search
from khive_desktop.search.pages import as_pages, find_notes, in_turns
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES, NOTES, Table
from khive_desktop.store.vocabulary import read_vocabulary

_FILTER = re.compile(r'(?<!\S)(kind|tag):(?:"([^"]*)"?|(\S*))', re.IGNORECASE)
_MOST_TAGS = 100
ANY_ENTITY, ANY_NOTE = "entity", "note"
_CLOSE_IN_MEANING, _MOST_DISTANT = 0.45, 5


class Unfinished(NamedTuple):
    """A filter at the very end of the line, which starts at `place`."""

    name: str
    value: str
    place: int


class Typed(NamedTuple):
    """A record must be of the last `kind` named, and have all the `tags`."""

    words: str
    kind: str = ""
    tags: tuple[str, ...] = ()
    unfinished: Unfinished | None = None

    @classmethod
    def parse(cls, line: str) -> "Typed":
        filters = [
            Unfinished(each[1].lower(), each[2] or each[3] or "", each.start()) for each in _FILTER.finditer(line)
        ]
        kinds, tags = ([each.value for each in filters if each.name == name and each.value] for name in ("kind", "tag"))
        at_end = next((each for each in filters[-1:] if _FILTER.fullmatch(line, each.place)), None)
        return cls(" ".join(_FILTER.sub("", line).split()), kinds[-1].lower() if kinds else "", tuple(tags), at_end)

    @property
    def is_filtered(self) -> bool:
        return bool(self.kind or self.tags)


def written(name: str, value: str) -> str:
    return f'{name}:"{value}"' if len(value.split()) > 1 else f"{name}:{value}"


def _scopes(typed: Typed, ontology: Ontology, words: Vocabulary) -> list[tuple[Table[Node], Filter]]:
    def where(table: Table[Node], kind: str | None = None) -> Filter:
        narrowed = Filter().live().equal("kind", kind)
        # Unshared memories are found only by asking for memories.
        if table is NOTES and kind != MEMORY:
            narrowed.shared()
        for tag in typed.tags:
            narrowed.tagged(table, [tag])
        return narrowed

    if len(typed.tags) > _MOST_TAGS:
        raise InvalidInput(f"a search names at most {_MOST_TAGS} tags")
    if not typed.is_filtered:
        return [(ENTITIES, where(ENTITIES)), (NOTES, where(NOTES))]
    if typed.kind == ANY_NOTE or typed.kind in ontology.note_kinds:
        return [(NOTES, where(NOTES, None if typed.kind == ANY_NOTE else typed.kind))]
    if ontology.find_entity_kind(typed.kind) or words.kind(typed.kind):
        meant = ontology.entity_kind_in(words, typed.kind)
        entities = where(ENTITIES, meant.base).of_own_kind(meant.own, meant.implied_type)
    elif typed.kind in ("", ANY_ENTITY):
        entities = where(ENTITIES)
    else:
        raise InvalidInput(f"no kind is called “{typed.kind}”")
    scopes: list[tuple[Table[Node], Filter]] = [(ENTITIES, entities), (NOTES, Filter().live().page_of(entities))]
    return scopes if typed.kind else [*scopes, (NOTES, where(NOTES))]


async def find_typed(search: Search, ontology: Ontology, typed: Typed, limit: int, *, by_meaning: bool) -> list[Hit]:
    """Filters with no words list the newest records that pass them."""

    async def within(table: Table[Node], where: Filter) -> list[Hit]:
        if not typed.words:
            return await search.store.read(
                lambda reader: as_pages(
                    reader, [Hit.of(each, 0, "text") for each in listing.page(reader, table, where, limit)]
                )
            )
        if table is NOTES:
            return await find_notes(search, typed.words, where, limit, by_meaning=by_meaning)
        return (await search.find(table, typed.words, where, limit, by_meaning=by_meaning)).hits

    words = await search.store.read(read_vocabulary) if typed.kind else NO_WORDS
    hits = in_turns(*await asyncio.gather(*(within(*scope) for scope in _scopes(typed, ontology, words))))
    # Each ranking has its nearest in meaning, however far off, and those must not push out another's real matches.
    distant = [hit for hit in hits if hit.source == "vector" and hit.similarity < _CLOSE_IN_MEANING]
    nearest = sorted(distant, key=lambda hit: -hit.similarity)[:_MOST_DISTANT]
    return [*(hit for hit in hits if hit not in distant), *nearest][:limit]
