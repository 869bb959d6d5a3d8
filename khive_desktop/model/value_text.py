"""A stored value as a person reads and types it."""

import json
import re
from collections.abc import Iterable
from typing import Any

from khive_desktop.model.text import folded

_DIGITS = re.compile(r"\d+")
# The module `csv` refuses a long cell.
_ITEM = re.compile(r' *+(?:"((?:[^"]|"")*+)"?)?([^,]*),?')


def _is_list_of_words(value: Any) -> bool:
    return (
        isinstance(value, list) and bool(value) and all(isinstance(item, str) and item.isprintable() for item in value)
    )


def value_text(value: Any) -> str:
    if _is_list_of_words(value):
        return list_text(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def typed_value(text: str, previous: Any = None) -> Any:
    """Text stays text, unless it is exactly how a number, truth value, list or object is shown: "007" stays text."""
    if isinstance(previous, str):
        return text
    if _is_list_of_words(previous):
        return typed_list(text)
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, list | dict) or value_text(value) == text else text


def list_text(items: Iterable[str]) -> str:
    """Separated by commas. An item that holds a comma is put in quotes."""
    return ", ".join('"' + item.replace('"', '""') + '"' if {",", '"'} & set(item) else item for item in items)


def typed_list(text: str) -> list[str]:
    cells = (quoted.replace('""', '"') + plain for quoted, plain in _ITEM.findall(" ".join(text.splitlines())))
    return list(dict.fromkeys(filter(None, map(str.strip, cells))))


def by_name(name: str) -> str:
    """For sorting as a person would: without case or accents, and 2 before 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), folded(name))
