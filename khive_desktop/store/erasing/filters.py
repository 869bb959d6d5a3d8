"""A view's filters quote the values that they keep or hide, and such a value may have been an erased record's."""

from collections.abc import Iterable
from typing import Any

import orjson

from khive_desktop.store.erasing.history import ERASED
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction

_PATH = "'$.filters.columns'"
# Their values are worked out, and quote nobody.
_COUNTED = ("edges", "weight", "created", "updated", "measure.degree", "measure.component")
_TEXTS = {
    "entities": ("name", "description", "properties"),
    "notes": ("name", "content", "properties"),
    "edges": ("metadata",),
}


def blank_filters(tx: Transaction) -> None:
    """Call it once the records are gone."""
    saved = tx.db.execute(f"SELECT view_seq, settings -> {_PATH} AS found FROM view_states WHERE found NOTNULL")
    for view_seq, found in saved.fetchall():
        blanked = dumps(without_erased(tx, orjson.loads(found)))
        update = f"UPDATE view_states SET settings = json_set(settings, {_PATH}, json(?)) WHERE view_seq = ?"
        tx.db.execute(update, [blanked, view_seq])


def without_erased(reader: Reader, filters: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """A value that no record has any more is blanked. Dropping it might let everything pass."""

    def blanked(values: list[str]) -> list[str]:
        return [value if _is_held(reader, value) else ERASED for value in values]

    return [
        each
        if each["key"].removeprefix("edge.") in _COUNTED
        else each | {name: blanked(each[name]) for name in ("kept", "hidden") if name in each}
        for each in filters
    ]


def _is_held(reader: Reader, value: str) -> bool:
    for table, columns in _TEXTS.items():
        holds = " OR ".join(f"instr({column}, ?1) OR instr({column}, ?2)" for column in columns)
        if reader.db.execute(f"SELECT 1 FROM {table} WHERE {holds} LIMIT 1", [value, dumps(value)[1:-1]]).fetchone():
            return True
    return not value.strip()
