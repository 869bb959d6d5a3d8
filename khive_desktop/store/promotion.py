"""The tags and labels in use, which may stand for kinds and relations."""

from collections.abc import Iterable

import orjson

from khive_desktop.model.ontology import End
from khive_desktop.model.records import Edge, Entity
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, dumps

_MAY_GET_A_KIND = "deleted_at ISNULL AND own_kind ISNULL AND tags <> '[]'"
_LABELLED = """
    FROM edges JOIN entities AS a ON a.seq = source_seq JOIN entities AS b ON b.seq = target_seq
    JOIN json_each(metadata, '$.labels') AS label
    WHERE instr(metadata, '"labels"') AND json_type(metadata, '$.labels') = 'array' AND label.type = 'text'
    AND edges.deleted_at ISNULL AND a.deleted_at ISNULL AND b.deleted_at ISNULL
"""


def tag_counts(reader: Reader) -> list[tuple[str, str, int]]:
    """Each tag with a kind, and how many entities that have no own kind have both."""
    sql = f"SELECT value, kind, count(*) FROM entities, json_each(tags) WHERE {_MAY_GET_A_KIND} GROUP BY 1, 2"
    return list(reader.db.execute(sql))


def tagged(reader: Reader, tags: Iterable[str]) -> list[Entity]:
    clause = f"WHERE {_MAY_GET_A_KIND} AND EXISTS (SELECT 1 FROM json_each(tags) WHERE value {IN_LIST}) ORDER BY seq"
    return reader.select(ENTITIES, clause, dumps(list(tags)))


def label_counts(reader: Reader) -> list[tuple[str, str, End, End, int]]:
    """Each label with a relation and two ends, and how many edges between entities are so."""
    sql = f"""
        SELECT label.value, relation, a.kind, a.entity_type, b.kind, b.entity_type, count(*) {_LABELLED}
        GROUP BY 1, 2, 3, 4, 5, 6
    """
    return [
        (label, relation, End("entity", kind, subtype), End("entity", to_kind, to_subtype), count)
        for label, relation, kind, subtype, to_kind, to_subtype, count in reader.db.execute(sql)
    ]


def labelled(reader: Reader, labels: Iterable[str]) -> list[Edge]:
    clause = f"WHERE seq IN (SELECT edges.seq {_LABELLED} AND label.value {IN_LIST}) ORDER BY seq"
    return reader.select(EDGES, clause, dumps(list(labels)))


def imported_tags(reader: Reader, sources: str) -> list[tuple[str, str, list[str], int]]:
    """Of the sources that begin so: each with a kind and tags, and how many rows gave these. Papers are left out."""
    sql = """
        SELECT source, fields ->> 'kind', coalesce(fields -> 'tags', '[]'), count(*) FROM provenance
        WHERE source BETWEEN ? AND ? AND fields -> 'kind' NOTNULL
        AND coalesce(fields -> '$.properties.citation_key', fields -> '$.properties.entry_type') ISNULL
        GROUP BY 1, 2, 3
    """
    found = reader.db.execute(sql, (sources, sources + "\U0010ffff"))
    return [(source, kind, orjson.loads(tags), count) for source, kind, tags, count in found]
