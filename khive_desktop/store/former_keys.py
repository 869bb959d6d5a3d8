"""The keys that a store had before, kept inside it for as long as a file that goes with it still needs one."""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.steps import Author
from khive_desktop.store.connection import connect, storage_errors, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_NAME = "former keys"


class FormerKeys(NamedTuple):
    keys: tuple[StoreKey, ...] = ()
    #: Until a change of passphrase has run to its end: the salt that the store had before it.
    changing_from: bytes | None = None
    #: Where its backups were. Those of a store that was moved are known only by its salt, which the change replaces.
    shelves: tuple[Path, ...] = ()

    def for_salt(self, salt: bytes | None) -> StoreKey | None:
        return next((key for key in self.keys if key.salt == salt), None)

    @classmethod
    def read(cls, path: Path, key: StoreKey) -> "FormerKeys":
        with snapshot(path, key) as db:
            held = read_preference(Reader(db), _NAME)
        if not held:
            return cls()
        keys = tuple(StoreKey(bytes.fromhex(raw), bytes.fromhex(salt)) for raw, salt in held["keys"])
        shelves = tuple(Path(os.fsdecode(bytes.fromhex(shelf))) for shelf in held["shelves"])
        return cls(keys, bytes.fromhex(held["changing_from"]) or None, shelves)

    def write(self, path: Path, key: StoreKey) -> None:
        keys = [(each.raw.hex(), each.salt.hex()) for each in self.keys]
        shelves = [bytes(shelf).hex() for shelf in self.shelves]
        held = {"keys": keys, "changing_from": (self.changing_from or b"").hex(), "shelves": shelves} if keys else None
        with storage_errors(), closing(connect(path, key, cache_mib=0)) as db, transaction(db):
            write_preference(Transaction(db, Author("passphrase")), _NAME, held)
