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
#: And these, where the record has such a word.
OWN_WORDS = {Substrate.ENTITY: "own_kind", Substrate.EDGE: "own_relation"}
RETURNABLE = WHOLE | {
    Substrate.ENTITY: (*WHOLE[Substrate.ENTITY], "description", "tags", "own_kind"),
    Substrate.NOTE: (*WHOLE[Substrate.NOTE], "decay_factor", "tags"),
    Substrate.EDGE: (*WHOLE[Substrate.EDGE], "properties", "own_relation"),
}
TESTABLE = {substrate: tuple(f for f in fields if f != "namespace") for substrate, fields in RETURNABLE.items()} | {
    Substrate.EDGE: ("relation", "weight", "properties", "own_relation")
}
NUMBERS = ("weight", "salience", "decay_factor")
#: What each row of a variable-length pattern says of its path.
OF_PATH = ("_depth", "_total_weight")


def fields_of(substrates: Iterable[Substrate], among: dict[Substrate, tuple[str, ...]]) -> list[str]:
    return list(dict.fromkeys(field for substrate in substrates for field in among[substrate]))
