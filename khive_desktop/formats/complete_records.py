"""Records as the complete export has them: every column but the store's own numbers, and times as text."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from khive_desktop.model.choices import ANY, Binding, Profile
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import TIME_FIELDS, Entity, Record
from khive_desktop.model.time import iso_to_micros, micros_to_iso
from khive_desktop.model.values import MAX_NESTING, Json, check_json, check_namespace, full_id

R = TypeVar("R", bound=Record)
T = TypeVar("T")

# Provenance and folded edges wrap the user's values in a few levels of their own.
_WRAPPING_LEVELS = 8
# Leaves room to count on.
_LAST_VERSION = 2**53

_shape: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_as_text = lru_cache(maxsize=1024)(micros_to_iso)
_as_micros = lru_cache(maxsize=1024)(iso_to_micros)


def exported(record: Record) -> Json:
    fields = {name: value for name, value in record._asdict().items() if value is not None and not name.endswith("seq")}
    if isinstance(record, Entity):
        fields.pop("content_ref", None)
    return fields | {name: _as_text(fields[name]) for name in TIME_FIELDS if name in fields}


def imported(kind: type[R], fields: Json) -> R:
    """The record, checked. Its seqs are 0: they are the importer's to give."""
    try:
        times = {name: _as_micros(fields[name]) for name in TIME_FIELDS if fields.get(name) is not None}
    except (ValueError, TypeError, AttributeError):
        raise InvalidInput("a time is not one such as 2026-03-04T09:30:00Z") from None
    seqs = {name: 0 for name in kind._fields if name.endswith("seq")}
    record: R = checked(_shape(kind), fields | times | seqs)
    values = record._asdict()
    if "id" in values and not isinstance(record, Profile) and full_id(values["id"]) != values["id"]:
        raise InvalidInput(f'id "{values["id"][:40]}" is not a UUID in lower case')
    if not 0 <= values.get("version", 0) <= _LAST_VERSION:
        raise InvalidInput("version is out of range")
    if "namespace" in values and not (isinstance(record, Binding) and record.namespace == ANY):
        check_namespace(values["namespace"])
    for name, value in fields.items():
        if not isinstance(value, str):
            check_json(value, name, MAX_NESTING + _WRAPPING_LEVELS)
    return record


def checked(shape: TypeAdapter[T], value: Any) -> T:
    try:
        return shape.validate_python(value, strict=True)
    except ValidationError as failure:
        error = failure.errors()[0]
        raise InvalidInput(f"{'.'.join(map(str, error['loc']))}: {error['msg'].lower()}") from None
