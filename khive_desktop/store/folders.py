"""The queries behind pages and folders.

A page is a row of `provenance` whose source starts with "page "; `packs/desktop/pages/folders/rows.py` describes it.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeGuard

import orjson

from khive_desktop.model.pages import FROM_PAGE, PLACEHOLDER_TAG, is_page_text
from khive_desktop.model.records import Edge, Entity, Note, Provenance, Record, is_live
from khive_desktop.model.three_way import carry_over_map, carry_over_set
from khive_desktop.model.values import Json
from khive_desktop.store.connection import DatabaseError, connect, storage_errors
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, PROVENANCE, dumps
from khive_desktop.store.transaction import Transaction

_PAGES = "source GLOB 'page *'"
_BY_PATH = f"INDEXED BY pages_by_path WHERE {_PAGES} AND source = ?"
_SEEKING = f"INDEXED BY pages_seeking WHERE {_PAGES} AND fields ->> 'sought' NOTNULL"
# The source, in `folder_files`, of the marks by which erased files are known.
_ERASED = "erased"


class SeenFile(NamedTuple):
    """`digest` is empty if the file could not be read. `problems` are line numbers with reasons."""

    stamp: str
    digest: str
    problems: list[tuple[int, str]]


def is_page_row(row: Record | None) -> TypeGuard[Provenance]:
    return isinstance(row, Provenance) and row.source.startswith("page ")


def rows_of_source(reader: Reader, source: str) -> list[Provenance]:
    return reader.select(PROVENANCE, "WHERE source = ? ORDER BY seq", source)


def rows_at(reader: Reader, source: str, keys: Iterable[str]) -> list[Provenance]:
    return reader.select(PROVENANCE, f"{_BY_PATH} AND key {IN_LIST}", source, dumps(list(keys)))


def rows_listing(reader: Reader, source: str, field: str, words: Iterable[str]) -> list[Provenance]:
    """The pages that have one of these words in the list `fields[field]`."""
    listed = f"EXISTS (SELECT 1 FROM json_each(fields ->> '{field}') AS word WHERE word.value {IN_LIST})"
    clause = f"WHERE seq IN (SELECT seq FROM provenance {_BY_PATH} AND {listed})"
    return reader.select(PROVENANCE, clause, source, dumps(list(words)))


def rows_with_assumptions(reader: Reader) -> list[Provenance]:
    clause = f"INDEXED BY pages_with_assumptions WHERE {_PAGES} AND fields ->> 'assumed' NOTNULL"
    return reader.select(PROVENANCE, clause)


def is_any_name_sought(reader: Reader) -> bool:
    return bool(reader.db.execute(f"SELECT 1 FROM provenance {_SEEKING}").fetchone())


def rows_seeking(reader: Reader, words: Iterable[str]) -> list[Provenance]:
    """The pages whose links depend on one of these names or ids."""
    listed = f"EXISTS (SELECT 1 FROM json_each(fields ->> 'sought') AS word WHERE word.value {IN_LIST})"
    clause = f"WHERE seq IN (SELECT seq FROM provenance {_SEEKING} AND {listed})"
    return reader.select(PROVENANCE, clause, dumps(list(words)))


def rows_with_verdicts(reader: Reader, source: str) -> list[Provenance]:
    clause = f"INDEXED BY pages_with_verdicts WHERE {_PAGES} AND fields ->> 'verdicts' NOTNULL AND source = ?"
    return reader.select(PROVENANCE, clause, source)


def rows_leading_to(reader: Reader, entity_ids: Iterable[str]) -> list[Provenance]:
    """The pages with a link whose target is one of these."""
    ids = dumps(list(entity_ids))
    listed = f"EXISTS (SELECT 1 FROM json_each(fields, '$.targets') AS target WHERE target.value {IN_LIST})"
    clause = f"WHERE seq IN (SELECT seq FROM provenance INDEXED BY pages_by_entity WHERE {_PAGES} AND {listed})"
    return reader.select(PROVENANCE, clause, ids) if ids != "[]" else []


def placeholder_ids(reader: Reader, *, with_namesakes: bool = False) -> set[str]:
    """Those that pages link to. `with_namesakes` leaves out most of those whose name no other entity has."""
    last_part = "substr(link, length(rtrim(link, replace(link, '/', ''))) + 1)"
    namesake = f"""EXISTS (SELECT 1 FROM entity_names WHERE entity_names.seq <> entity_seq
        AND folded IN (fold(link), fold({last_part}), fold(name)))"""
    sql = f"""
        SELECT id FROM (
            SELECT id, name, entities.seq AS entity_seq, substr(provenance.key, 2) AS link
            FROM provenance INDEXED BY pages_by_path CROSS JOIN entities ON entities.id = entity_id
            WHERE {_PAGES} AND provenance.key GLOB '/*' AND fields ->> 'gone' ISNULL
            AND merged_into ISNULL AND instr(tags, ?)
        ) WHERE {namesake if with_namesakes else "TRUE"}
    """
    return {entity_id for (entity_id,) in reader.db.execute(sql, [dumps(PLACEHOLDER_TAG)])}


def entities_folded_to(reader: Reader, folded_name: str) -> list[Entity]:
    return reader.select(ENTITIES, "JOIN entity_names USING (seq) WHERE folded = ? ORDER BY seq", folded_name)


def edges_found_by_name(reader: Reader, entity_ids: set[str]) -> list[Edge]:
    """Those that only the links of pages give, to entities that they have found beyond their folders."""
    rows = rows_seeking(reader, entity_ids) if entity_ids else []
    ids = {held[0] for row in rows for claim, held in row.edges.items() if claim.rpartition(" ")[2] in entity_ids}
    return [edge for edge in reader.with_ids(EDGES, ids) if FROM_PAGE in (edge.metadata or {})]


def carry_over_links(current: Json | None, old: Json | None, new: Json | None) -> tuple[Json | None, list[str]]:
    """As `carry_over_map`, but link by link, so that a later edit of a page's other links is no clash."""
    result, clashes = carry_over_map(current, old, new)
    result = dict(result or {})
    for key in {"targets", "assumed", "verdicts", "sought"}.intersection(clashes):
        now, was, wanted = ((version or {}).get(key) for version in (current, old, new))
        if key == "sought":
            result[key], within = sorted(set(carry_over_set(now or [], was or [], wanted or []))), list[str]()
        else:
            result[key], within = carry_over_map(now, was, wanted)
        if not result[key]:
            del result[key]
        if not within:
            clashes.remove(key)
    return result, clashes


def digests(reader: Reader, source: str) -> dict[str, tuple[str, bool]]:
    """For each file that has been a page: the digest of its bytes, and whether it has gone."""
    entry = "json_array(fields ->> 'digest', fields ->> 'gone' NOTNULL)"
    sql = f"SELECT json_group_object(key, {entry}) FROM provenance {_BY_PATH} AND fields ->> 'digest' NOTNULL"
    found = orjson.loads(reader.db.execute(sql, [source]).fetchone()[0])
    return {path: (digest, bool(is_gone)) for path, (digest, is_gone) in found.items()}


def members(reader: Reader, entity_ids: Iterable[str]) -> list[str]:
    """These ids, and those of all the entities that were merged into them."""
    sql = """
        WITH RECURSIVE member (id) AS (
            SELECT value FROM json_each(?) UNION SELECT entities.id FROM member JOIN entities ON merged_into = member.id
        ) SELECT id FROM member
    """
    return [member for (member,) in reader.db.execute(sql, [dumps(list(entity_ids))])]


def rows_of_entities(reader: Reader, entity_ids: Iterable[str]) -> list[Provenance]:
    clause = f"INDEXED BY pages_by_entity WHERE {_PAGES} AND entity_id {IN_LIST} ORDER BY seq"
    return reader.select(PROVENANCE, clause, dumps(list(entity_ids)))


def pages_of(reader: Reader, entity: Entity) -> list[Provenance]:
    """The rows that stand for an entity, through merges too. Placeholders' rows and those that have gone are here."""
    return rows_of_entities(reader, members(reader, [entity.id]))


def present_pages(reader: Reader) -> list[tuple[str, str, str, int, str]]:
    """For each page: its source, its key there, its note's id, and its entity's seq and name."""
    sql = f"""
        SELECT json_group_array(json_array(source, provenance.key, fields ->> 'note', entities.seq, name))
        FROM provenance INDEXED BY pages_by_path JOIN entities ON entities.id = entity_id
        WHERE {_PAGES} AND fields ->> 'note' NOTNULL AND fields ->> 'gone' ISNULL
            AND (deleted_at ISNULL OR merged_into NOTNULL)
    """
    return list(map(tuple, orjson.loads(reader.db.execute(sql).fetchone()[0])))


def texts_of(reader: Reader, entity: Entity) -> list[Note]:
    """The notes that hold the text of an entity's present pages."""
    rows = pages_of(reader, entity)
    ids = [row.fields["note"] for row in rows if "note" in row.fields and "gone" not in row.fields]
    return reader.with_ids(NOTES, ids) if ids else []


def page_owners(reader: Reader, note_seqs: Iterable[int]) -> dict[int, Entity]:
    """The live entity whose page each of these notes is the text of. Other notes are left out."""
    texts = [note.seq for note in reader.records(NOTES, note_seqs) if is_page_text(note)]
    # The first tie is the page's own; a user may have added more.
    ties = sorted((tie for tie in reader.edges_from(texts) if is_live(tie)), reverse=True)
    owners = {entity.seq: entity for entity in reader.records(ENTITIES, (tie.target_seq for tie in ties))}
    return {tie.source_seq: owner for tie in ties if (owner := owners.get(tie.target_seq)) and is_live(owner)}


def sources_of_edges_at(reader: Reader, seq: int) -> list[str]:
    """The ids at the other end of every edge, deleted ones too, by which a page may link to this entity."""
    sql = "SELECT source_id FROM edges WHERE target_seq = ?1 UNION SELECT target_id FROM edges WHERE source_seq = ?1"
    return [other for (other,) in reader.db.execute(sql, [seq])]


def papers(reader: Reader, namespace: str) -> list[tuple[str, str | None, str | None]]:
    """The id, citation key and DOI of each live entity that has one of the two, oldest first."""
    sql = """
        SELECT json_group_array(json_array(id, '' || (properties ->> 'citation_key'), '' || (properties ->> 'doi')))
        FROM (
            SELECT id, properties FROM entities
            WHERE (instr(properties, '"citation_key"') OR instr(properties, '"doi"'))
            AND deleted_at ISNULL AND namespace = ? ORDER BY seq
        )
    """
    return list(map(tuple, orjson.loads(reader.db.execute(sql, [namespace]).fetchone()[0])))


def texts_in(reader: Reader, source: str) -> dict[str, str]:
    """The text of each present page, by path."""
    sql = """
        SELECT provenance.key, content FROM provenance JOIN notes ON notes.id = fields ->> 'note'
        WHERE source = ? AND fields ->> 'gone' ISNULL
    """
    return dict(reader.db.execute(sql, [source]))


def seen_files(reader: Reader, source: str) -> dict[str, SeenFile]:
    sql = "SELECT json_group_object(path, json_array(stamp, digest, json(problems))) FROM folder_files WHERE source = ?"
    found = orjson.loads(reader.db.execute(sql, [source]).fetchone()[0])
    return {path: SeenFile(*entry) for path, entry in found.items()}


def note_files(tx: Transaction, source: str, files: Mapping[str, SeenFile], gone: Iterable[str]) -> None:
    tx.db.execute(f"DELETE FROM folder_files WHERE source = ? AND path {IN_LIST}", [source, dumps(list(gone))])
    rows = ((source, path, file.stamp, file.digest, dumps(file.problems)) for path, file in files.items())
    tx.db.executemany("INSERT OR REPLACE INTO folder_files VALUES (?, ?, ?, ?, ?)", rows)


def _mark(source: str, path: str, digest: str) -> str:
    """It gives away neither name nor text, and holds while the file is only moved."""
    return hashlib.sha256(dumps([source, PurePosixPath(path).name, digest]).encode()).hexdigest()


def erase_files(tx: Transaction, rows: Iterable[Provenance]) -> None:
    """Forgets the files of erased pages, but for a mark that keeps each from being read again as it is."""
    for row in rows:
        sql = "DELETE FROM folder_files WHERE source = ? AND path = ? RETURNING digest"
        seen = [digest for (digest,) in tx.db.execute(sql, (row.source, row.key))]
        marks = {_mark(row.source, row.key, digest) for digest in (*seen, row.fields.get("digest")) if digest}
        note_files(tx, _ERASED, dict.fromkeys(marks, SeenFile("", "", [])), ())


def was_erased(reader: Reader, source: str, path: str, digest: str) -> bool:
    sql = "SELECT 1 FROM folder_files WHERE source = ? AND path = ?"
    return bool(reader.db.execute(sql, (_ERASED, _mark(source, path, digest))).fetchone())


def try_lock(path: Path) -> Callable[[], None] | None:
    """Takes a lock that ends with the process, unless it is held. Returns the way to release it."""
    with storage_errors():
        sidecar = connect(path, None, cache_mib=0, query="mode=rwc")
    try:
        sidecar.execute("PRAGMA busy_timeout = 0")
        sidecar.execute("PRAGMA journal_mode = OFF")
        sidecar.execute("BEGIN EXCLUSIVE")
    except DatabaseError:
        sidecar.close()
        return None
    return sidecar.close
