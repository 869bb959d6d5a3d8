"""Where a merge leads. An entity says so itself; of a note it is the merge's event that does."""

from collections.abc import Iterable

from khive_desktop.model.other_values import OTHER_VALUES
from khive_desktop.store.reader import IN_LIST, MAX_REDIRECTS, Reader
from khive_desktop.store.tables import dumps

# A note that was restored, or whose merge was undone, no longer has the event's time as `deleted_at`.
_MERGED_INTO = f"""
    SELECT id, merged_into FROM entities WHERE id {IN_LIST} AND merged_into NOTNULL
    UNION ALL SELECT gone.id, events.target_id FROM notes AS gone JOIN events ON events.created_at = gone.deleted_at
    WHERE gone.id {IN_LIST} AND events.kind = 'note_merged' AND payload ->> 'from_id' = gone.id
"""
_MERGED_FROM = f"""
    SELECT id FROM entities WHERE merged_into {IN_LIST}
    UNION SELECT entry.value ->> 'merged_from' FROM notes, json_each(properties, '$._merge_history') AS entry
    WHERE notes.id {IN_LIST} AND entry.type = 'object' AND typeof(entry.value ->> 'merged_from') = 'text'
"""


def survivor_ids(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    """For each of these entities and notes that was merged away, the id of the one that stands for it now."""
    reached = {each: each for each in ids}
    asked = set(reached)
    for _ in range(MAX_REDIRECTS):
        onwards = dict(reader.db.execute(_MERGED_INTO, [dumps(list(asked))] * 2)) if asked else {}
        if not onwards:
            break
        reached = {start: onwards.get(end, end) for start, end in reached.items()}
        asked = set(onwards.values())
    return {start: end for start, end in reached.items() if start != end}


def survivor_id(reader: Reader, record_id: str) -> str:
    """The id itself, unless its record was merged away."""
    return survivor_ids(reader, [record_id]).get(record_id, record_id)


def merged_away(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    """All that were merged into these entities and notes, each with its survivor's id."""
    members: set[str] = set()
    layer = set(ids)
    while layer:
        layer = {each for (each,) in reader.db.execute(_MERGED_FROM, [dumps(list(layer))] * 2)} - members
        members |= layer
    return survivor_ids(reader, members)


def merged_by(reader: Reader, step_id: int, part: int | None) -> list[str]:
    """The ids of the entities that a step, or that part of it, merged into others."""
    sql = """SELECT entities.id FROM changes CROSS JOIN entities USING (seq) WHERE step = ?1
        AND (?2 ISNULL OR part = ?2) AND +table_name = 'entities' AND after ->> 'merged_into' NOTNULL"""
    return [id_ for (id_,) in reader.db.execute(sql, (step_id, part))]


def other_citations(reader: Reader, namespace: str) -> list[tuple[str, str]]:
    """Each alias `@key` of a live paper, and each DOI that lost in a merge into it, with the paper's id."""
    sql = f"""
        SELECT entities.id, alias.value ->> 'alias' FROM entities, json_each(aliases) AS alias
        WHERE instr(aliases, '"@') AND instr(properties, '"citation_key"') AND deleted_at ISNULL AND namespace = ?1
        AND substr(alias.value ->> 'alias', 1, 1) = '@'
        UNION ALL SELECT entities.id, doi.value FROM entities, json_each(properties, '$.{OTHER_VALUES}.doi') AS doi
        WHERE instr(properties, '"{OTHER_VALUES}"') AND deleted_at ISNULL AND namespace = ?1 AND doi.type = 'text'
    """
    return list(reader.db.execute(sql, [namespace]))
