"""Which records wait to be embedded. It is kept in the transaction that changes them, and needs no model."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.records import Entity, Node, Note
from khive_desktop.store.connection import Connection
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps

_LIVE = "SELECT seq FROM entities WHERE deleted_at ISNULL UNION ALL SELECT seq FROM notes WHERE deleted_at ISNULL"


class Waiting(NamedTuple):
    """`place` is in the queue; a record that changes again gets a new one."""

    place: int
    seq: int
    digest: bytes
    title: str
    body: str


def body_of(node: Node) -> str:
    return (node.description or "") if isinstance(node, Entity) else node.content


def _digest(*texts: str) -> bytes:
    return hashlib.blake2b(dumps(texts).encode(), digest_size=8).digest()


def _text_digest(node: Node) -> bytes:
    return _digest(node.name or "", body_of(node))


def model_of(db: Connection) -> str | None:
    """The fingerprint of the model that made the store's vectors."""
    row = db.execute("SELECT fingerprint FROM embedding_model").fetchone()
    return str(row[0]) if row else None


def adopt_model(db: Connection, fingerprint: str, *, afresh: bool = False) -> None:
    """Another model's vectors are of no use, so everything waits again."""
    if afresh or model_of(db) != fingerprint:
        for table in ("vectors", "vector_indexes", "unembedded"):
            db.execute(f"DELETE FROM {table}")
        db.execute("REPLACE INTO embedding_model VALUES (1, ?)", [fingerprint])
        db.execute(f"INSERT INTO unembedded (seq) {_LIVE}")


def refresh(db: Connection, stale: Sequence[int], live: Sequence[Node]) -> None:
    """`stale` seqs were stored before this step. A record whose text is unchanged keeps its vectors."""
    if model_of(db) is None:
        return
    held = dict(db.execute(f"SELECT seq, digest FROM vectors WHERE seq {IN_LIST}", [dumps(stale)]))
    current = {node.seq for node in live if node.seq in held and held[node.seq] == _text_digest(node)}
    for table in ("vectors", "unembedded"):
        db.execute(f"DELETE FROM {table} WHERE seq {IN_LIST}", [dumps([seq for seq in stale if seq not in current])])
    waiting = [node.seq for node in live if node.seq not in current]
    db.execute("REPLACE INTO unembedded (seq) SELECT value FROM json_each(?)", [dumps(waiting)])


def erase(db: Connection, seqs: Sequence[int]) -> None:
    """Removes all that search by meaning has derived from these records."""
    for table in ("vectors", "unembedded", "embedded_prefixes"):
        db.execute(f"DELETE FROM {table} WHERE seq {IN_LIST}", [dumps(seqs)])


def embed_only(db: Connection, note: Note, start: str) -> None:
    """Lets the `start` of a new note stand for all of it, until its content is changed."""
    db.execute("REPLACE INTO embedded_prefixes VALUES (?, ?, ?)", (note.seq, len(start), _digest(note.content)))


def count_waiting(reader: Reader) -> int:
    rows = "SELECT 1 FROM unembedded" if model_of(reader.db) else _LIVE
    count: int = reader.db.execute(f"SELECT count(*) FROM ({rows})").fetchone()[0]
    return count


def next_waiting(reader: Reader, limit: int) -> list[Waiting]:
    """The latest first, so that an edit does not wait behind an import."""
    places = dict(reader.db.execute("SELECT seq, place FROM unembedded ORDER BY place DESC LIMIT ?", [limit]))
    sql = f"SELECT seq, length, digest FROM embedded_prefixes WHERE seq {IN_LIST}"
    prefixes = {(seq, digest): length for seq, length, digest in reader.db.execute(sql, [dumps(list(places))])}
    waiting = []
    for seq, node in reader.endpoints(places).items():
        assert isinstance(node, Node)
        body = body_of(node)
        length = prefixes.get((seq, _digest(body))) if prefixes else None
        waiting.append(Waiting(places[seq], seq, _text_digest(node), node.name or "", body[:length]))
    return sorted(waiting, reverse=True)


def take(reader: Reader, waiting: Sequence[Waiting]) -> set[int]:
    """Inside a write: takes off the queue, and returns, the seqs that still wait with the text that was read."""
    digests = {each.seq: each.digest for each in waiting}
    nodes = reader.endpoints(digests).values()
    unchanged = [node.seq for node in nodes if isinstance(node, Node) and _text_digest(node) == digests[node.seq]]
    taken = reader.db.execute(f"DELETE FROM unembedded WHERE seq {IN_LIST} RETURNING seq", [dumps(unchanged)])
    return {seq for (seq,) in taken}
