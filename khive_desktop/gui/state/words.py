"""Records and values in a person's words."""

from datetime import datetime
from typing import NamedTuple

from khive_desktop.model.time import in_local_time, micros_to_datetime
from khive_desktop.model.value_text import by_name, list_text, typed_list, typed_value, value_text
from khive_desktop.model.values import Json

__all__ = [
    "Line",
    "by_name",
    "first_line",
    "flat_fields",
    "list_text",
    "typed_list",
    "typed_value",
    "value_text",
    "when",
]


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


def when(micros: int) -> str:
    moment = in_local_time(micros_to_datetime(micros))
    return moment.strftime("today %H:%M" if moment.date() == datetime.now().date() else "%Y-%m-%d %H:%M")


def first_line(label: str) -> str:
    """Of a node's label on the canvas, which for a note is its name and then its text."""
    return label.strip().partition("\n")[0]
