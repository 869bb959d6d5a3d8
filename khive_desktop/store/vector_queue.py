"""Which records wait to be embedded. It is kept in the transaction that changes them, and needs no model."""

import hashlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from khive_desktop.model.pages import is_page_text
from khive_desktop.model.prose import page_prose
from khive_desktop.model.records import Entity, Node, Note
from khive_desktop.store.connection import Connection
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps

#: What the store calls the default engine, whatever its name in the config file.
DEFAULT_ENGINE = ""

_LIVE = "SELECT seq FROM entities WHERE deleted_at ISNULL UNION ALL SELECT seq FROM notes WHERE deleted_at ISNULL"
_LISTED = "SELECT value AS seq FROM json_each(:seqs)"


class Waiting(NamedTuple):
    """`place` is in the queue; a record that changes again gets a new one."""

    place: int
    seq: int
    digest: bytes
    title: str
    body: str
    #: Or else its first passage has been embedded.
    is_new: bool = True
    is_page: bool = False


def body_of(node: Node) -> str:
    """The text that search goes by."""
    if isinstance(node, Entity):
        return node.description or ""
    return page_prose(node.content) if is_page_text(node) else node.content


def _digest(*texts: str) -> bytes:
    return hashlib.blake2b(dumps(texts).encode(), digest_size=8).digest()


def _text_digest(node: Node) -> bytes:
    return _digest(node.name or "", body_of(node))


def model_of(db: Connection, engine: str = DEFAULT_ENGINE) -> str | None:
    """The fingerprint of the model that made an engine's vectors."""
    row = db.execute("SELECT fingerprint FROM engines WHERE engine = ?", [engine]).fetchone()
    return str(row[0]) if row else None


def _enqueue(db: Connection, engine: str, rows: str, **args: str) -> None:
    left_to_another = "SELECT seq FROM chosen_engines WHERE seq = rows.seq AND engine != :engine"
    sql = f"REPLACE INTO to_embed (seq, engine) SELECT seq, :engine FROM ({rows}) AS rows"
    db.execute(f"{sql} WHERE NOT EXISTS ({left_to_another})", {"engine": engine, **args})


def adopt_model(db: Connection, fingerprint: str, engine: str = DEFAULT_ENGINE, *, afresh: bool = False) -> None:
    """Another model's vectors are of no use, so everything waits again."""
    if afresh or model_of(db, engine) != fingerprint:
        for table in ("vectors", "vector_indexes", "to_embed"):
            db.execute(f"DELETE FROM {table} WHERE engine = ?", [engine])
        db.execute("REPLACE INTO engines VALUES (?, ?)", (engine, fingerprint))
        _enqueue(db, engine, _LIVE)


def keep_only(db: Connection, engines: Sequence[str]) -> None:
    """Drops what the other engines have stored."""
    for table in ("vectors", "vector_indexes", "to_embed", "engines"):
        db.execute(f"DELETE FROM {table} WHERE engine NOT {IN_LIST}", [dumps(engines)])


def refresh(db: Connection, stale: Sequence[int], live: Sequence[Node]) -> None:
    """`stale` seqs were stored before this step. A record whose text is unchanged keeps its vectors."""
    for (engine,) in db.execute("SELECT engine FROM engines").fetchall():
        of_records = f"WHERE seq {IN_LIST} AND +engine = ?"
        held = dict(db.execute(f"SELECT seq, digest FROM vectors {of_records}", [dumps(stale), engine]))
        current = {node.seq for node in live if node.seq in held and held[node.seq] == _text_digest(node)}
        outdated = dumps([seq for seq in stale if seq not in current])
        for table in ("vectors", "to_embed"):
            db.execute(f"DELETE FROM {table} {of_records}", [outdated, engine])
        waiting = dumps([node.seq for node in live if node.seq not in current])
        _enqueue(db, engine, _LISTED, seqs=waiting)


def add(db: Connection, seqs: Sequence[int]) -> None:
    """For new records."""
    for (engine,) in db.execute("SELECT engine FROM engines").fetchall():
        _enqueue(db, engine, _LISTED, seqs=dumps(seqs))


def erase(db: Connection, seqs: Sequence[int]) -> None:
    """Removes all that search by meaning has derived from these records."""
    for table in ("vectors", "to_embed", "embedded_prefixes", "chosen_engines"):
        db.execute(f"DELETE FROM {table} WHERE seq {IN_LIST}", [dumps(seqs)])


def leave_to(db: Connection, seq: int, engine: str) -> None:
    """Lets one engine alone embed a record. Call it in the step that adds the record."""
    db.execute("REPLACE INTO chosen_engines VALUES (?, ?)", (seq, engine))


def embed_only(db: Connection, note: Note, start: str) -> None:
    """Lets the `start` of a new note stand for all of it, until its content is changed."""
    db.execute("REPLACE INTO embedded_prefixes VALUES (?, ?, ?)", (note.seq, len(start), _digest(note.content)))


def _queue(engine: str, skipped_kinds: Sequence[str]) -> tuple[str, list[str]]:
    sql, args = "SELECT seq, place, is_new FROM to_embed WHERE engine = ?", [engine]
    for table in ("entities", "notes") if skipped_kinds else ():
        sql += f" AND NOT EXISTS (SELECT 1 FROM {table} WHERE seq = to_embed.seq AND kind {IN_LIST})"
        args.append(dumps(skipped_kinds))
    return sql, args


def count_waiting(reader: Reader, engine: str = DEFAULT_ENGINE, skipped_kinds: Sequence[str] = ()) -> int:
    rows, args = _queue(engine, skipped_kinds) if model_of(reader.db, engine) else (_LIVE, [])
    count: int = reader.db.execute(f"SELECT count(*) FROM ({rows})", args).fetchone()[0]
    return count


def next_waiting(reader: Reader, limit: int, engine: str, skipped_kinds: Sequence[str] = ()) -> list[Waiting]:
    """Those with no vector yet come first, and of them the latest, so that an edit does not wait behind an import."""
    rows, args = _queue(engine, skipped_kinds)
    queued = reader.db.execute(f"{rows} ORDER BY is_new DESC, place DESC LIMIT ?", [*args, limit])
    places = {seq: (place, bool(is_new)) for seq, place, is_new in queued}
    sql = f"SELECT seq, length, digest FROM embedded_prefixes WHERE seq {IN_LIST}"
    prefixes = {(seq, digest): length for seq, length, digest in reader.db.execute(sql, [dumps(list(places))])}
    waiting = []
    for seq, node in reader.endpoints(places).items():
        assert isinstance(node, Node)
        body = body_of(node)
        length = prefixes.get((seq, _digest(body))) if prefixes else None
        place, is_new = places[seq]
        title = node.name or ""
        waiting.append(Waiting(place, seq, _text_digest(node), title, body[:length], is_new, is_page_text(node)))
    return sorted(waiting, key=lambda each: (each.is_new, each.place), reverse=True)


def take(reader: Reader, waiting: Sequence[Waiting], engine: str, unfinished: Collection[int]) -> set[int]:
    """Inside a write: takes off the queue, and returns, the seqs that still wait as they did when they were read.

    The `unfinished` stay in it, for the rest of their passages.
    """
    read = {each.seq: each for each in waiting}
    these = f"WHERE seq {IN_LIST} AND +engine = ?"
    queued = reader.db.execute(f"SELECT seq, is_new FROM to_embed {these}", (dumps(list(read)), engine))
    nodes = reader.endpoints([seq for seq, is_new in queued if is_new == read[seq].is_new]).values()
    taken = {node.seq for node in nodes if isinstance(node, Node) and _text_digest(node) == read[node.seq].digest}
    reader.db.execute(f"UPDATE to_embed SET is_new = 0 {these}", (dumps(list(taken.intersection(unfinished))), engine))
    reader.db.execute(f"DELETE FROM to_embed {these}", (dumps(list(taken.difference(unfinished))), engine))
    return taken
