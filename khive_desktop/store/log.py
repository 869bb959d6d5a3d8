"""The write-ahead log that a crash left beside a store: finding its loss or damage, and folding it into the file.

SQLite takes the first bad frame for the log's end, and drops the steps after it without a word. That is right for a
write which was cut off, and wrong for one that had been saved. See "WAL-mode file format" in SQLite's manual.
"""

import os
import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from khive_desktop.model.errors import LostLog
from khive_desktop.store import file
from khive_desktop.store.connection import connect, storage_errors
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log_index import index_of, is_in_use
from khive_desktop.store.log_mark import Mark, mark_of

_HEADER_BYTES = 32
_FRAME_HEAD_BYTES = 24
_FRAME_BYTES = _FRAME_HEAD_BYTES + file.PAGE_BYTES


def check_log(store: Path) -> None:
    """Call it before SQLite opens the store, which destroys the evidence."""
    # Twice, since another program may have been writing.
    if not (fault := _first_fault(store)) or fault != _first_fault(store):
        return
    state = "is damaged or cut short"
    if not has_log(store):
        state = "is missing. If the store was moved or copied, bring that file along"
    raise LostLog(
        f"{store.name}-wal, which holds the latest changes to {store.name}, {state}. You can go back to a backup, or "
        "go on without those changes, in the window or by 'khive-desktop restore --without-log'",
        store=str(store),
    )


def has_log(store: Path) -> bool:
    return os.path.lexists(f"{store}-wal")


def fold_log(store: Path, key: StoreKey) -> None:
    """SQLite moves the log's steps into the file, and removes it, when the last connection closes."""
    check_log(store)
    if has_log(store):
        with storage_errors(), closing(connect(store, key, cache_mib=0)) as db:
            # Closing would keep a full disk to itself.
            db.execute("PRAGMA wal_checkpoint").fetchall()


def pages_in_log(store: Path) -> set[int]:
    """A frame counts if it has the header's salts."""
    pages = set()
    with suppress(OSError), Path(f"{store.resolve()}-wal").open("rb") as log:
        salts = log.read(_HEADER_BYTES)[16:24]
        while (frame := log.read(_FRAME_BYTES)) and frame[8:16] == salts:
            pages.add(int.from_bytes(frame[:4]))
    return pages


class _Fault(NamedTuple):
    mark: Mark | None
    header: bytes = b""
    #: The first one that was saved and is now bad, unless the whole log is.
    frame: int | None = None


def _first_fault(store: Path) -> _Fault | None:
    mark = mark_of(store)
    with suppress(OSError):
        if not has_log(store):
            return _Fault(mark) if mark else None
        with Path(f"{store}-wal").open("rb", buffering=0) as opened:
            return _fault_in(_Log(opened), store, mark)
    return None


def _fault_in(log: "_Log", store: Path, mark: Mark | None) -> _Fault | None:
    if not mark and not any(log.header):
        return None
    if not log.has_sound_header() or (mark and (mark.salts != log.salts or mark.frames > log.length())):
        return _Fault(mark, log.header)
    # SQLite drops bad frames only when it is the first to open the log.
    if is_in_use(store):
        return None
    index = index_of(store)
    indexed = index.frames if index and index.salts == log.salts else 0
    saved = max(indexed, mark.frames if mark else 0, log.frames_built_upon())
    return next((_Fault(mark, log.header, number) for number in range(saved) if not log.is_sound(number)), None)


class _Log:
    def __init__(self, opened: BinaryIO) -> None:
        self._file = opened
        self.header = self._read(0, _HEADER_BYTES)
        self.salts = self.header[16:24]

    def has_sound_header(self) -> bool:
        return len(self.header) == _HEADER_BYTES and self._checksum(bytes(8), self.header[:24]) == self.header[24:]

    def is_sound(self, number: int) -> bool:
        """A frame's checksum goes on from the one stored before it."""
        frame = self._frame(number, _FRAME_BYTES)
        if len(frame) < _FRAME_BYTES or frame[8:16] != self.salts:
            return False
        before = self._frame(number - 1, _FRAME_HEAD_BYTES)[16:] if number else self.header[24:]
        return self._checksum(before, frame[:8] + frame[_FRAME_HEAD_BYTES:]) == frame[16:_FRAME_HEAD_BYTES]

    def length(self) -> int:
        """In frames."""
        return (self._file.seek(0, os.SEEK_END) - _HEADER_BYTES) // _FRAME_BYTES

    def frames_built_upon(self) -> int:
        """Up to the last commit that another frame follows, which is written only once that commit is on the disk."""
        for number in range(self.length() - 1, 0, -1):
            is_after_commit = any(self._frame(number - 1, 8)[4:])
            if is_after_commit and self.is_sound(number):
                return number
        return 0

    def _frame(self, number: int, size: int) -> bytes:
        return self._read(_HEADER_BYTES + number * _FRAME_BYTES, size)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def _checksum(self, before: bytes, content: bytes) -> bytes:
        first, second = int.from_bytes(before[:4]), int.from_bytes(before[4:])
        for one, other in struct.iter_unpack(">II" if self.header[3] & 1 else "<II", content):
            first = (first + one + second) & 0xFFFFFFFF
            second = (second + other + first) & 0xFFFFFFFF
        return struct.pack(">II", first, second)
