"""Checks a store without changing it: first the file, then whether its rows agree with each other."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.errors import Damaged, StorageError
from khive_desktop.model.records import counted
from khive_desktop.store import blobs, integrity
from khive_desktop.store.connection import Connection, DatabaseError
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import as_opener, snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import TABLES
from khive_desktop.store.transaction import Progress, unwatched

TITLES = {
    "pages": "Every page is as it was written",
    "structure": "Tables and indexes are well formed",
    "search": "The search index holds every record",
    "history": "The history is complete",
    "references": "No row refers to a missing one",
    "attachments": "Attached files match their digests",
}


class Finding(NamedTuple):
    part: str
    #: None if it could not be looked at, because the file is damaged.
    faults: list[str] | None

    @property
    def title(self) -> str:
        return TITLES[self.part]


class _Rule(NamedTuple):
    """`rows` is the FROM clause of the offenders, and `fault` a sentence around how many `noun`s they are."""

    noun: str
    fault: str
    rows: str
    since_format: int = 1


def _live(table: str) -> str:
    return f"SELECT seq FROM {table} WHERE deleted_at ISNULL"


def _missing(seq: str) -> str:
    tables = ("entities", "notes", "edges", "events", "proposals")
    return " AND ".join(f"NOT EXISTS (SELECT 1 FROM {table} AS held WHERE held.seq = {seq})" for table in tables)


_SEARCH = [
    *(
        rule
        for table, noun in (("entities", "entity"), ("notes", "note"))
        for rule in (
            _Rule(noun, "it lacks {}", f"({_live(table)} EXCEPT SELECT id FROM {table}_text_docsize)"),
            _Rule(noun, "it holds {} too many", f"(SELECT id FROM {table}_text_docsize EXCEPT {_live(table)})"),
        )
    ),
    _Rule("entity", "it lacks the names of {}", f"({_live('entities')} EXCEPT SELECT seq FROM entity_names)"),
]
_HISTORY = [
    _Rule("step", "it has a gap before {}", "steps WHERE id > 1 AND id - 1 NOT IN (SELECT id FROM steps)"),
    _Rule("change", "it has no step for {}", "changes WHERE step NOT IN (SELECT id FROM steps)"),
    _Rule("step", "it has no changes for {}", "steps WHERE kind = 'change' AND id NOT IN (SELECT step FROM changes)"),
    _Rule(
        "change",
        "{} cannot be read",
        f"changes WHERE NOT json_valid(before) OR NOT json_valid(after) OR table_name NOT IN {tuple(TABLES)}",
    ),
]
_REFERENCES = [
    _Rule("edge", "the source of {} is missing", f"edges WHERE {_missing('edges.source_seq')}"),
    _Rule(
        "edge", "the target of {} is missing", f"edges WHERE target_backend ISNULL AND {_missing('edges.target_seq')}"
    ),
    _Rule("key", "no entity holds {}", f"entity_keys WHERE seq NOT IN ({_live('entities')})"),
    _Rule("vector", "the record of {} is missing", f"vectors WHERE {_missing('vectors.seq')}"),
    _Rule("attachment", "the record of {} is missing", f"attachments WHERE {_missing('record_seq')}", 2),
    _Rule(
        "attachment",
        "the content of {} is missing",
        "attachments WHERE content_ref NOT IN (SELECT content_ref FROM blobs)",
        2,
    ),
    _Rule("chunk", "the file of {} is missing", "blob_chunks WHERE blob NOT IN (SELECT id FROM blobs)", 2),
]


def check(path: Path, key: StoreKey, progress: Progress = unwatched) -> list[Finding]:
    """One finding for each of `TITLES`. Others may go on writing meanwhile."""
    try:
        return as_opener(path, key, lambda: _check(path, key, progress))
    except Damaged as error:
        return beyond_reading(error)


def beyond_reading(error: Damaged) -> list[Finding]:
    return [Finding(part, [error.reason] if part == "pages" else None) for part in TITLES]


def is_sound(findings: list[Finding]) -> bool:
    return all(finding.faults == [] for finding in findings)


def _check(path: Path, key: StoreKey, progress: Progress) -> list[Finding]:
    found: dict[str, list[str]] = {}
    try:
        with snapshot(path, key) as db:
            progress("Checking", 0.0)
            found["pages"] = integrity.unsealed_pages(db, path)
            if not found["pages"]:
                found["structure"] = integrity.broken_structure(db, progress)
            if not any(found.values()):
                found |= faults_of_rows(db, progress)
    except Damaged:
        if not any(found.values()):
            found = {"pages": integrity.faults_of_unreadable(path, key)}
    return [Finding(part, found.get(part)) for part in TITLES]


def faults_of_rows(db: Connection, progress: Progress) -> dict[str, list[str]]:
    (held,) = db.execute("PRAGMA user_version").fetchone()

    def broken(rules: list[_Rule]) -> list[str]:
        rules = [rule for rule in rules if rule.since_format <= held]
        counts = ((rule, db.execute(f"SELECT count(*) FROM {rule.rows}").fetchone()[0]) for rule in rules)
        return [rule.fault.format(counted(count, rule.noun)) for rule, count in counts if count]

    parts: dict[str, Callable[[], list[str]]] = {
        "search": lambda: broken(_SEARCH),
        "history": lambda: broken(_HISTORY),
        "references": lambda: broken(_REFERENCES),
        "attachments": lambda: _altered_blobs(Reader(db), progress) if held >= 2 else [],
    }
    found = {}
    for place, (part, look) in enumerate(parts.items()):
        try:
            with integrity.reporting(db, progress, "Checking", 0.6 + 0.1 * place):
                found[part] = look()
        except DatabaseError as error:
            found[part] = [str(error)]
    return found


def _altered_blobs(reader: Reader, progress: Progress) -> list[str]:
    faults = []
    for (content_ref,) in reader.db.execute("SELECT content_ref FROM blobs").fetchall():
        try:
            for _ in blobs.chunks(reader, content_ref):
                progress("Checking", 0.9)
        except StorageError:
            role = reader.db.execute("SELECT role FROM attachments WHERE content_ref = ?", [content_ref]).fetchone()
            faults.append(f"{f'“{role[0]}”' if role else 'a stored file'} is not what was attached ({content_ref[:8]})")
    return faults
