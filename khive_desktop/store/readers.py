"""The connections on which one store's file is read."""

import queue
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from khive_desktop.model.errors import Damaged, StorageError
from khive_desktop.store.connection import READER_CACHE_MIB, Connection, connect, storage_errors, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import Stamp, connect_to_read, stamp_of
from khive_desktop.store.reader import Reader

T = TypeVar("T")

_ATTEMPTS = 5


class Readers:
    """A read-only store holds no lock that would keep a writer away, so its files are watched for one instead."""

    def __init__(self, path: Path, key: StoreKey | None, *, read_only: bool) -> None:
        self._path, self._key, self._read_only = path, key, read_only
        self._idle: queue.LifoQueue[tuple[Connection, Stamp | None]] = queue.LifoQueue()

    def read(self, query: Callable[[Reader], T]) -> T:
        for _ in range(_ATTEMPTS):
            stamp = self._stamp()
            db, is_spoilt = self._take(stamp), False
            try:
                with transaction(db, "DEFERRED"):
                    result = query(Reader(db))
                if self._was_steady(stamp):
                    return result
            except Exception as error:
                # One bad page spoils a connection, and a new one can still read all the others.
                is_spoilt = isinstance(error, Damaged)
                if self._was_steady(stamp):
                    raise
            finally:
                if is_spoilt:
                    db.close()
                else:
                    self._idle.put((db, stamp))
        raise StorageError("another program keeps changing this store; try again")

    def _stamp(self) -> Stamp | None:
        return stamp_of(self._path) if self._read_only else None

    def _was_steady(self, stamp: Stamp | None) -> bool:
        return stamp is None or stamp.is_shared or stamp == self._stamp()

    def _take(self, stamp: Stamp | None) -> Connection:
        with suppress(queue.Empty):
            while True:
                db, opened_at = self._idle.get_nowait()
                if opened_at == stamp:
                    return db
                db.close()
        with storage_errors():
            if self._read_only:
                db = connect_to_read(self._path, self._key)
            else:
                db = connect(self._path, self._key, cache_mib=READER_CACHE_MIB)
            db.execute("PRAGMA query_only = ON")
        return db

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get()[0].close()
        self._key = None
