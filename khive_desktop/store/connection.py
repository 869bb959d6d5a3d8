"""Connections to SQLCipher, and its errors in our words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from khive_desktop.model.errors import Damaged, KhiveError, NoRoom, ReadOnly, StorageError, WriterBusy
from khive_desktop.model.text import folded
from khive_desktop.model.three_way import same
from khive_desktop.store import locks
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log_mark import mark_log_due
from khive_desktop.store.sql_readings import SQL_READINGS
from khive_desktop.system.paths import sqlite_address

if TYPE_CHECKING:
    # sqlcipher3 ships no types, and has the standard module's interface.
    import sqlite3 as sqlite
else:
    import sqlcipher3 as sqlite

    locks.secure(sqlite._sqlite3.__file__)

DatabaseError = sqlite.DatabaseError

BUSY_SECONDS = 60.0
# Random UUIDs scatter a bulk insert over their index; with a small cache each page is encrypted many times over.
WRITER_CACHE_MIB = 128
READER_CACHE_MIB = 16

_DAMAGED = "the store's file is damaged or cut short; go back to a backup"


class Connection(sqlite.Connection):
    #: None for a database in memory.
    path: Path | None = None


def _holds_pairs(stored: str | None, wanted: str) -> bool:
    """SQL's own comparison takes `true` for 1, and minds the order of a nested object's keys."""
    held = orjson.loads(stored or "{}")
    return all(key in held and same(held[key], value) for key, value in orjson.loads(wanted).items())


def connect(path: Path | None, key: StoreKey | None, *, cache_mib: int, query: str = "mode=rw") -> Connection:
    address = f"{sqlite_address(path)}?{query}" if path else ":memory:"
    db = sqlite.connect(
        address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=Connection
    )
    db.path = path and path.resolve()
    try:
        db.execute("PRAGMA cipher_log_level = NONE")
        if key:
            db.execute(key.pragma)
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("PRAGMA secure_delete = ON")
        db.create_function("casefold", 1, lambda value: value.casefold() if isinstance(value, str) else value)
        db.create_function("fold", 1, folded, deterministic=True)
        db.create_function("holds_pairs", 2, _holds_pairs)
        for name, function in SQL_READINGS.items():
            db.create_function(name, -1, function, deterministic=True)
        if cache_mib:
            db.execute(f"PRAGMA cache_size = {-cache_mib * 1024}")
            # A step is on the disk before anyone hears of it, whatever this build of SQLite would do by default.
            db.execute("PRAGMA synchronous = FULL")
    except BaseException:
        db.close()
        raise
    return db


def _in_our_words(error: DatabaseError) -> KhiveError:
    code = getattr(error, "sqlite_errorname", None) or ""
    if code.startswith("SQLITE_BUSY"):
        return WriterBusy("another program has been writing to this store for too long; try again")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Damaged(_DAMAGED)
    if code == "SQLITE_FULL":
        return NoRoom("the disk is full, so nothing was changed; make room and try again")
    if code.startswith("SQLITE_READONLY"):
        return ReadOnly("the store's file or folder has become read-only, or was moved, so nothing was changed")
    if code in ("SQLITE_IOERR_READ", "SQLITE_IOERR_CORRUPTFS"):
        return StorageError("the store's disk cannot be read: it is unplugged or failing; check it, or use a backup")
    # SQLite takes only one of the system's errors for a full disk, and only while it writes a page.
    if code.startswith("SQLITE_IOERR"):
        return StorageError("the disk refused a write: it is full, over a limit or failing; make room and try again")
    if code.startswith("SQLITE_CANTOPEN"):
        return StorageError("a file of the store cannot be opened: it is gone, or its folder is read-only or full")
    return StorageError(f"the store could not be read or written: {error}")


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise _in_our_words(error) from error


def check_pages_read(db: Connection) -> None:
    """SQLCipher hands over zeros for a page whose HMAC is wrong, which SQLite takes for the end of a long text.

    It does the same for every later page, so a connection that has failed this check is of no more use.
    """
    if db.execute("PRAGMA cipher_status").fetchone() == ("0",) and db.execute("PRAGMA cipher_salt").fetchone():
        raise Damaged(_DAMAGED)


@contextmanager
def transaction(db: Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    with storage_errors():
        db.execute(f"BEGIN {mode}")
        try:
            try:
                yield
            finally:
                # After a failure too, which the zeros may have caused.
                check_pages_read(db)
            db.execute("COMMIT")
        except MemoryError:
            # What SQLCipher reports when it will not write, having read a bad page during the commit.
            check_pages_read(db)
            raise
        finally:
            db.rollback()
    if db.path and mode != "DEFERRED":
        mark_log_due(db.path)
