"""The queries behind suggested links. A rejection is kept as a dismissal, on its source, that names its target."""

from collections.abc import Collection, Iterable

import orjson

from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.records import Entity
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.model.text import words_of
from khive_desktop.store import health
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import DISMISSALS, ENTITIES, dumps
from khive_desktop.store.transaction import Transaction

#: The seqs of a source and a target, and a relation.
Triple = tuple[int, int, str]

_REJECTED = "suggested link:"


def live_entities(reader: Reader, namespace: str, seqs: Iterable[int] | None = None) -> list[Entity]:
    live = "WHERE deleted_at ISNULL AND namespace = ?"
    if seqs is None:
        return reader.select(ENTITIES, f"{live} ORDER BY seq", namespace)
    return reader.select(ENTITIES, f"{live} AND seq {IN_LIST} ORDER BY seq", namespace, dumps(list(seqs)))


def namespaces(reader: Reader) -> list[str]:
    return [name for (name,) in reader.db.execute("SELECT DISTINCT namespace FROM entities WHERE deleted_at ISNULL")]


def count_entities(reader: Reader, namespace: str) -> int:
    sql = "SELECT count(*) FROM entities WHERE deleted_at ISNULL AND namespace = ?"
    return int(reader.db.execute(sql, [namespace]).fetchone()[0])


def touched_since(reader: Reader, step: int, most: int) -> set[int] | None:
    """The entities, notes and edges that later steps changed. None if over `most`, or after an erasure."""
    if reader.db.execute("SELECT 1 FROM steps WHERE id > ? AND kind = 'erasure'", [step]).fetchone():
        return None
    sql = "SELECT seq, last_seq FROM changes WHERE step > ? AND table_name IN ('entities', 'notes', 'edges')"
    seqs: set[int] = set()
    for first, last in reader.db.execute(sql, [step]):
        seqs.update(range(first, last + 1, SEQ_STRIDE)[: most + 1])
        if len(seqs) > most:
            return None
    return seqs


def last_change_of_an_entity(reader: Reader) -> int:
    row = reader.db.execute("SELECT step FROM changes WHERE table_name = 'entities' ORDER BY id DESC").fetchone()
    return row[0] if row else 0


def saying(reader: Reader, name: str, most: int) -> set[int]:
    """Some of the entities and notes whose text has this name."""
    phrase = " ".join(words_of(name)).replace('"', '""')
    sql = "SELECT rowid FROM {0} WHERE {0} MATCH ? LIMIT ?"
    tables = ("entities_text", "notes_text") if phrase else ()
    return {seq for table in tables for (seq,) in reader.db.execute(sql.format(table), [f'"{phrase}"', most])}


def papers(reader: Reader, namespace: str) -> list[tuple[int, str, str, str]]:
    """The seq, title, first author and properties of each. The author is "" if no edge leads to one."""
    sql = """
        SELECT json_group_array(json_array(seq, name, coalesce((
            SELECT author.name FROM edges CROSS JOIN entities AS author ON author.seq = target_seq
            WHERE source_seq = paper.seq AND relation = 'introduced_by' AND edges.deleted_at ISNULL
            AND author.deleted_at ISNULL ORDER BY metadata ->> 'position', edges.seq LIMIT 1
        ), ''), '' || coalesce(properties, '{}')))
        FROM entities AS paper WHERE kind = 'document' AND deleted_at ISNULL AND namespace = ?
        AND (entity_type = 'paper' OR properties ->> 'citation_key' NOTNULL OR properties ->> 'doi' NOTNULL)
    """
    return list(map(tuple, orjson.loads(reader.db.execute(sql, [namespace]).fetchone()[0])))


def read_pdfs(reader: Reader, namespace: str) -> list[tuple[int, str]]:
    """Each live entity's seq, with the content of each of its PDFs whose text is known."""
    sql = """
        SELECT record_seq, content_ref FROM pdf_files CROSS JOIN blobs ON blobs.id = blob
        CROSS JOIN attachments USING (content_ref) CROSS JOIN entities ON entities.seq = record_seq
        WHERE pages AND entities.deleted_at ISNULL AND entities.namespace = ? ORDER BY record_seq, content_ref
    """
    return list(reader.db.execute(sql, [namespace]))


def is_small(reader: Reader, records: int, characters: int) -> bool:
    written = "SELECT (SELECT total(length(content)) FROM notes) + (SELECT total(length(description)) FROM entities)"
    return not health.is_larger_than(reader, records) and reader.db.execute(written).fetchone()[0] <= characters


def surviving_seqs(reader: Reader, entity_ids: Iterable[str]) -> dict[str, int]:
    """For each id, the seq of its entity or of what that was merged into, unless it is deleted."""
    survivors = ((each.id, reader.live_survivor(each)) for each in reader.with_ids(ENTITIES, entity_ids))
    return {entity_id: survivor.seq for entity_id, survivor in survivors if survivor}


def edges_at(reader: Reader, seqs: Collection[int]) -> list[tuple[int, int, bool]]:
    """The ends of the live edges between these and any entity, and whether each is a plain link or a page's."""
    sql = f"""
        SELECT json_group_array(json_array(source_seq, target_seq,
            relation = '{PLAIN_LINK}' AND own_relation ISNULL OR metadata ->> '{FROM_PAGE}' IS 1))
        FROM edges CROSS JOIN entities AS a ON a.seq = source_seq CROSS JOIN entities AS b ON b.seq = target_seq
        WHERE (source_seq {IN_LIST} OR target_seq {IN_LIST})
        AND edges.deleted_at ISNULL AND a.deleted_at ISNULL AND b.deleted_at ISNULL
    """
    listed = dumps(list(seqs))
    return list(map(tuple, orjson.loads(reader.db.execute(sql, [listed, listed]).fetchone()[0])))


def edges_from(reader: Reader, seqs: Iterable[int]) -> set[Triple]:
    """The live ones, each under its relation and under its own word."""
    sql = f"SELECT source_seq, target_seq, relation, own_relation FROM edges WHERE source_seq {IN_LIST}"
    found = reader.db.execute(f"{sql} AND deleted_at ISNULL", [dumps(list(seqs))])
    return {(source, target, word) for source, target, *words in found for word in words if word}


def rejected(reader: Reader) -> set[Triple]:
    """They follow their ends through merges."""
    rows = reader.select(DISMISSALS, "WHERE rule_id GLOB ?", f"{_REJECTED}*")
    named = [(row.record_id, *row.rule_id.removeprefix(_REJECTED).rpartition(":")[::2]) for row in rows]
    seq_of = surviving_seqs(reader, {end for source, _, target in named for end in (source, target)})
    return {(seq_of[a], seq_of[b], relation) for a, relation, b in named if a in seq_of and b in seq_of}


def reject(tx: Transaction, source: Entity, target: Entity, relation: str) -> bool:
    """False if it had been rejected before."""
    return bool(health.dismiss(tx, f"{_REJECTED}{relation}:{target.id}", [source.id]))
