"""The readings of values, as functions for SQL. `type_name` is what `json_type` or `typeof` says of the value."""

from collections.abc import Callable
from typing import Any

import orjson

from khive_desktop.model.other_values import is_blank
from khive_desktop.model.readings import Notation, as_boolean, as_date, as_list, as_number
from khive_desktop.model.sought_values import answers, property_key
from khive_desktop.model.value_text import value_text


def _stored(value: Any, type_name: str | None) -> Any:
    if type_name in ("true", "false"):
        return type_name == "true"
    return orjson.loads(value) if type_name in ("array", "object") else value


def _as_truth(text: str) -> bool | None:
    """As the number 1 is not `true`, neither is the text."""
    return None if as_number(text) is not None else as_boolean(text)


def _date_start(value: Any, type_name: str | None, *notation: str) -> float | None:
    return date.start if (date := as_date(_stored(value, type_name), Notation(*notation))) else None


def _answers(value: Any, type_name: str | None, sought: str, *notation: str) -> bool:
    return answers(_stored(value, type_name), sought, Notation(*notation))


def _items(value: Any, type_name: str | None) -> list[Any]:
    stored = _stored(value, type_name)
    return [item for item in (stored if isinstance(stored, list) else [stored]) if not is_blank(item)]


def _is_written_as(value: Any, type_name: str | None, listed: str) -> bool:
    return not set(map(value_text, _items(value, type_name))).isdisjoint(orjson.loads(listed))


def _has_item(value: Any, type_name: str | None, listed: str) -> bool:
    return not set(as_list(_stored(value, type_name)) or ()).isdisjoint(orjson.loads(listed))


SQL_READINGS: dict[str, Callable[..., Any]] = {
    "as_number": lambda value, decimal: as_number(value, Notation(decimal)),
    "as_truth": _as_truth,
    "date_start": _date_start,
    "is_filled": lambda value, type_name: bool(_items(value, type_name)),
    "is_written_as": _is_written_as,
    "has_item": _has_item,
    "answers": _answers,
    "property_key": property_key,
}
