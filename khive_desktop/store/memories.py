"""The look-ups of recall, and of the window's list of memories."""

from collections.abc import Iterable, Sequence

import orjson

from khive_desktop.model.memories import AUTHOR_PROPERTY, MEMORY, SOURCE_PROPERTY, TYPE_PROPERTY, MemoryType
from khive_desktop.model.records import Edge, Endpoint, Entity, Note, is_live
from khive_desktop.model.unshared import UNSHARED_GLOB
from khive_desktop.store.reader import ENDPOINT_TABLES, IN_LIST, Reader
from khive_desktop.store.tables import EDGES, NOTES, dumps

# The kind is spelt out, or SQLite would not use the partial indexes.
_LIVE = f"kind = '{MEMORY}' AND deleted_at ISNULL"
_INDEXED = f"notes INDEXED BY live_memories WHERE {_LIVE}"
_UNSHARED = f"namespace GLOB '{UNSHARED_GLOB}'"
_AUTHOR = f"iif(json_type(properties, '$.{AUTHOR_PROPERTY}') = 'text', properties ->> '{AUTHOR_PROPERTY}', '')"
_TYPE = f"iif(properties ->> '{TYPE_PROPERTY}' = 'semantic', 'semantic', 'episodic')"


def with_key(reader: Reader, namespace: str, key: str) -> Note | None:
    return reader.first(NOTES, f"WHERE {_LIVE} AND namespace = ? AND key = ?", namespace, key)


def in_namespace(reader: Reader, namespace: str) -> Iterable[Note]:
    """With those that are meant for it, once they are shared."""
    meant = UNSHARED_GLOB.removesuffix("*") + namespace
    return reader.scan(NOTES, f"WHERE {_LIVE} AND (namespace = ? OR namespace GLOB ?) ORDER BY seq", namespace, meant)


def intended_source(reader: Reader, memory: Note) -> Endpoint | None:
    """What an unshared memory is to annotate, or the entity that it was merged into, unless that is deleted."""
    source_id = str((memory.properties or {}).get(SOURCE_PROPERTY))
    source = next(filter(None, (reader.with_id(table, source_id) for table in ENDPOINT_TABLES)), None)
    if isinstance(source, Entity):
        return reader.live_survivor(source)
    return source if source and is_live(source) else None


def source_edges(reader: Reader, seqs: Sequence[int]) -> list[Edge]:
    clause = f"WHERE source_seq {IN_LIST} AND relation = 'annotates' AND deleted_at ISNULL ORDER BY seq"
    return reader.select(EDGES, clause, dumps(seqs))


def by_words(reader: Reader, expression: str, namespaces: Sequence[str], limit: int) -> dict[int, float]:
    """BM25 by seq, best first. `expression` is in FTS5's syntax."""
    sql = f"""
        SELECT rowid, -bm25(notes_text) AS score FROM notes_text WHERE notes_text MATCH ?
        AND EXISTS (SELECT 1 FROM {_INDEXED} AND seq = notes_text.rowid AND namespace {IN_LIST})
        ORDER BY score DESC, rowid DESC LIMIT ?
    """
    return dict(reader.db.execute(sql, (expression, dumps(namespaces), limit)))


def namespaces_of(reader: Reader, seqs: Sequence[int]) -> dict[int, str]:
    return dict(reader.db.execute(f"SELECT seq, namespace FROM {_INDEXED} AND seq {IN_LIST}", [dumps(seqs)]))


def vector_ids(reader: Reader, engine: str, seqs: Sequence[int]) -> set[int]:
    """Answered by an index alone: a row of vectors would cost a page to decrypt."""
    sql = f"SELECT id FROM vectors WHERE seq {IN_LIST} AND engine = ?"
    return {id_ for (id_,) in reader.db.execute(sql, (dumps(seqs), engine))}


def entity_names_among(reader: Reader, folded: Sequence[str], namespaces: Sequence[str]) -> list[str]:
    sql = f"""
        SELECT DISTINCT folded FROM entity_names CROSS JOIN entities USING (seq)
        WHERE folded {IN_LIST} AND namespace {IN_LIST}
    """
    return [name for (name,) in reader.db.execute(sql, (dumps(folded), dumps(namespaces)))]


def has_any(reader: Reader) -> bool:
    return bool(reader.db.execute(f"SELECT 1 FROM {_INDEXED} LIMIT 1").fetchall())


def counts_by_namespace(reader: Reader) -> dict[str, int]:
    return dict(reader.db.execute(f"SELECT namespace, count(*) FROM {_INDEXED} GROUP BY 1 ORDER BY 1"))


def count_unshared(reader: Reader) -> int:
    return int(reader.db.execute(f"SELECT count(*) FROM {_INDEXED} AND {_UNSHARED}").fetchone()[0])


def counts_by_author(reader: Reader) -> dict[str, int]:
    return dict(reader.db.execute(f"SELECT {_AUTHOR}, count(*) FROM {_INDEXED} GROUP BY 1 ORDER BY 1"))


def newest_first(
    reader: Reader, author: str | None, memory_type: MemoryType | None, *, only_unshared: bool = False
) -> list[int]:
    """As one text, since each row fetched would take the interpreter's lock from the GUI thread."""
    chosen = f"(?1 ISNULL OR {_AUTHOR} = ?1) AND (?2 ISNULL OR {_TYPE} = ?2)"
    if only_unshared:
        chosen += f" AND {_UNSHARED}"
    sql = f"SELECT json_group_array(seq) FROM (SELECT seq FROM {_INDEXED} AND {chosen} ORDER BY seq DESC)"
    seqs: list[int] = orjson.loads(reader.db.execute(sql, (author, memory_type)).fetchone()[0])
    return seqs
