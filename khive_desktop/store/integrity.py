"""Whether a file is sound as a database: each page's HMAC, and SQLite's trees and indexes."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from khive_desktop.model.errors import Damaged
from khive_desktop.model.records import counted
from khive_desktop.store.connection import Connection, DatabaseError, connect, storage_errors
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import pages_in_log
from khive_desktop.store.log_mark import mark_of
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.transaction import Progress

_MOST_FAULTS = 20
_PAGES_NAMED = 5
_INSTRUCTIONS_A_REPORT = 500_000


def faults_in(db: Connection, path: Path, progress: Progress) -> list[str]:
    progress("Checking", 0.0)
    return unsealed_pages(db, path) or broken_structure(db, progress)


def unsealed_pages(db: Connection, path: Path) -> list[str]:
    """Names the pages whose HMAC is wrong. SQLCipher reads the main file alone, so it takes a few more steps."""
    failed = _failed_hmacs(db, path)
    # A checkpoint may have been writing the page.
    if not (pages := sorted(failed and failed & _failed_hmacs(db, path))):
        return []
    named = ", ".join(map(str, pages[:_PAGES_NAMED])) + ", …" * (len(pages) > _PAGES_NAMED)
    return [f"{counted(len(pages), 'page')} of the file changed after being written (page {named})"]


def _failed_hmacs(db: Connection, path: Path) -> set[int]:
    faults = [fault for (fault,) in db.execute("PRAGMA cipher_integrity_check")]
    # SQLCipher takes the mark of a log for a page that was cut short.
    if mark_of(path):
        faults = [fault for fault in faults if "invalid size" not in fault]
    said = (re.search(r"page (\d+)", fault) for fault in faults)
    pages = {int(page[1]) for page in said if page}
    return pages and pages - pages_in_log(path)


def broken_structure(db: Connection, progress: Progress) -> list[str]:
    """Covers the text indexes' own trees too."""
    try:
        with reporting(db, progress, "Checking", 0.2):
            said = db.execute(f"PRAGMA integrity_check({_MOST_FAULTS})").fetchall()
    except DatabaseError as error:
        return [str(error)]
    return [line for (text,) in said for line in text.splitlines() if line != "ok" and not line.startswith("***")]


def faults_of(path: Path, key: StoreKey, progress: Progress) -> list[str]:
    faults: list[str] = []
    try:
        with snapshot(path, key) as db:
            faults = faults_in(db, path, progress)
    except Damaged:
        return faults or faults_of_unreadable(path, key)
    return faults


def faults_of_unreadable(path: Path, key: StoreKey) -> list[str]:
    """For a file of which SQLite cannot even list the tables."""
    with storage_errors(), closing(connect(path, key, cache_mib=0, query="immutable=1")) as db:
        return unsealed_pages(db, path) or ["the file was cut short, or its list of tables is damaged"]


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
