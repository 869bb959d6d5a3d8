"""The last committed state of an SQLite database that another program holds locked, as a database in memory.

SQLite itself would wait for the lock, or write beside the file. So the bytes are read plainly, and the rollback journal
or the write-ahead log is applied here, as https://www.sqlite.org/fileformat.html describes them.
"""

import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from khive_desktop.model.attachments import size_words
from khive_desktop.model.errors import Conflict, InvalidInput

#: SQLite holds no more than 2 GiB in one piece of memory.
MAX_DATABASE_BYTES = 2000 * 2**20

_PAUSES = (0.0, 0.1, 0.3, 0.6, 1.0, 2.0)
_CHUNK_BYTES = 2**20
_DATABASE_MARK = b"SQLite format 3\0"
_PAGE_SIZES = frozenset(2**power for power in range(9, 17))
# Where the header says which kind of journal is in use, and the value for a rollback journal.
_JOURNAL_MODE = slice(18, 20)
_NO_LOG = b"\1\1"

_JOURNAL_MARK = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8s5I")
_UNTIL_THE_END = 0xFFFFFFFF
_CHECKSUM_STRIDE = 200

_LOG_HEADER = struct.Struct(">8I")
_LOG_WORD_ORDERS = {0x377F0682: "<u4", 0x377F0683: ">u4"}
_FRAME_HEADER_WORDS = 6


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Whatever fails in a query is refused as damage to the file."""
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.deserialize(committed_bytes(path))
            db.text_factory = lambda text: text.decode(errors="replace").replace("\0", "")
            # A large sort would otherwise go to a temporary file.
            db.execute("PRAGMA temp_store = MEMORY")
            yield db
        # SQLite's own message may quote the damaged bytes.
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise InvalidInput(f"{path.name} is damaged, or not Zotero's: {error}", field="path") from error


def committed_bytes(path: Path) -> bytearray:
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            if (image := _read_if_still(path)) is not None:
                return image
        except OSError as error:
            raise InvalidInput(f"cannot read {path}: {error.strerror}", field="path") from error
    raise Conflict(f"{path.name} changed each time that it was read; try again when Zotero is idle", reason="busy")


def _read_if_still(path: Path) -> bytearray | None:
    """All is read twice, since a file's time is too coarse to tell that it has stayed the same."""
    beside = _beside(path)
    image = bytearray(_checked_size(path))
    with path.open("rb") as file:
        file.readinto(image)
    if not (_holds(path, image) and _beside(path) == beside):
        return None
    journal, log = beside
    _roll_back(image, journal)
    _replay(image, log)
    if not image.startswith(_DATABASE_MARK):
        raise InvalidInput(f"{path.name} is {'no SQLite database' if image else 'empty'}", field="path")
    image[_JOURNAL_MODE] = _NO_LOG
    return image


def _checked_size(path: Path) -> int:
    if (size := path.stat().st_size) > MAX_DATABASE_BYTES:
        raise InvalidInput(f"{path.name} is larger than {size_words(MAX_DATABASE_BYTES)}", field="path")
    return size


def _beside(path: Path) -> list[bytes]:
    def content(file: Path) -> bytes:
        try:
            return file.read_bytes() if _checked_size(file) else b""
        except FileNotFoundError:
            return b""

    return [content(Path(f"{path}{suffix}")) for suffix in ("-journal", "-wal")]


def _holds(path: Path, image: bytearray) -> bool:
    with path.open("rb") as file:
        starts = range(0, len(image) + 1, _CHUNK_BYTES)
        return all(file.read(_CHUNK_BYTES) == image[start : start + _CHUNK_BYTES] for start in starts)


def _resize(image: bytearray, size: int) -> None:
    if size > MAX_DATABASE_BYTES:
        raise InvalidInput(f"the database is larger than {size_words(MAX_DATABASE_BYTES)}", field="path")
    del image[size:]
    image.extend(bytes(size - len(image)))


def _put(image: bytearray, number: int, page: bytes) -> None:
    if 0 < number * len(page) <= len(image):
        image[(number - 1) * len(page) : number * len(page)] = page


def _roll_back(image: bytearray, journal: bytes) -> None:
    """Takes back what an unfinished transaction has written. A finished one leaves no mark in its journal."""
    if len(journal) < _JOURNAL_HEADER.size:
        return
    mark, _, _, pages_before, sector, page_size = _JOURNAL_HEADER.unpack_from(journal)
    if mark == _JOURNAL_MARK and page_size in _PAGE_SIZES and sector >= _JOURNAL_HEADER.size:
        _resize(image, pages_before * page_size)
        for number, page in _former_pages(journal, sector, page_size):
            _put(image, number, page)


def _former_pages(journal: bytes, sector: int, page_size: int) -> Iterator[tuple[int, bytes]]:
    """Each time that the writer's cache is full, it starts another run of them, under a header of its own."""
    record = struct.Struct(f">I{page_size}sI")
    at = 0
    while at + sector <= len(journal) and journal.startswith(_JOURNAL_MARK, at):
        _, count, nonce, *_ = _JOURNAL_HEADER.unpack_from(journal, at)
        at += sector
        for _ in range(min(count, (len(journal) - at) // record.size)):
            number, page, checksum = record.unpack_from(journal, at)
            if checksum != (nonce + sum(page[page_size % _CHECKSUM_STRIDE :: _CHECKSUM_STRIDE])) % 2**32:
                return
            yield number, page
            at += record.size
        if count == _UNTIL_THE_END:
            return
        at += -at % sector


def _replay(image: bytearray, log: bytes) -> None:
    """Applies the log's frames up to its last commit."""
    if len(log) < _LOG_HEADER.size:
        return
    mark, _, page_size, _, *salt_and_checksum = _LOG_HEADER.unpack_from(log)
    if mark not in _LOG_WORD_ORDERS or page_size not in _PAGE_SIZES:
        return
    words = _FRAME_HEADER_WORDS + page_size // 4
    count = (len(log) - _LOG_HEADER.size) // (4 * words)
    frames = np.frombuffer(log, ">u4", count * words, _LOG_HEADER.size).reshape(count, words)
    sound = _sound_frames(frames, salt_and_checksum, _LOG_WORD_ORDERS[mark])
    # A frame that ends a transaction states the size of the database.
    commits = np.flatnonzero(frames[:sound, 1])
    if len(commits):
        _resize(image, int(frames[commits[-1], 1]) * page_size)
        for frame in frames[: commits[-1] + 1]:
            _put(image, int(frame[0]), frame[_FRAME_HEADER_WORDS:].tobytes())


def _sound_frames(frames: np.ndarray, salt_and_checksum: list[int], word_order: str) -> int:
    """How many come before the first that is torn, or left from an earlier log.

    Each checksum goes on from the one stored in the frame before, so all frames can be summed side by side.
    """
    salt, checksum = salt_and_checksum[:2], salt_and_checksum[2:]
    stored = frames[:, 4:6]
    first, second = np.vstack([checksum, stored])[:-1].astype(np.uint32).T.copy()
    summed = frames.view(word_order)
    for at in (0, *range(_FRAME_HEADER_WORDS, frames.shape[1], 2)):
        first += summed[:, at] + second
        second += summed[:, at + 1] + first
    is_sound = (frames[:, 2:4] == salt).all(axis=1) & (first == stored[:, 0]) & (second == stored[:, 1])
    return int(np.logical_and.accumulate(is_sound).sum())
