"""The `-shm` file, in which SQLite's connections keep track of the log. See "WAL-mode file format" in its manual."""

import struct
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from khive_desktop.store import locks

#: The byte that a connection locks while it folds the log into the store's file.
CHECKPOINT_LOCK = 121
_FIRST_READER_LOCK = 123
_IN_USE_LOCK = 128
_HEADER_BYTES = 48
_READ_BYTES = 120
_ATTEMPTS = 100


class Index(NamedTuple):
    #: They change whenever the log starts over.
    salts: bytes
    #: How many are saved. After a power cut this may be behind, but never ahead.
    frames: int
    #: How many of those the store's file has too.
    folded: int
    #: The store's size, with those frames.
    pages: int
    #: How far each slot's readers, if it has any, see the log.
    reader_frames: tuple[int, ...]


def open_index(store: Path, mode: str = "r") -> FileIO:
    return FileIO(f"{store}-shm", mode)


def read_index(opened: FileIO) -> Index | None:
    """None if it is damaged, or yet to be built. A writer may be changing it, so it has to read the same twice."""
    earlier = None
    for _ in range(_ATTEMPTS):
        opened.seek(0)
        start = opened.read(_READ_BYTES)
        header, copy = start[:_HEADER_BYTES], start[_HEADER_BYTES : 2 * _HEADER_BYTES]
        if len(start) < _READ_BYTES or not any(header):
            return None
        if start == earlier and header == copy:
            frames, pages = struct.unpack_from("=II", header, 16)
            folded, *reader_frames = struct.unpack_from("=6I", start, 2 * _HEADER_BYTES)
            return Index(header[32:40], frames, folded, pages, tuple(reader_frames))
        earlier = start
    return None


def index_of(store: Path) -> Index | None:
    with suppress(OSError), open_index(store) as opened:
        return read_index(opened)
    return None


def is_in_use(store: Path) -> bool:
    """Whether any connection, of any program, has the log open."""
    with suppress(OSError), open_index(store) as opened:
        return locks.is_locked(opened.fileno(), _IN_USE_LOCK)
    return False


def has_reader_behind(store: Path) -> bool:
    """Whether someone is reading the store as it was before its latest change."""
    with suppress(OSError), open_index(store) as opened:
        if index := read_index(opened):
            behind = (slot for slot, frames in enumerate(index.reader_frames) if frames < index.frames)
            # The first slot is for those who read the store's file alone, which is right once it has everything.
            slots = (slot for slot in behind if slot or index.folded < index.frames)
            return any(locks.is_locked(opened.fileno(), _FIRST_READER_LOCK + slot) for slot in slots)
    return False
