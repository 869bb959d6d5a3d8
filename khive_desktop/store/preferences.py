"""Named JSON values that belong to one store, outside the journal."""

from typing import Any

import orjson

from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction


def read_preference(reader: Reader, name: str) -> Any:
    row = reader.db.execute("SELECT value FROM preferences WHERE name = ?", [name]).fetchone()
    return orjson.loads(row[0]) if row else None


def write_preference(tx: Transaction, name: str, value: Any) -> None:
    tx.db.execute("INSERT OR REPLACE INTO preferences VALUES (?, ?)", (name, dumps(value)))
