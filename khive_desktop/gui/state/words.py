"""Records and values in a person's words."""

import csv
import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from khive_desktop.model.text import folded
from khive_desktop.model.time import micros_to_datetime
from khive_desktop.model.values import Json


class Line(NamedTuple):
    """One line of a difference. `before` is given where a value is replaced, and `seq` where it is a live record."""

    field: str
    value: str
    before: str | None = None
    seq: int | None = None
    is_heading: bool = False


def flat_fields(fields: Json) -> dict[tuple[str, ...], str]:
    """A record's fields as text, with each property on its own. Keyed by path, as a property may be called "Name"."""
    flat: dict[tuple[str, ...], str] = {}
    for name, value in fields.items():
        title = name.replace("entity_", "sub").replace("last_", "").capitalize()
        if name in ("properties", "metadata"):
            flat |= {(name, key): value_text(item) for key, item in (value or {}).items()}
        elif name in ("tags", "aliases"):
            flat[title,] = list_text(item["alias"] if name == "aliases" else item for item in value or ())
        else:
            flat[title,] = "" if value is None else value_text(value)
    return flat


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
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return list(dict.fromkeys(filter(None, map(str.strip, cells))))


def when(micros: int) -> str:
    moment = micros_to_datetime(micros).astimezone()
    return moment.strftime("today %H:%M" if moment.date() == datetime.now().date() else "%Y-%m-%d %H:%M")


def by_name(name: str) -> str:
    """For sorting as a person would: without case or accents, and 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), folded(name))


def first_line(label: str) -> str:
    """Of a node's label on the canvas, which for a note is its name and then its text."""
    return label.strip().partition("\n")[0]
