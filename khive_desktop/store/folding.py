"""Moves an open store's log into its file, and empties it, without making anyone wait."""

import time
from pathlib import Path

from khive_desktop.store.connection import Connection, storage_errors
from khive_desktop.store.log_index import has_reader_behind, index_of
from khive_desktop.store.log_mark import mark_log_due

_RETRY_SECONDS = 0.02


def has_frames(store: Path) -> bool:
    """Whether there may be anything to fold. It needs no connection."""
    index = index_of(store)
    return index is None or index.frames > 0


def fold(db: Connection) -> bool:
    """False if a reader, a writer or another checkpoint was in the way."""
    if db.path is None:
        return True
    # Whoever wrote last may have been killed before it could do this.
    mark_log_due(db.path)
    # SQLite would fold a part, and leave a file that by itself is no state that the store was ever in.
    if has_reader_behind(db.path):
        return False
    with storage_errors():
        (patience,) = db.execute("PRAGMA busy_timeout").fetchone()
        db.execute("PRAGMA busy_timeout = 0")
        try:
            # The second keeps writers out while it lasts, so the first does the long part.
            db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            is_busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            db.execute(f"PRAGMA busy_timeout = {patience}")
    return not is_busy


def fold_within(db: Connection, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not fold(db):
        if time.monotonic() > deadline:
            return False
        time.sleep(_RETRY_SECONDS)
    return True
