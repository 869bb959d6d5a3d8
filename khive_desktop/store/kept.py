"""What a window keeps from one unlock of a store to the next, such as typing that was not saved.

It is wanted most when the store cannot be written to, so it has a small SQLCipher file of its own in the user's state
folder, under the store's key. The file goes by the salt, which a store's copies share, so each row names its store.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from khive_desktop.store.connection import Connection, connect, storage_errors, transaction
from khive_desktop.store.file import file_errors
from khive_desktop.store.keys import StoreKey


def file_for(key: StoreKey) -> Path:
    return platformdirs.user_state_path("khive-desktop") / "kept" / key.salt.hex()


def exists(key: StoreKey) -> bool:
    return os.path.lexists(file_for(key))


@contextmanager
def _opened(key: StoreKey) -> Iterator[Connection]:
    place = file_for(key)
    with file_errors("write", place):
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with storage_errors(), closing(connect(place, key, cache_mib=0, query="mode=rwc")) as db:
        db.execute("PRAGMA auto_vacuum = FULL")
        with transaction(db):
            db.execute("CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, store BLOB, content BLOB)")
            yield db


def read(store: Path, key: StoreKey) -> dict[str, bytes]:
    """Oldest first: what was kept for this store, or for one with its key that has since been moved."""
    if not exists(key):
        return {}
    with _opened(key) as db:
        rows = db.execute("SELECT name, store, content FROM kept ORDER BY rowid").fetchall()
    return {name: content for name, home, content in rows if home == bytes(store) or not os.path.lexists(home)}


def write(store: Path, key: StoreKey, changes: dict[str, bytes | None]) -> None:
    """`None` removes what has that name."""
    if not (any(changes.values()) or exists(key)):
        return
    with _opened(key) as db:
        for name, content in changes.items():
            db.execute("DELETE FROM kept WHERE name = ?", [name])
            if content:
                db.execute("INSERT INTO kept VALUES (?, ?, ?)", (name, bytes(store), content))


def rewrite(key: StoreKey, edit: Callable[[bytes], bytes]) -> None:
    """All that has this key, since a store may have been moved since."""
    with _opened(key) as db:
        for name, content in db.execute("SELECT name, content FROM kept").fetchall():
            db.execute("UPDATE kept SET content = ? WHERE name = ?", (edit(content), name))


def move(store: Path, old_key: StoreKey, key: StoreKey) -> None:
    held = read(store, old_key)
    write(store, key, dict(held))
    write(store, old_key, dict.fromkeys(held))
