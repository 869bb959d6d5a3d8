"""Whether a file is sound as a database: each page's HMAC, and SQLite's trees and indexes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from khive_desktop.model.errors import StorageError
from khive_desktop.store.connection import Connection, DatabaseError
from khive_desktop.store.file import PAGE_BYTES
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.transaction import Progress

_MOST_FAULTS = 20
_INSTRUCTIONS_A_REPORT = 500_000


def unsealed_pages(db: Connection, path: Path) -> list[str]:
    """The pages whose HMAC is wrong. SQLCipher reads the main file alone, so it takes a few more steps."""
    faults = set(_failed_hmacs(db, path))
    # A checkpoint may have been writing the page.
    return [fault for fault in _failed_hmacs(db, path) if fault in faults] if faults else []


def _failed_hmacs(db: Connection, path: Path) -> list[str]:
    said = [fault for (fault,) in db.execute("PRAGMA cipher_integrity_check")]
    superseded = _pages_in_log(path) if said else set()
    return [fault for fault in said if not ((page := re.search(r"page (\d+)", fault)) and int(page[1]) in superseded)]


def _pages_in_log(path: Path) -> set[int]:
    """See "The WAL file format" in SQLite's manual. A frame counts if it has the header's salts."""
    pages = set()
    with suppress(OSError), Path(f"{path.resolve()}-wal").open("rb") as log:
        salts = log.read(32)[16:24]
        while (frame := log.read(24 + PAGE_BYTES)) and frame[8:16] == salts:
            pages.add(int.from_bytes(frame[:4]))
    return pages


def broken_structure(db: Connection, progress: Progress) -> list[str]:
    """Covers the text indexes' own trees too."""
    try:
        with reporting(db, progress, "Checking"):
            said = db.execute(f"PRAGMA integrity_check({_MOST_FAULTS})").fetchall()
    except DatabaseError as error:
        return [str(error)]
    return [line for (text,) in said for line in text.splitlines() if line != "ok" and not line.startswith("***")]


def faults_of(path: Path, key: StoreKey, progress: Progress) -> list[str]:
    faults: list[str] = []
    try:
        with snapshot(path, key) as db:
            faults = unsealed_pages(db, path) or broken_structure(db, progress)
    except StorageError as error:
        return faults or [error.reason]
    return faults


@contextmanager
def reporting(db: Connection, progress: Progress, stage: str, fraction: float = 0.0) -> Iterator[None]:
    """Lets `progress` stop a long statement. SQLite would turn what it raises into an error of its own."""
    raised: list[Exception] = []

    def report() -> bool:
        try:
            progress(stage, fraction)
        except Exception as error:
            raised.append(error)
        return bool(raised)

    progress(stage, fraction)
    db.set_progress_handler(report, _INSTRUCTIONS_A_REPORT)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)
        if raised:
            raise raised[0]
