"""Reads a store without writing to it or making a file beside it."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from khive_desktop.model.errors import WriterBusy
from khive_desktop.store.backups.shelves import is_backup
from khive_desktop.store.connection import READER_CACHE_MIB, Connection, check_pages_read, connect, storage_errors
from khive_desktop.store.file import PAGE_BYTES, OpenerLock
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.locks import NO_LOCKS
from khive_desktop.store.log import check_log

T = TypeVar("T")


def is_writable(path: Path) -> bool:
    """The folder counts too, since a writer keeps its log there. Work done in a backup would be rotated away."""
    path = path.resolve()
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK) and not is_backup(path)


class Stamp(NamedTuple):
    """A connection from `connect_to_read` is good for as long as the store's stamp stays the same."""

    #: Whether there is a log with its index, through which SQLite itself keeps readers and writers in step.
    is_shared: bool
    #: Whether there is a log that holds pages, without its index.
    has_lone_log: bool
    files: tuple[tuple[int, ...], ...]


def stamp_of(path: Path) -> Stamp:
    found = []
    with suppress(OSError):
        for suffix in ("", "-wal", "-shm"):
            found.append(Path(f"{path}{suffix}").stat())
    is_shared = len(found) == 3
    files = tuple((s.st_ino,) if is_shared else (s.st_ino, s.st_size, s.st_mtime_ns) for s in found)
    return Stamp(is_shared, len(found) == 2 and found[1].st_size > PAGE_BYTES, files)


def connect_to_read(path: Path, key: StoreKey | None, stamp: Stamp | None = None) -> Connection:
    """SQLite's own read-only mode makes the log and its index where they are missing, so it is used only with both."""
    stamp = stamp or stamp_of(path)
    if stamp.is_shared:
        return connect(path, key, cache_mib=READER_CACHE_MIB, query="mode=ro")
    # SQLite would delete an empty log, which another program may have just made.
    if not stamp.has_lone_log:
        return connect(path, key, cache_mib=READER_CACHE_MIB, query="mode=ro&immutable=1")
    # A log that was copied without its index holds the latest steps. In this mode, the index is built in memory.
    db = connect(path, key, cache_mib=0, query=f"mode=ro&vfs={NO_LOCKS}")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


@contextmanager
def snapshot(path: Path, key: StoreKey) -> Iterator[Connection]:
    """One state of the store for a long read, which holds up no writer."""
    path = path.resolve()
    stamp = stamp_of(path)
    try:
        with storage_errors(), closing(connect_to_read(path, key, stamp)) as db:
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM sqlite_schema").fetchone()
            yield db
            check_pages_read(db)
    finally:
        if not stamp.is_shared and stamp != stamp_of(path):
            raise WriterBusy(f"another program changed {path.name} while it was being read; try again")


def as_opener(path: Path, key: StoreKey, long_read: Callable[[], T]) -> T:
    """Keeps a restore or a passphrase change away from `long_read`, and repeats it if a writer came in meanwhile."""
    path = path.resolve()
    check_log(path)
    with storage_errors():
        lock = OpenerLock(path, key.salt, read_only=True)
        try:
            return long_read()
        except WriterBusy:
            # While this connection lasts so does the log, through which a snapshot stays steady.
            with closing(connect(path, key, cache_mib=0)) as db:
                db.execute("SELECT 1 FROM sqlite_schema").fetchall()
                return long_read()
        finally:
            lock.release()
