"""The backup that follows a large step. Whether one is owed is read from the files, so a kill does not cancel it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.errors import StorageError
from khive_desktop.store import copying, journal
from khive_desktop.store.backups import shelves
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.connection import Connection
from khive_desktop.store.keys import PAGE_BYTES, StoreKey
from khive_desktop.store.read_only import as_opener, snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Progress, unwatched

LARGE_ROWS = 100
#: An attached file or a long text is one row.
LARGE_BYTES = 4 * 2**20
# Or each new PDF would have gigabytes copied.
_LARGE_SHARE = 0.02
# A backup of this much takes a few seconds.
_WAITED_FOR_BYTES = 128 * 2**20


class _Extent(NamedTuple):
    """How far a copy of the store goes."""

    last_step: int = 0
    last_step_at: int = 0
    size: int = 0


def is_waited_for(store: Path) -> bool:
    """Whether a program that ends makes the backup that is owed. That of a larger store is left to the next one."""
    try:
        return copying.size_of(store) <= _WAITED_FOR_BYTES
    except StorageError:
        # The attempt will say what is wrong.
        return True


def back_up_after_large_step(store: Path, key: StoreKey, progress: Progress = unwatched) -> bool:
    """Makes a backup if the last one lacks a large step, whichever program took that. Returns whether it did."""
    policy = Policy.load()
    if not policy.automatic:
        return False
    listed = shelves.series(shelves.shelf_of(store, policy.folders[0]), key.salt, *shelves.ROTATED)
    saved = _extent_of_backup(listed[0].path, key) if listed else _Extent()
    if not as_opener(store, key, lambda: _has_large_step_since(saved, store, key)):
        return False
    # The very first has nothing to push out, and starts the ordinary series.
    _, is_new = back_up(store, key, progress, "after-step" if listed else "backup")
    return is_new


def _extent_of_backup(backup: Path, key: StoreKey) -> _Extent:
    """One that cannot be read saves nothing."""
    with suppress(StorageError), snapshot(backup, key) as db:
        last = db.execute("SELECT id, at FROM steps ORDER BY id DESC LIMIT 1").fetchone()
        step, at = last or (0, 0)
        return _Extent(step, at, _size(db))
    return _Extent()


def _has_large_step_since(saved: _Extent, store: Path, key: StoreKey) -> bool:
    # A restore sets the ids back, and a wrong clock the times.
    since = "SELECT id FROM steps WHERE id > ? OR at > ?"
    with snapshot(store, key) as db:
        steps = [step for (step,) in db.execute(since, (saved.last_step, saved.last_step_at))]
        if steps and _size(db) - saved.size >= max(LARGE_BYTES, _LARGE_SHARE * saved.size):
            return True
        reader = Reader(db)
        return any(journal.rows_changed(reader, step) >= LARGE_ROWS for step in steps)


def _size(db: Connection) -> int:
    return PAGE_BYTES * int(db.execute("PRAGMA page_count").fetchone()[0])
