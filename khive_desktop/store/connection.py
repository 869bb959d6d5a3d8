"""Connections to SQLCipher, and its errors in our words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from khive_desktop.model.errors import StorageError, WriterBusy
from khive_desktop.model.three_way import same
from khive_desktop.store.keys import StoreKey

if TYPE_CHECKING:
    # sqlcipher3 ships no types, and has the standard module's interface.
    import sqlite3 as sqlite
else:
    import sqlcipher3 as sqlite

Connection = sqlite.Connection
DatabaseError = sqlite.DatabaseError

BUSY_SECONDS = 60.0
# Random UUIDs scatter a bulk insert over their index; with a small cache each page is encrypted many times over.
WRITER_CACHE_MIB = 128
READER_CACHE_MIB = 16


def _holds_pairs(stored: str | None, wanted: str) -> bool:
    """SQL's own comparison takes `true` for 1, and minds the order of a nested object's keys."""
    held = orjson.loads(stored or "{}")
    return all(key in held and same(held[key], value) for key, value in orjson.loads(wanted).items())


def connect(path: Path | None, key: StoreKey | None, *, cache_mib: int, query: str = "mode=rw") -> Connection:
    address = f"{path.absolute().as_uri()}?{query}" if path else ":memory:"
    db = sqlite.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA cipher_log_level = NONE")
        if key:
            db.execute(key.pragma)
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("PRAGMA secure_delete = ON")
        db.create_function("casefold", 1, lambda value: value.casefold() if isinstance(value, str) else value)
        db.create_function("holds_pairs", 2, _holds_pairs)
        if cache_mib:
            db.execute(f"PRAGMA cache_size = {-cache_mib * 1024}")
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if "database is locked" in str(error):
            raise WriterBusy("another program has been writing to this store for too long; try again") from error
        if "malformed" in str(error):
            raise StorageError(f"the store's file is damaged or cut short; go back to a copy ({error})") from error
        raise StorageError(f"the store could not be read or written: {error}") from error


@contextmanager
def transaction(db: Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    with storage_errors():
        db.execute(f"BEGIN {mode}")
        try:
            yield
            db.execute("COMMIT")
        finally:
            db.rollback()
