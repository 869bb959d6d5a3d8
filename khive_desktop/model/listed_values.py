"""Properties that hold a list of things, as an array of texts or as a bibliography writes it: `groups = {A, B}`."""

import re
from collections.abc import Iterable
from typing import Any

_SEPARATORS = {"groups": ", ", "collections": ", ", "isbn": ", ", "issn": ", ", "ids": ", ", "file": ";"}
# Two spellings of one list of people are no longer list.
_OF_PEOPLE = re.compile("author|editor|translator|creator", re.IGNORECASE)


def items_of(key: str, value: Any) -> list[str] | None:
    """`None` if the value is not such a list."""
    if isinstance(value, list):
        return value if all(isinstance(item, str) for item in value) and not _OF_PEOPLE.search(key) else None
    if isinstance(value, str) and (separator := _SEPARATORS.get(key.lower())):
        items = re.split(rf"(?<!\\){separator.strip()}", value)
        return [item.strip() for item in items if item.strip()]
    return None


def written_like(model: Any, key: str, items: Iterable[str]) -> list[str] | str:
    """As an array or as a text, whichever `model` is."""
    return _SEPARATORS[key.lower()].join(items) if isinstance(model, str) else list(items)


def joined_lists(key: str, values: list[Any]) -> list[str] | str | None:
    """The first with what the others add, or `None` unless all are lists."""
    joined: dict[str, None] = {}
    for value in values:
        if (items := items_of(key, value)) is None:
            return None
        joined |= dict.fromkeys(items)
    first: list[str] | str = values[0]
    return first if joined.keys() == set(items_of(key, first) or ()) else written_like(first, key, joined)
