"""The mark by which a store's file says that it is not whole without its log.

It is a few bytes after the last page, where SQLite does not read. Whichever program folds the last of the log into the
file also cuts the file back to its pages, so the mark goes exactly when it stops being true. A row or a header field
could not do this job: it would reach the file only by way of the log, which any reader can hold up.
"""

import os
import struct
import time
import zlib
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from khive_desktop.store import locks
from khive_desktop.store.keys import PAGE_BYTES
from khive_desktop.store.log_index import CHECKPOINT_LOCK, open_index, read_index

_TITLE = b"khive log is due"
_LAYOUT = struct.Struct(">16s8sI")
MARK_BYTES = _LAYOUT.size + 4
# For another program's checkpoint. If that takes longer, our next look at the log writes the mark.
_PATIENCE_SECONDS = 5.0


class Mark(NamedTuple):
    """The log that has these salts must hold at least so many frames."""

    salts: bytes
    frames: int

    def encoded(self) -> bytes:
        content = _LAYOUT.pack(_TITLE, self.salts, self.frames)
        return content + zlib.crc32(content).to_bytes(4)


def mark_of(store: Path) -> Mark | None:
    with suppress(OSError), FileIO(store) as opened:
        return _read(opened)
    return None


def mark_log_due(store: Path) -> None:
    """After a commit, with its connection still open. That commit stands even if the disk refuses the mark."""
    with suppress(OSError), open_index(store, "r+") as index_file:
        # Otherwise a checkpoint could put a page where the mark goes, or finish just before it is written.
        if not _await_lock(index_file):
            return
        try:
            index = read_index(index_file)
            if index and index.folded < index.frames:
                _write(store, Mark(index.salts, index.frames), index.pages)
        finally:
            locks.unlock(index_file.fileno(), CHECKPOINT_LOCK)


def _await_lock(index_file: FileIO) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not locks.try_lock(index_file.fileno(), CHECKPOINT_LOCK):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _write(store: Path, mark: Mark, pages: int) -> None:
    with FileIO(store, "r+") as opened:
        earlier = _read(opened)
        if earlier == mark:
            return
        # Past the pages that are still only in the log, too.
        opened.seek(max(_end_of_pages(opened), pages * PAGE_BYTES))
        opened.write(mark.encoded())
        # If a power cut takes back a later mark, the first one still tells that there is a log.
        if not earlier:
            os.fsync(opened.fileno())


def _end_of_pages(opened: FileIO) -> int:
    return opened.seek(0, os.SEEK_END) // PAGE_BYTES * PAGE_BYTES


def _read(opened: FileIO) -> Mark | None:
    opened.seek(_end_of_pages(opened))
    found = opened.read(MARK_BYTES)
    if len(found) < MARK_BYTES:
        return None
    _, salts, frames = _LAYOUT.unpack_from(found)
    mark = Mark(salts, frames)
    return mark if mark.encoded() == found else None
