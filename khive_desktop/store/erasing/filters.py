"""A view's filters quote the values that they keep or hide, and such a value may have been an erased record's."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from khive_desktop.model.text import words_of
from khive_desktop.store.erasing.history import ERASED
from khive_desktop.store.reader import Reader
from khive_desktop.store.search_conditions import as_phrase
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction

_PATH = "'$.filters.columns'"
# Their values are worked out, and quote nobody.
_COUNTED = ("edges", "weight", "created", "updated", "passage", "measure.degree", "measure.component")
_SEARCH = "search"
_KIND_OR_FILTER_NAME = re.compile(r"\bkind:\S*|\b(?:tag|author|year|name|title):", re.IGNORECASE)
_INDEXES = ("entities_text", "notes_text", "pdf_pages_text")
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

    def blanked(key: str, values: list[str]) -> list[str]:
        is_held = _has_every_word if key == _SEARCH else _is_held
        return [value if is_held(reader, value) else ERASED for value in values]

    return [
        each
        if each["key"].removeprefix("edge.") in _COUNTED
        else each | {name: blanked(each["key"], each[name]) for name in ("kept", "hidden") if name in each}
        for each in filters
    ]


def _has_every_word(reader: Reader, search: str) -> bool:
    """No record need hold a search's line as it was typed."""
    in_an_index = " UNION ALL ".join(f"SELECT 1 FROM {index} WHERE {index} MATCH ?1" for index in _INDEXES)
    return all(
        reader.db.execute(f"{in_an_index} LIMIT 1", [as_phrase(word)]).fetchone() or _is_held(reader, word)
        for word in words_of(_KIND_OR_FILTER_NAME.sub(" ", search))
    )


def _is_held(reader: Reader, value: str) -> bool:
    for table, columns in _TEXTS.items():
        holds = " OR ".join(f"instr({column}, ?1) OR instr({column}, ?2)" for column in columns)
        if reader.db.execute(f"SELECT 1 FROM {table} WHERE {holds} LIMIT 1", [value, dumps(value)[1:-1]]).fetchone():
            return True
    return not value.strip()
