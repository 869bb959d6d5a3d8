"""The values that lost in a merge. They stay on the survivor, by field, in one property."""

from collections.abc import Iterable, Mapping
from typing import Any

from khive_desktop.model.listed_values import items_of
from khive_desktop.model.values import Json

OTHER_VALUES = "_other_values"
#: The fields that are not properties, under names that none is likely to have.
NAME, SUBTYPE, OWN_KIND, DESCRIPTION = "(name)", "(subtype)", "(kind)", "(description)"


def is_blank(value: Any) -> bool:
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())


def other_values(properties: Json | None) -> dict[str, list[Any]]:
    held = (properties or {}).get(OTHER_VALUES)
    return {key: values for key, values in held.items() if isinstance(values, list)} if isinstance(held, dict) else {}


def _as_read(value: Any) -> str:
    """The year 2020 is the year "2020"."""
    return " ".join(str(value).split())


def _not_in(key: str, current: Any, offered: Iterable[Any]) -> list[Any]:
    held = items_of(key, current)
    said = {_as_read(current)}
    missing = []
    for value in offered:
        items = items_of(key, value)
        is_among = held is not None and items is not None and set(items) <= set(held)
        if not (is_among or is_blank(value) or _as_read(value) in said):
            said.add(_as_read(value))
            missing.append(value)
    return missing


def with_other_values(properties: Json | None, offered: Mapping[str, Iterable[Any]]) -> Json | None:
    """Adds those of the offered values, by field, that the properties do not hold in any way."""
    had = other_values(properties)
    kept = {}
    for key in {**had, **offered}:
        if values := _not_in(key, (properties or {}).get(key), [*had.get(key, ()), *offered.get(key, ())]):
            kept[key] = values
    if kept == had:
        return properties
    rest = {key: value for key, value in (properties or {}).items() if key != OTHER_VALUES}
    return rest | {OTHER_VALUES: kept} if kept else rest


def without_other_values(properties: Json, keys: Iterable[str]) -> Json:
    """Without those of these fields."""
    dropped = set(keys)
    kept = {key: values for key, values in other_values(properties).items() if key not in dropped}
    rest = {key: value for key, value in properties.items() if key != OTHER_VALUES}
    return rest | {OTHER_VALUES: kept} if kept else rest
