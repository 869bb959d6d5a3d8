"""Finds a work as people cite it: by authors and a year, with or without words of its title."""

import re
from collections.abc import Sequence

from khive_desktop.model.records import Node, is_live
from khive_desktop.model.sought_values import answers, property_key
from khive_desktop.model.text import words_of
from khive_desktop.search.text import FILLER_WORDS
from khive_desktop.store import listing, search_conditions
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.search_conditions import Condition, any_of, as_phrase
from khive_desktop.store.tables import ENTITIES, Table

_AUTHOR_PROPERTIES = ("author", "authors")
_AUTHOR_RELATIONS = ("introduced_by", *_AUTHOR_PROPERTIES)
_YEAR_PROPERTIES = ("year", "date", "published", "issued")
_YEAR = re.compile(r"((?:1[4-9]|20)\d\d)[a-z]?")
_BETWEEN_AUTHORS = re.compile(r";| and ")
_MOST_WORDS, _MOST_WORKS = 6, 50


def by_author(table: Table[Node], name: str) -> Condition:
    in_property = search_conditions.with_property(table, _AUTHOR_PROPERTIES, name)
    return any_of(search_conditions.leading_to(_AUTHOR_RELATIONS, name), in_property)


def of_year(table: Table[Node], years: str) -> Condition:
    return search_conditions.with_property(table, _YEAR_PROPERTIES, years)


def cited(reader: Reader, table: Table[Node], query: str, where: Filter) -> list[Node]:
    """Works of the year whose authors have one of the other words, and whose title the rest. First authors lead."""
    typed = words_of(query)
    years = [year[1] for year in map(_YEAR.fullmatch, typed) if year]
    words = [word for word in typed if not _YEAR.fullmatch(word) and word not in ("et", "al", "and")]
    if table is not ENTITIES or len(years) != 1 or not 0 < len(words) <= _MOST_WORDS:
        return []
    # A function word may be a name, such as He, so it is only let off where there are others.
    needed = [word for word in words if word not in FILLER_WORDS] or words
    wanted = where.copy()
    for word in needed:
        # The index narrows it down, so that few records' properties are read.
        indexed = search_conditions.leading_to(_AUTHOR_RELATIONS, word), search_conditions.indexed_with(as_phrase(word))
        wanted.meeting(any_of(*indexed))
    wanted.meeting(of_year(table, years[0])).meeting(any_of(*(by_author(table, word) for word in words)))
    for word in needed:
        wanted.meeting(any_of(search_conditions.named(word), by_author(table, word)))
    works = listing.in_order(reader, table, wanted, _MOST_WORKS)
    return sorted(works, key=lambda work: not _is_led_by(reader, work, words))


def _is_led_by(reader: Reader, work: Node, words: Sequence[str]) -> bool:
    first = _first_author(reader, work)
    return any(answers(first, word) for word in words)


def _first_author(reader: Reader, work: Node) -> str:
    for name, value in (work.properties or {}).items():
        if property_key(name) in _AUTHOR_PROPERTIES and value:
            return _BETWEEN_AUTHORS.split(str(value[0] if isinstance(value, list) else value))[0]
    edges = filter(is_live, reader.edges_from([work.seq]))
    authorships = [edge for edge in edges if (edge.own_relation or edge.relation) in _AUTHOR_RELATIONS]
    first = min(authorships, key=lambda edge: ((edge.metadata or {}).get("position") != 1, edge.seq), default=None)
    return " ".join(author.name for author in reader.records(ENTITIES, [first.target_seq] if first else []))
