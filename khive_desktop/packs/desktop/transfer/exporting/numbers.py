"""A table's cells are stored as text. Formats with typed columns get those of a numeric property as numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.flat import may_have_a_column
from khive_desktop.model.property_types import Property, PropertyType
from khive_desktop.model.readings import as_number, is_mark_in_doubt
from khive_desktop.store import properties
from khive_desktop.store.reader import Reader

R = TypeVar("R", ArchivedEntity, ArchivedEdge)

_YEAR = re.compile(r"-?[0-9]{3,4}")
# A double would lose its last digits.
_LONG_WHOLE = re.compile(r"[+-]?[0-9]{16,}")


def _described(reader: Reader, archive: Archive) -> list[Property]:
    """By all the store's values, of which the archive may have too few to tell."""
    records: list[ArchivedEntity | ArchivedEdge] = [*archive.entities, *archive.edges]
    names = {name for record in records for name in record.properties or ()}
    return list(properties.named(reader, (name for name in names if may_have_a_column(name, 0))).values())


def types_in_a_workbook(reader: Reader, archive: Archive) -> dict[str, PropertyType]:
    """Among decimal commas `1.250` is over a thousand, which a cell that looks like it would not be."""
    with_commas = (each.name for each in _described(reader, archive) if "," in each.notation.decimal)
    return properties.set_types(reader) | dict.fromkeys(with_commas, "text")


def with_numbers(reader: Reader, archive: Archive) -> Archive:
    numeric = [
        each
        for each in _described(reader, archive)
        # A row's id only looks like a number.
        if each.type in ("number", "date") and (each.is_set or each.name != "source_id")
    ]
    return replace(archive, entities=_converted(archive.entities, numeric), edges=_converted(archive.edges, numeric))


def _converted(records: Sequence[R], numeric: list[Property]) -> list[R]:
    held = [dict(record.properties or {}) for record in records]
    for prop in numeric:
        holders = [each for each in held if prop.name in each]
        numbers = _numbers([each[prop.name] for each in holders], prop)
        for each, number in zip(holders, numbers, strict=False):
            if number is not None:
                each[prop.name] = number
    return [replace(each, properties=new) if new else each for each, new in zip(records, held, strict=True)]


def _numbers(values: list[Any], prop: Property) -> list[int | float | None]:
    """All of one type, with `None` for what is no number; or none at all, if the column is better left as text."""
    if prop.type == "date" and not all(_YEAR.fullmatch(str(value)) for value in values):
        return []
    if not prop.is_set and any(is_mark_in_doubt(value, prop.notation) for value in values):
        return []
    numbers = [as_number(value, prop.notation) for value in values]
    if not any(isinstance(number, float) for number in numbers):
        return numbers
    if not prop.is_set and any(_LONG_WHOLE.fullmatch(str(value)) for value in values):
        return []
    return [None if number is None else float(number) for number in numbers]
