"""Verified, encrypted copies of a store. A copy appears under its name whole, or not at all."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from khive_desktop.model.attachments import size_words
from khive_desktop.model.errors import Damaged, NoRoom, StorageError
from khive_desktop.store import file, integrity
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import has_log
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.transaction import Progress, unwatched
from khive_desktop.system import renames
from khive_desktop.system.permissions import keep_private

DRAFT_PREFIX = ".khive-draft-"
_UNLIKE = "it did not read back as it was written"
_PAGES_A_STEP = 1024
_STEPS_A_SYNC = 16
_ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def verified_draft(
    source: Path, key: StoreKey, folder: Path, *, new_key: StoreKey | None = None, progress: Progress = unwatched
) -> Iterator[Path]:
    """A synced and checked copy under a hidden name in `folder`, which is removed unless it is `put_in_place`.

    `progress` cancels by raising. `Damaged` means that the fault is the source's.
    """
    with draft_in(folder, source) as draft:
        try:
            _copy_pages(source, key, draft, new_key or key, progress)
            sync(draft)
            _verify(draft, new_key or key, progress)
        except StorageError as error:
            if faults := integrity.faults_of(source, key, progress):
                raise Damaged(f"{source.name} is damaged, so no copy of it was made: {faults[0]}") from error
            # The source is sound, which SQLite's own words would leave in doubt.
            refusal = f"cannot write a copy in {folder.absolute()}"
            if isinstance(error, NoRoom):
                raise NoRoom(f"{refusal}: its disk is full") from error
            cause = _UNLIKE if isinstance(error, Damaged) else "its disk is full, over a limit or failing"
            raise StorageError(f"{refusal}: {cause}") from error
        yield draft


@contextmanager
def draft_in(folder: Path, source: Path) -> Iterator[Path]:
    """An empty file that only its owner may read, with room for a copy of `source`."""
    sweep_drafts(folder)
    check_room(folder, size_of(source))
    with file.file_errors("write in", folder):
        descriptor, name = tempfile.mkstemp(dir=folder, prefix=f"{DRAFT_PREFIX}{os.getpid()}-")
        os.close(descriptor)
        keep_private(Path(name))
    try:
        yield Path(name)
    finally:
        with suppress(OSError):
            Path(name).unlink()


def sweep_drafts(folder: Path) -> None:
    """Removes what a kill left behind. A younger draft may be another program's, still under way."""
    with suppress(OSError):
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):
            if time.time() - draft.stat().st_mtime >= _ABANDONED_AFTER_SECONDS:
                draft.unlink()


def remove_drafts_of(process_id: int, folder: Path) -> None:
    """Of a process that has ended."""
    with suppress(OSError):
        for draft in folder.glob(f"{DRAFT_PREFIX}{process_id}-*"):
            draft.unlink()


def size_of(path: Path) -> int:
    with file.file_errors("read", path):
        return path.stat().st_size


def check_room(folder: Path, size: int) -> None:
    with file.file_errors("write in", folder):
        disk = shutil.disk_usage(folder)
    # Some cloud drives state no size at all.
    if disk.total and disk.free < size:
        raise NoRoom(f"the disk of {folder} is too full: {size_words(size)} needed, {size_words(disk.free)} free")


def put_in_place(draft: Path, target: Path) -> None:
    """Replaces `target` in one move. Nobody may have it open, and it must have no log beside it."""
    # What was written to the draft did not all reach it.
    if has_log(draft):
        raise StorageError(f"cannot write {target}: its disk is full, over a limit or failing")
    with file.file_errors("write", target):
        renames.replace(draft, target)
    file.sync_folder(target.parent)


def sync(path: Path) -> None:
    with file.file_errors("write", path), path.open("rb+") as written:
        os.fsync(written.fileno())


def _copy_pages(source: Path, key: StoreKey, draft: Path, new_key: StoreKey, progress: Progress) -> None:
    """Page by page, so the header's format, application id and WAL mode come along."""
    steps = count(1)
    with snapshot(source, key) as db, storage_errors(), closing(connect(draft, new_key, cache_mib=0)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")

        def report(status: int, left: int, pages: int) -> None:
            progress("Copying", 1 - left / max(pages, 1))
            # Not even a kill ends a sync, and gigabytes that wait for one also hold up the store's own.
            if next(steps) % _STEPS_A_SYNC == 0:
                sync(draft)

        db.backup(copy, pages=_PAGES_A_STEP, progress=report)


def _verify(draft: Path, key: StoreKey, progress: Progress) -> None:
    with storage_errors(), closing(connect(draft, key, cache_mib=WRITER_CACHE_MIB, query="immutable=1")) as db:
        faults = integrity.faults_in(db, draft, progress)
    if faults or file.read_salt(draft) != key.salt:
        raise Damaged(_UNLIKE)
