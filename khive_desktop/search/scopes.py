"""Turns a typed search into the filters within which its words are looked for."""

from functools import cache, partial
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.readings import ALONE
from khive_desktop.model.records import Node
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.sought_values import may_depend_on_notation, property_key
from khive_desktop.search import citations
from khive_desktop.search.line import FILTER_NAMES, Term, Typed
from khive_desktop.store import search_conditions
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.search_conditions import IS_NO_PAGE_TEXT, Condition, any_of, as_phrase
from khive_desktop.store.tables import ENTITIES, NOTES, Table
from khive_desktop.store.vocabulary import read_vocabulary

ANY_ENTITY, ANY_NOTE = "entity", "note"
_MOST_TERMS = 100
_NAMES = ("name", "title")


class Scope(NamedTuple):
    table: Table[Node]
    where: Filter


def scopes_of(reader: Reader, ontology: Ontology, typed: Typed) -> tuple[str, list[Scope]]:
    """The words, and where to look. A `name:value` whose name nothing has, as in "Re:Zero", is among the words."""
    if len(typed.terms) > _MOST_TERMS:
        raise InvalidInput(f"a search names at most {_MOST_TERMS} tags, phrases and other filters")
    maker = _Maker(reader, ontology, read_vocabulary(reader) if typed.is_filtered else NO_WORDS)
    unknown = {name for name in {term.name for term in typed.terms} if not maker.knows(name)}
    words, terms = [typed.words], []
    for term in typed.terms:
        if term.name not in unknown:
            terms.append(term)
        elif term.is_excluded:
            terms.append(Term("", f"{term.name} {term.value}", is_excluded=True))
        else:
            words.append(f"{term.name}:{term.value}")
    return " ".join(words).strip(), maker.scopes(typed.kind, terms)


class _Maker:
    def __init__(self, reader: Reader, ontology: Ontology, words: Vocabulary) -> None:
        self._reader = reader
        self._notation_under = cache(partial(search_conditions.notation_under, reader))
        self._ontology = ontology
        self._words = words
        self._relations = {property_key(name): name for name in (*RELATIONS, *(word.name for word in words.relations))}

    def knows(self, name: str) -> bool:
        key = property_key(name)
        is_built_in = name in ("", *FILTER_NAMES, *_NAMES) or key in self._relations
        return is_built_in or search_conditions.has_property(self._reader, key)

    def scopes(self, kind: str, terms: list[Term]) -> list[Scope]:
        entities, notes = (self._meeting(table, kind, terms) for table in (ENTITIES, NOTES))
        # Unshared memories are found only by asking for memories.
        if kind != MEMORY:
            notes.shared()
        if not kind and not terms:
            return [Scope(ENTITIES, entities), Scope(NOTES, notes)]
        if self._is_of_notes(kind):
            return [Scope(NOTES, notes)]
        # A page's text is judged by its entity.
        of_entities = [Scope(ENTITIES, entities), Scope(NOTES, Filter().live().page_of(entities))]
        return of_entities if kind else [*of_entities, Scope(NOTES, notes.meeting(IS_NO_PAGE_TEXT))]

    def _meeting(self, table: Table[Node], kind: str, terms: list[Term]) -> Filter:
        where = Filter().live()
        for term in [Term("kind", kind), *terms] if kind else terms:
            condition = self._condition(table, term)
            where.meeting(condition.negated() if term.is_excluded else condition)
        return where

    def _condition(self, table: Table[Node], term: Term) -> Condition:
        match term.name:
            case "":
                return search_conditions.holding(table, as_phrase(term.value))
            case "kind":
                return self._of_kind(table, term.value.lower())
            case "tag":
                return Filter().tagged(table, [term.value]).condition
            case "author":
                return citations.by_author(table, term.value)
            case "year":
                return citations.of_year(table, term.value)
        key = property_key(term.name)
        notation = self._notation_under(key) if may_depend_on_notation(term.value) else ALONE
        ways = [search_conditions.with_property(table, [key], term.value, notation)]
        if term.name in _NAMES:
            ways.append(search_conditions.named(term.value))
        if key in self._relations:
            ways.append(search_conditions.leading_to([self._relations[key]], term.value))
        return any_of(*ways)

    def _is_of_notes(self, kind: str) -> bool:
        return kind == ANY_NOTE or kind in self._ontology.note_kinds

    def _of_kind(self, table: Table[Node], kind: str) -> Condition:
        if kind in (ANY_ENTITY, ANY_NOTE):
            where = Filter()
        elif self._is_of_notes(kind):
            where = Filter().equal("kind", kind)
        elif self._ontology.find_entity_kind(kind) or self._words.kind(kind):
            meant = self._ontology.entity_kind_in(self._words, kind)
            where = Filter().equal("kind", meant.base).of_own_kind(meant.own, meant.implied_type)
        else:
            raise InvalidInput(f"no kind is called “{kind}”")
        return where.condition if self._is_of_notes(kind) == (table is NOTES) else Condition("0")
