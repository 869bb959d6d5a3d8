"""How the fields of two records combine, and the guards that ask whether they should."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from rapidfuzz.distance import LCSseq

from khive_desktop.model.listed_values import joined_lists
from khive_desktop.model.other_values import (
    DESCRIPTION,
    NAME,
    OTHER_VALUES,
    OWN_KIND,
    SUBTYPE,
    is_blank,
    other_values,
    with_other_values,
)
from khive_desktop.model.pages import PLACEHOLDER_TAG, is_placeholder
from khive_desktop.model.records import Entity, Note
from khive_desktop.model.three_way import carry_over_set
from khive_desktop.model.values import Json, fits_as_alias

Strategy = Literal["prefer_into", "prefer_from", "union"]
ContentStrategy = Literal["append", "prefer_into", "prefer_from"]

N = TypeVar("N", Entity, Note)

CITATION_KEY = "citation_key"
#: The properties that say how a record came to be, and nothing of what it stands for.
BOOKKEEPING = ("_merge_history", "source_id", OTHER_VALUES)
TEXT_SEPARATOR = "\n\n---\n\n"
_LONG_TEXT, _LONGEST_ABSTRACT = 200, 10_000
_COPIED_SHARE, _CLEARLY_FULLER = 0.9, 1.2
_WORD = re.compile(r"\w+")
# Next to a digit, a mark or a space is part of the number.
_TYPESETTING = re.compile(r"(?<!\d)[\s.,;:'\"‘’“”\u00ad\u2010-\u2015-]+(?![\s\d])")


class FailedGuard(NamedTuple):
    guard: str
    compared: list[Any]
    message: str


def failed_guard(into: Entity, duplicate: Entity) -> FailedGuard | None:
    """The first of the guards that `force` skips which the pair fails."""
    if not names_alike(into.name, duplicate.name):
        message = f"the names “{into.name}” and “{duplicate.name}” are not much alike"
        return FailedGuard("name_similarity", [into.name, duplicate.name], message)
    projects: list[Any] = [(entity.properties or {}).get("projects") for entity in (into, duplicate)]
    if all(isinstance(listed, list) and listed for listed in projects):
        ours, theirs = ([p.strip().lower() if isinstance(p, str) else p for p in listed] for listed in projects)
        if not any(project in theirs for project in ours):
            return FailedGuard("project_compatibility", projects, "they belong to different projects")
    return None


def names_alike(first: str, second: str) -> bool:
    shorter, longer = sorted((" ".join(name.lower().split()) for name in (first, second)), key=len)
    if len(shorter) < 3:
        return bool(shorter) and shorter == longer
    a, b = ({name[i : i + 3] for i in range(len(name) - 2)} for name in (shorter, longer))
    return longer.startswith(shorter) or 4 * len(a & b) >= len(a) + len(b)


def merged_properties(into: Json | None, duplicate: Json | None, strategy: Strategy) -> tuple[Json | None, int]:
    """The survivor's properties, and how many keys it gained."""
    if not duplicate:
        return into, 0
    merged, gained = dict(into or {}), 0
    for key, value in duplicate.items():
        if key not in merged:
            merged[key] = value
            gained += 1
        elif strategy == "prefer_from":
            merged[key] = value
        elif strategy == "union" and isinstance(value, dict) and isinstance(merged[key], dict):
            merged[key], nested = merged_properties(merged[key], value, strategy)
            gained += nested
    return merged, gained


def merged_text(into: str | None, duplicate: str | None, strategy: ContentStrategy) -> str | None:
    if strategy == "prefer_from":
        return duplicate
    return into if strategy == "prefer_into" else joined_text([into, duplicate]) or into


def joined_text(texts: Iterable[str | None]) -> str | None:
    """The first text whole, then what the others add. One that an earlier merge has joined counts part by part."""
    kept: list[str] = []
    said: set[str] = set()
    for text in filter(None, texts):
        parts = text.split(TEXT_SEPARATOR)
        kept += [part for part in parts if wording_of(part) not in said]
        said.update(map(wording_of, parts))
    return TEXT_SEPARATOR.join(kept) or None


def wording_of(text: str) -> str:
    """Equal for two copies of an abstract, however each is set. In a short text, one mark can be the point."""
    words = " ".join(text.casefold().split())
    return _TYPESETTING.sub("", words) if len(words) > _LONG_TEXT else words


def fullest_copies(texts: Sequence[str]) -> list[int]:
    """The places of the texts to keep. Of near copies of one abstract, the first stays, unless it is cut short."""
    words = [_WORD.findall(text.casefold()) if _LONG_TEXT < len(text) <= _LONGEST_ABSTRACT else [] for text in texts]
    kept: list[int] = []
    for place, ours in enumerate(words):
        rival = next((other for other in kept if _are_near_copies(ours, words[other])), None)
        if rival is None:
            kept.append(place)
        elif len(ours) > _CLEARLY_FULLER * len(words[rival]):
            kept[kept.index(rival)] = place
    return kept


def _are_near_copies(one: list[str], other: list[str]) -> bool:
    return bool(one and other) and LCSseq.similarity(one, other) >= _COPIED_SHARE * min(len(one), len(other))


def _with_each_abstract_once(entity: Entity) -> Entity:
    """A near copy may differ in something that matters, so it becomes one of the other values."""
    parts = (entity.description or "").split(TEXT_SEPARATOR)
    kept = fullest_copies(parts)
    if len(kept) == len(parts):
        return entity
    lost = [part for place, part in enumerate(parts) if place not in kept]
    return entity._replace(
        description=TEXT_SEPARATOR.join(parts[place] for place in kept),
        properties=with_other_values(entity.properties, {DESCRIPTION: lost}),
    )


def tidy_aliases(name: str, aliases: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """Sorted, without repeats (the first stays), the name itself, or what is too long to be an alias."""
    kept: dict[str, dict[str, str]] = {}
    for entry in aliases:
        if entry["alias"] != name and fits_as_alias(entry["alias"]):
            kept.setdefault(entry["alias"], entry)
    return [kept[alias] for alias in sorted(kept)]


def merged_entity(into: Entity, duplicate: Entity, strategy: Strategy, content: ContentStrategy) -> Entity:
    name = duplicate.name if strategy == "prefer_from" else into.name
    gained = (into.name, duplicate.name, *(entry["alias"] for entry in duplicate.aliases))
    tags = carry_over_set(into.tags, (), list(dict.fromkeys(duplicate.tags)))
    if is_placeholder(into) != is_placeholder(duplicate):
        tags.remove(PLACEHOLDER_TAG)
    merged = into._replace(
        name=name,
        description=merged_text(into.description, duplicate.description, content),
        properties=merged_properties(into.properties, duplicate.properties, strategy)[0],
        own_kind=(duplicate.own_kind if strategy == "prefer_from" else None) or into.own_kind or duplicate.own_kind,
        tags=tags,
        aliases=tidy_aliases(name, [*into.aliases, *({"alias": alias, "origin": "merge"} for alias in gained)]),
        keys=list(dict.fromkeys([*into.keys, *duplicate.keys])),
    )
    if merged.description not in (into.description, duplicate.description):
        merged = _with_each_abstract_once(merged)
    return cited_as_all(merged, [into, duplicate])


def cited_as_all(merged: Entity, members: Iterable[Entity]) -> Entity:
    """Each citation key that is not the survivor's own is its alias `@key`, by which pages and exports know it."""
    own = {"alias": _citation_of(merged), "origin": "merge"}
    gained = ({"alias": _citation_of(member), "origin": "merge"} for member in members)
    aliases = (entry for entry in (*merged.aliases, *gained) if entry != own)
    return merged._replace(aliases=tidy_aliases(merged.name, aliases))


def _citation_of(entity: Entity) -> str:
    key = (entity.properties or {}).get(CITATION_KEY)
    return "" if is_blank(key) else f"@{key}"


def keeping_what_lost(merged: N, members: Iterable[N]) -> N:
    """Whatever the members say and `merged` does not becomes one of its other values."""
    names = {merged.name}
    if isinstance(merged, Entity):
        names.update(entry["alias"] for entry in merged.aliases)
    offered: dict[str, list[Any]] = defaultdict(list)
    for member in members:
        said = {key: value for key, value in (member.properties or {}).items() if key not in BOOKKEEPING}
        if member.name not in names:
            said[NAME] = member.name
        if isinstance(member, Entity) and isinstance(merged, Entity):
            if member.entity_type != merged.entity_type:
                said[SUBTYPE] = member.entity_type
            if member.own_kind != merged.own_kind:
                said[OWN_KIND] = member.own_kind
            if _citation_of(member) in names:
                said.pop(CITATION_KEY, None)
        for key, value in said.items():
            offered[key].append(value)
        for key, values in other_values(member.properties).items():
            offered[key] += values
    return merged._replace(properties=with_other_values(merged.properties, offered))


def dropping_nothing(merged: N, duplicate: N, *, joins_arrays: bool) -> N:
    """Fills the survivor's blanks from the duplicate, joins their lists, and keeps the values that lose."""
    properties = dict(merged.properties or {})
    for key, value in (duplicate.properties or {}).items():
        ours = properties.get(key)
        if key in BOOKKEEPING or is_blank(value):
            continue
        if is_blank(ours):
            properties[key] = value
        elif joins_arrays or not isinstance(ours, list):
            properties[key] = joined_lists(key, [ours, value]) or ours
    return keeping_what_lost(merged._replace(properties=properties or merged.properties), [duplicate])


def merged_note(into: Note, duplicate: Note, strategy: Strategy, content: ContentStrategy, now: int) -> Note:
    first, second = (duplicate, into) if strategy == "prefer_from" else (into, duplicate)
    properties = merged_properties(into.properties, duplicate.properties, strategy)[0] or {}
    history = (into.properties or {}).get("_merge_history")
    entry = {
        "merged_from": duplicate.id,
        "merged_at": now,
        "strategy": strategy.title().replace("_", ""),
        "content_strategy": content.title().replace("_", ""),
    }
    return into._replace(
        name=first.name or second.name,
        content=merged_text(into.content, duplicate.content, content) or "",
        properties=properties | {"_merge_history": [*(history if isinstance(history, list) else []), entry]},
        salience=max((note.salience for note in (into, duplicate) if note.salience is not None), default=None),
        expires_at=max((note.expires_at for note in (into, duplicate) if note.expires_at is not None), default=None),
    )
