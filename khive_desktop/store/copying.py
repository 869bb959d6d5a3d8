"""Verified, encrypted copies of a store. A copy appears under its name whole, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from khive_desktop.model.errors import Damaged, StorageError
from khive_desktop.store import file, integrity
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors
from khive_desktop.store.integrity import unwatched as unwatched
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.transaction import Progress

DRAFT_PREFIX = ".khive-draft-"
_PAGES_A_STEP = 1024


def write_copy(
    source: Path, key: StoreKey, target: Path, *, new_key: StoreKey | None = None, progress: Progress = unwatched
) -> None:
    """Never replaces a file. The source is only read, and others may go on writing to it."""
    file.check_free(target)
    with verified_draft(source, key, target.parent, new_key=new_key, progress=progress) as draft:
        file.check_free(target)
        put_in_place(draft, target)


@contextmanager
def verified_draft(
    source: Path, key: StoreKey, folder: Path, *, new_key: StoreKey | None = None, progress: Progress = unwatched
) -> Iterator[Path]:
    """A synced and checked copy under a hidden name in `folder`, which is removed unless it is `put_in_place`.

    `progress` cancels by raising. `Damaged` means that the fault is the source's.
    """
    with file.file_errors("write in", folder):
        descriptor, name = tempfile.mkstemp(dir=folder, prefix=DRAFT_PREFIX)
        os.close(descriptor)
    draft = Path(name)
    try:
        try:
            _copy_pages(source, key, draft, new_key or key, progress)
            sync(draft)
            _verify(draft, new_key or key, progress)
        except StorageError as error:
            if faults := integrity.faults_of(source, key, progress):
                raise Damaged(f"{source.name} is damaged, so no copy of it was made: {faults[0]}") from error
            raise StorageError(f"cannot write a copy in {folder}: {error.__cause__ or error.reason}") from error
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def put_in_place(draft: Path, target: Path) -> None:
    """Replaces `target` in one move. Nobody may have it open, and it must have no log beside it."""
    with file.file_errors("write", target):
        draft.replace(target)
    file.sync_folder(target.parent)


def sync(path: Path) -> None:
    with file.file_errors("write", path), path.open("rb+") as written:
        os.fsync(written.fileno())


def _copy_pages(source: Path, key: StoreKey, draft: Path, new_key: StoreKey, progress: Progress) -> None:
    """Page by page, so the header's format, application id and WAL mode come along."""
    with snapshot(source, key) as db, storage_errors(), closing(connect(draft, new_key, cache_mib=0)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")

        def report(status: int, left: int, pages: int) -> None:
            progress("Copying", 1 - left / max(pages, 1))

        db.backup(copy, pages=_PAGES_A_STEP, progress=report)


def _verify(draft: Path, key: StoreKey, progress: Progress) -> None:
    with storage_errors(), closing(connect(draft, key, cache_mib=WRITER_CACHE_MIB, query="immutable=1")) as db:
        faults = integrity.unsealed_pages(db, draft) or integrity.broken_structure(db, progress)
    if faults or file.read_salt(draft) != key.salt:
        raise StorageError("it did not read back as it was written")
