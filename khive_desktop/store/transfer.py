"""The look-ups that only import and export need."""

from collections.abc import Iterable

from khive_desktop.model.records import Entity, Event, Provenance, Record
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ENTITIES, EVENTS, PROVENANCE, Table, dumps


def documents_with(reader: Reader, namespace: str, name: str, values: Iterable[str]) -> list[Entity]:
    """Live or not, those whose property is one of `values`."""
    clause = f"WHERE kind = 'document' AND namespace = ? AND properties ->> ? {IN_LIST} ORDER BY seq"
    return reader.select(ENTITIES, clause, namespace, name, dumps(list(values)))


def has_documents(reader: Reader, namespace: str) -> bool:
    sql = "SELECT 1 FROM entities WHERE kind = 'document' AND namespace = ? LIMIT 1"
    return reader.db.execute(sql, [namespace]).fetchone() is not None


def given_to(reader: Reader, entity_ids: Iterable[str]) -> list[Provenance]:
    return reader.select(PROVENANCE, f"WHERE entity_id {IN_LIST}", dumps(list(entity_ids)))


def merged_into(reader: Reader) -> set[str]:
    """The ids of the entities that others were merged into."""
    return {id_ for (id_,) in reader.db.execute("SELECT merged_into FROM entities WHERE merged_into NOTNULL")}


def has_sources(reader: Reader, prefix: str) -> bool:
    sql = "SELECT 1 FROM provenance WHERE source BETWEEN ? AND ? LIMIT 1"
    return reader.db.execute(sql, (prefix, prefix + "\U0010ffff")).fetchone() is not None


def sources_from(reader: Reader, prefix: str) -> list[str]:
    """The oldest first."""
    sql = "SELECT source FROM provenance WHERE source BETWEEN ? AND ? GROUP BY source ORDER BY min(seq)"
    return [source for (source,) in reader.db.execute(sql, (prefix, prefix + "\U0010ffff"))]


def other_rows(reader: Reader, source: str, known: Iterable[int]) -> list[Provenance]:
    """The source's rows but for those with these seqs."""
    return reader.select(PROVENANCE, f"WHERE source = ? AND seq NOT {IN_LIST}", source, dumps(list(known)))


def keys_of(reader: Reader, source: str) -> list[str]:
    return [key for (key,) in reader.db.execute("SELECT key FROM provenance WHERE source = ?", [source])]


def names_from(reader: Reader, source: str) -> list[tuple[str, str]]:
    """The name that each of the source's rows gave, with the id of its entity."""
    sql = "SELECT fields ->> 'name', entity_id FROM provenance WHERE source = ? AND fields ->> 'name' NOTNULL"
    return list(reader.db.execute(sql, [source]))


def names_in(reader: Reader, namespace: str) -> list[tuple[str, str]]:
    """Each live entity's name, with its id."""
    sql = "SELECT name, id FROM entities WHERE namespace = ? AND deleted_at ISNULL AND merged_into ISNULL"
    return list(reader.db.execute(sql, [namespace]))


def step_at(reader: Reader, micros: int) -> str | None:
    """The name of the step that was taken at this time, if the history still has it."""
    found = reader.db.execute("SELECT name FROM steps WHERE at = ? LIMIT 1", [micros]).fetchone()
    return found[0] if found else None


def rows_claiming(reader: Reader, sources: str, claim: str) -> list[Provenance]:
    """The rows of the sources that begin so, among whose `edges` is a name that begins so."""
    clause = "WHERE source BETWEEN ? AND ? AND instr(edges, ?)"
    return reader.select(PROVENANCE, clause, sources, sources + "\U0010ffff", f'"{claim}')


def ids_by_seq(reader: Reader, table: Table[Record]) -> dict[int, str]:
    return dict(reader.db.execute(f"SELECT seq, id FROM {table.name}"))


def events_worth_keeping(reader: Reader) -> list[Event]:
    """All but the audit of calls, unless an edge leads to one."""
    return reader.select(EVENTS, "WHERE kind != 'audit' OR seq IN (SELECT target_seq FROM edges) ORDER BY seq")


def count(reader: Reader, table: Table[Record]) -> int:
    rows: int = reader.db.execute(f"SELECT count(*) FROM {table.name}").fetchone()[0]
    return rows


def imports_since(reader: Reader, step_id: int) -> dict[int, int]:
    """The later steps in force that wrote provenance, each with its time."""
    sql = """SELECT id, at FROM steps WHERE id > ? AND kind = 'change' AND NOT undone
        AND EXISTS (SELECT 1 FROM changes WHERE step = steps.id AND +table_name = 'provenance')"""
    return dict(reader.db.execute(sql, [step_id]))


def first_row_since(reader: Reader, step_id: int) -> int | None:
    """The lowest seq of the provenance that was added after this step."""
    sql = """SELECT min(seq) FROM changes JOIN steps ON steps.id = step
        WHERE table_name = 'provenance' AND before IS NULL AND step > ? AND kind = 'change'"""
    seq: int | None = reader.db.execute(sql, [step_id]).fetchone()[0]
    return seq
