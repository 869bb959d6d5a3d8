"""The queries behind suggested links. A rejection is kept as a dismissal, on its source, that names its target."""

from collections.abc import Collection, Iterable

import orjson

from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.records import Entity
from khive_desktop.model.relations import PLAIN_LINK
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
