"""Records and values in a person's words."""

import csv
import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from khive_desktop.model.time import micros_to_datetime


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def typed_value(text: str, previous: Any = None) -> Any:
    """Text stays text, unless it is exactly how a number, truth value, list or object is shown: "007" stays text."""
    if isinstance(previous, str):
        return text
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


def first_line(label: str) -> str:
    """Of a node's label on the canvas, which for a note is its name and then its text."""
    return label.strip().partition("\n")[0]
