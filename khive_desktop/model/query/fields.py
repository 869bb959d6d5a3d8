"""The fields that a query can name, and their values."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from khive_desktop.model.records import Endpoint, Note
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.time import micros_to_iso

TIMES = ("created_at", "updated_at")
#: What returning a whole record gives.
WHOLE = {
    Substrate.ENTITY: ("id", "namespace", "kind", "entity_type", "name", "properties", *TIMES),
    Substrate.NOTE: ("id", "namespace", "kind", "status", "name", "content", "salience", "properties", *TIMES),
    Substrate.EDGE: ("id", "source", "target", "relation", "weight"),
    Substrate.EVENT: ("id", "namespace", "kind", "verb", "substrate", "actor", "outcome", "created_at"),
}
RETURNABLE = WHOLE | {
    Substrate.ENTITY: (*WHOLE[Substrate.ENTITY], "description"),
    Substrate.NOTE: (*WHOLE[Substrate.NOTE], "decay_factor"),
}
TESTABLE = {
    substrate: ("relation", "weight") if substrate == Substrate.EDGE else tuple(f for f in fields if f != "namespace")
    for substrate, fields in RETURNABLE.items()
}

# The records of one import or step have the same times.
_iso = lru_cache(maxsize=1024)(micros_to_iso)


def fields_of(substrates: Iterable[Substrate], among: dict[Substrate, tuple[str, ...]]) -> list[str]:
    return list(dict.fromkeys(field for substrate in substrates for field in among[substrate]))


def value_of(record: Endpoint, field: str) -> Any:
    """As `get` shows it, or None if this sort of record has no such field."""
    if field == "status" and isinstance(record, Note) and (own := (record.properties or {}).get(field)) is not None:
        return own
    value = getattr(record, f"{field}_id" if field in ("source", "target") else field, None)
    return _iso(value) if field in TIMES and value is not None else value
