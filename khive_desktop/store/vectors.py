"""The vectors of entities and notes, one for each passage, and the saved graphs that index them."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.model.records import Node
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.store import vector_queue
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import Table, dumps
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vector_queue import DEFAULT_ENGINE

Vectors = NDArray[np.float32]
Keys = NDArray[np.int64]

_STORED = np.dtype("<f2")
_ROWS_AT_ONCE = 2048


class Embedded(NamedTuple):
    """A record's passages: where each starts, and its unit vector."""

    record: vector_queue.Waiting
    starts: Sequence[int]
    vectors: Vectors
    has_more: bool = False


class Rows(NamedTuple):
    ids: Keys
    seqs: Keys
    vectors: Vectors


def add(tx: Transaction, engine: str, fingerprint: str, embedded: Sequence[Embedded]) -> None:
    """Passes over whatever another write has overtaken: a record's text, its vectors, or the model."""
    if vector_queue.model_of(tx.db, engine) != fingerprint:
        return
    unfinished = [each.record.seq for each in embedded if each.has_more]
    wanted = vector_queue.take(tx, [each.record for each in embedded], engine, unfinished)
    rows = (
        (record.seq, start, record.digest, vector.astype(_STORED).tobytes(), engine)
        for record, starts, vectors, _ in embedded
        if record.seq in wanted
        for start, vector in zip(starts, vectors, strict=True)
    )
    tx.db.executemany("INSERT INTO vectors (seq, start, digest, vector, engine) VALUES (?, ?, ?, ?, ?)", rows)


def _rows(reader: Reader, engine: str, clause: str, *args: Any) -> Iterator[Rows]:
    cursor = reader.db.execute(f"SELECT id, seq, vector FROM vectors WHERE engine = ? AND {clause}", (engine, *args))
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        ids, seqs, blobs = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), _STORED).reshape(len(rows), -1)
        yield Rows(np.array(ids, np.int64), np.array(seqs, np.int64), vectors.astype(np.float32))


def of_records(reader: Reader, seqs: Sequence[int] | Keys) -> tuple[Vectors, NDArray[np.bool_]]:
    """A unit vector for each seq, in their order, and whether it has been embedded; if not, its row is zero.

    A record of several passages gets their mean. With nothing embedded the array has no columns.
    """
    distinct, place = np.unique(np.asarray(seqs, np.int64), return_inverse=True)
    sums: Vectors = np.zeros((len(distinct), 0), np.float32)
    for rows in _rows(reader, DEFAULT_ENGINE, f"seq {IN_LIST}", dumps(distinct.tolist())):
        if not sums.size:
            sums = np.zeros((len(distinct), rows.vectors.shape[1]), np.float32)
        np.add.at(sums, np.searchsorted(distinct, rows.seqs), rows.vectors)
    lengths = np.linalg.norm(sums, axis=1)
    sums /= np.maximum(lengths, 1e-12)[:, None]
    return sums[place], lengths[place] > 0


def after(reader: Reader, table: Table[Node], engine: str, vector_id: int, limit: int = -1) -> Iterator[Rows]:
    """The vectors of a table's records that were written after this one, oldest first."""
    clause = f"id > ? AND seq % {SEQ_STRIDE} = ? ORDER BY id LIMIT ?"
    return _rows(reader, engine, clause, vector_id, int(table.substrate), limit)


def matching(
    reader: Reader, table: Table[Node], where: Filter, engine: str = DEFAULT_ENGINE, after_id: int = 0
) -> Iterator[Rows]:
    """The vectors of the records that pass the filter. With `after_id`, only those written after that one."""
    passing = f"SELECT seq FROM {table.name} WHERE {where.sql}"
    if not after_id:
        return _rows(reader, engine, f"seq IN ({passing})", *where.args)
    return _rows(reader, engine, f"id > ? AND EXISTS ({passing} AND seq = vectors.seq)", after_id, *where.args)


def owners(reader: Reader, table: Table[Node], where: Filter, ids: Sequence[int]) -> dict[int, tuple[int, int]]:
    """For those of the vectors that still exist and whose record passes the filter: its seq and the passage's start."""
    passing = f"SELECT 1 FROM {table.name} WHERE {where.sql} AND seq = vectors.seq"
    sql = f"SELECT id, seq, start FROM vectors WHERE id {IN_LIST} AND EXISTS ({passing})"
    return {id_: (seq, start) for id_, seq, start in reader.db.execute(sql, [dumps(ids), *where.args])}


def last_id(reader: Reader) -> int:
    return int(reader.db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()[0])


def count(reader: Reader, table: Table[Node], engine: str) -> int:
    sql = f"SELECT count(*) FROM vectors WHERE seq % {SEQ_STRIDE} = ? AND engine = ?"
    return int(reader.db.execute(sql, [int(table.substrate), engine]).fetchone()[0])


def save_graph(tx: Transaction, engine: str, consumer: str, fingerprint: str, graph: bytes) -> None:
    if vector_queue.model_of(tx.db, engine) == fingerprint:
        row = (consumer, fingerprint, hashlib.sha256(graph).digest(), graph, engine)
        tx.db.execute("REPLACE INTO vector_indexes VALUES (?, ?, ?, ?, ?)", row)


def drop_graphs(tx: Transaction, start: str) -> None:
    """Those whose consumer's name starts so."""
    tx.db.execute("DELETE FROM vector_indexes WHERE substr(consumer, 1, length(?1)) = ?1", [start])


def saved_graph(reader: Reader, consumer: str, fingerprint: str) -> bytes | None:
    """None if it is damaged, since hnswlib would follow a wrong link into a crash."""
    sql = "SELECT graph, checksum FROM vector_indexes WHERE consumer = ? AND fingerprint = ?"
    row = reader.db.execute(sql, (consumer, fingerprint)).fetchone()
    return bytes(row[0]) if row and hashlib.sha256(row[0]).digest() == row[1] else None
