"""The stored entities whose names resemble one that is being typed. Only indexes are read, so it suits each key."""

from collections.abc import Iterator
from string import ascii_lowercase

from rapidfuzz.fuzz import ratio

from khive_desktop.analysis.matching.names import Name, Relation, acronyms, is_number, parse, relate
from khive_desktop.model.records import Entity
from khive_desktop.model.text import folded, indexed
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ENTITIES, dumps

_PER_QUERY = 60
_STEM_LETTERS = 4
_WORDS_SEARCHED = 4
_LONGEST_RESPELT = 24
_IN_TEXT = f"WHERE seq IN (SELECT rowid FROM entities_text WHERE entities_text MATCH ? LIMIT {_PER_QUERY})"
_NAMED = f"WHERE seq IN (SELECT seq FROM entity_names WHERE folded {IN_LIST} LIMIT {_PER_QUERY})"


def look_alikes(reader: Reader, name: str, kind: str | None, limit: int) -> list[Entity]:
    """Closest first, and those of this kind before others. GPT-3 is no look-alike of GPT-4."""
    typed = {is_person: parse(name, is_person=is_person) for is_person in (False, True)}
    if not typed[False].letters:
        return []
    found = reader.select(ENTITIES, _NAMED, dumps([folded(name.strip()), *acronyms(typed[False])]))
    found += reader.select(ENTITIES, _NAMED, dumps(_respellings(folded(name.strip()))))
    for expression in dict.fromkeys(_searches(typed[kind == "person"])):
        found += reader.select(ENTITIES, _IN_TEXT, f"name : ({expression})")
    ranked = []
    for entity in {entity.seq: entity for entity in found}.values():
        is_person = entity.kind == "person"
        names = (parse(each, is_person=is_person) for each in (entity.name, *(a["alias"] for a in entity.aliases)))
        relation, distance = min(_closeness(typed[is_person], each) for each in names)
        other_kind = kind is not None and entity.kind != kind
        if relation <= (Relation.INITIALS if other_kind else Relation.CONTAINED):
            ranked.append((relation, other_kind, distance, entity.seq, entity))
    return [entity for *_, entity in sorted(ranked)[:limit]]


def _closeness(typed: Name, stored: Name) -> tuple[Relation, float]:
    relation = relate(typed, stored)
    fewer, more = sorted((len(typed.words), len(stored.words)))
    if relation == Relation.CONTAINED and (fewer < 2 or 2 * fewer <= more):
        relation = Relation.UNRELATED
    return relation, -ratio(typed.letters, stored.letters)


def _respellings(text: str) -> list[str]:
    """Every text one slip away. A longer name is found by the words that were typed correctly."""
    if not 3 < len(text) <= _LONGEST_RESPELT:
        return []
    cuts = [(text[:at], text[at:]) for at in range(len(text) + 1)]
    letters = ["", " ", "-", *ascii_lowercase]
    changed = [head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)]
    return changed + [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]


def _phrase(word: str) -> str:
    return f'"{indexed(word)}"'


def _searches(name: Name) -> Iterator[str]:
    """From strict to loose, so that a common word cannot crowd out the best matches."""
    longest = sorted(dict.fromkeys(name.words), key=len, reverse=True)[:_WORDS_SEARCHED]
    whole = list(map(_phrase, longest))
    if not whole:
        return
    yield " AND ".join(map(_phrase, name.words))
    yield _phrase(name.letters) if name.letters.isalnum() else whole[0]
    stems = [
        f"{_phrase(word[:_STEM_LETTERS])}*" if word.isalpha() and len(word) > 2 else _phrase(word) for word in longest
    ]
    yield " AND ".join(stems)
    if len(whole) > 1:
        if not is_number(first := name.words[0]):
            yield f"{_phrase(name.words[-1])} AND {_phrase(first[0])}{'*' if len(first) == 1 else ''}"
        for left_out in range(len(whole)):
            yield " AND ".join(whole[:left_out] + whole[left_out + 1 :])
    yield from map(_phrase, acronyms(name))
