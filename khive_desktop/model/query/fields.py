"""The fields that a query can name."""

from collections.abc import Iterable

from khive_desktop.model.substrate import Substrate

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


def fields_of(substrates: Iterable[Substrate], among: dict[Substrate, tuple[str, ...]]) -> list[str]:
    return list(dict.fromkeys(field for substrate in substrates for field in among[substrate]))
