"""Blobs, as chunked rows under the BLAKE3 digest of their bytes. Whole ones are read through the hydrator."""

import io
import shutil
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from khive_desktop.model.attachments import Collected, check_size, is_content_ref, size_words
from khive_desktop.model.errors import InvalidInput, NoRoom, NotFound, StorageError
from khive_desktop.store import pdf_texts, schema
from khive_desktop.store.journal import ATTACHMENT_IMAGES
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction

if TYPE_CHECKING:
    from blake3 import blake3

CHUNK_BYTES = 2**20
#: Whoever has put a blob has this long to attach it.
GRACE_MICROS = 3600 * 10**6

_REFERRED_TO = f"""
    SELECT content_ref FROM attachments
    UNION SELECT before ->> 'content_ref' {ATTACHMENT_IMAGES} UNION SELECT after ->> 'content_ref' {ATTACHMENT_IMAGES}
"""


def new_digest() -> "blake3":
    from blake3 import blake3

    return blake3()


def size_of(reader: Reader, content_ref: str) -> int | None:
    row = reader.db.execute("SELECT size FROM blobs WHERE content_ref = ?", [content_ref]).fetchone()
    return row[0] if row else None


def known_size(reader: Reader, content_ref: str) -> int:
    if (size := size_of(reader, content_ref)) is None:
        raise NotFound(f"there is no blob {content_ref}", field="content_ref")
    return size


def damaged(content_ref: str) -> StorageError:
    return StorageError(f"the blob {content_ref} is damaged: its bytes do not match its digest")


def chunk_at(reader: Reader, content_ref: str, start: int) -> bytes:
    """The next chunk of a blob whose size is more than `start`."""
    sql = "SELECT bytes FROM blob_chunks JOIN blobs ON blob = id WHERE content_ref = ? AND start = ?"
    row = reader.db.execute(sql, (content_ref, start)).fetchone()
    chunk: bytes = row[0] if row else b""
    if not 0 < len(chunk) <= known_size(reader, content_ref) - start:
        raise damaged(content_ref)
    return chunk


def chunks(reader: Reader, content_ref: str) -> Iterator[bytes]:
    """For an export, which holds one at a time. The digest is checked after the last."""
    size, start, digest = known_size(reader, content_ref), 0, new_digest()
    while start < size:
        yield (chunk := chunk_at(reader, content_ref, start))
        digest.update(chunk)
        start += len(chunk)
    if digest.hexdigest() != content_ref:
        raise damaged(content_ref)


def check_room(tx: Transaction, size: int, floor_bytes: int) -> None:
    if file := tx.db.execute("PRAGMA database_list").fetchone()[2]:
        free = shutil.disk_usage(Path(file).parent).free
        # The bytes are in the log and in the file at once, for a while.
        if free - 2 * size < floor_bytes:
            raise NoRoom(
                f"storing {size_words(size)} would leave less than {size_words(floor_bytes)} free on the store's disk, "
                f"which has {size_words(free)} left; make room first"
            )


def put(tx: Transaction, content: bytes, floor_bytes: int) -> str:
    """Returns the content_ref. Known content is not written again."""
    check_size(len(content), "the content", "bytes")
    return put_file(tx, io.BytesIO(content), "the content", floor_bytes)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, CHUNK_BYTES), b"")


def digest_of(file: IO[bytes]) -> str:
    digest = new_digest()
    for piece in _pieces(file):
        digest.update(piece)
    return digest.hexdigest()


def put_file(tx: Transaction, file: IO[bytes], name: str, floor_bytes: int) -> str:
    """As `put`, of any size, with one chunk in memory at a time. New content is read twice."""
    content_ref, size = digest_of(file), file.tell()
    if tx.db.execute("UPDATE blobs SET put_at = ? WHERE content_ref = ?", (tx.now, content_ref)).rowcount:
        return content_ref
    check_room(tx, size, floor_bytes)
    sql = "INSERT INTO blobs (content_ref, size, put_at) VALUES (?, ?, ?)"
    blob = tx.db.execute(sql, (content_ref, size, tx.now)).lastrowid
    start, digest = 0, new_digest()
    for piece in _pieces(file):
        tx.db.execute("INSERT INTO blob_chunks VALUES (?, ?, ?)", (blob, start, piece))
        digest.update(piece)
        start += len(piece)
    if digest.hexdigest() != content_ref:
        _delete(tx, [content_ref])
        raise InvalidInput(f"{name} changed while it was being read; try again", field="paths")
    return content_ref


def _live(reader: Reader) -> set[str]:
    """What an attachment refers to, or would again after an undo."""
    return {content_ref for (content_ref,) in reader.db.execute(_REFERRED_TO)}


def _delete(tx: Transaction, content_refs: Collection[str]) -> None:
    listed = [dumps(list(content_refs))]
    pdf_texts.forget(tx, [id_ for (id_,) in tx.db.execute(f"SELECT id FROM blobs WHERE content_ref {IN_LIST}", listed)])
    tx.db.execute(f"DELETE FROM blob_chunks WHERE blob IN (SELECT id FROM blobs WHERE content_ref {IN_LIST})", listed)
    tx.db.execute(f"DELETE FROM blobs WHERE content_ref {IN_LIST}", listed)


def delete_unless_live(tx: Transaction, content_refs: set[str]) -> None:
    if content_refs:
        _delete(tx, content_refs - _live(tx))


def collect(tx: Transaction, *, dry_run: bool) -> Collected:
    """Deletes what is not live. It holds the write lock from its first look, so nothing can be attached in between."""
    if not schema.is_current(tx.db):
        raise StorageError("the store is of an older format, so there is no telling which blobs are in use")
    live = _live(tx)
    rows = tx.db.execute("SELECT content_ref, size, put_at FROM blobs").fetchall()
    unused = [row for row in rows if row[0] not in live and is_content_ref(row[0])]
    doomed = {content_ref: size for content_ref, size, put_at in unused if put_at <= tx.now - GRACE_MICROS}
    if not dry_run:
        _delete(tx, doomed)
    return Collected(len(doomed), sum(doomed.values()), len(unused) - len(doomed))
