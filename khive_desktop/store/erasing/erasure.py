"""One erasure: from the tables, the journal, events, proposals, blobs and the store's log.

Its step keeps the ids of what went, by which open windows, indexes and backups let go of the same records.
"""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.store import attachments, blobs, folders, folding, pack_tables, vector_queue
from khive_desktop.store.changes import Change
from khive_desktop.store.connection import Connection, connect, storage_errors
from khive_desktop.store.erasing import doomed, history, survivors
from khive_desktop.store.erasing.doomed import Doomed, Records, mentions, rows
from khive_desktop.store.erasing.filters import blank_filters
from khive_desktop.store.erasing.history import ERASED
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.last_known import last_known
from khive_desktop.store.query.recent import forget_queries
from khive_desktop.store.reader import GRAPH_TABLES, IN_LIST
from khive_desktop.store.tables import (
    ATTACHMENTS,
    DISMISSALS,
    FEEDBACK,
    PROPERTY_TYPES,
    PROVENANCE,
    VERDICTS,
    WORDS,
    dumps,
    table_of,
)
from khive_desktop.store.transaction import Transaction

_LOG_SECONDS = 5


class Erasure(NamedTuple):
    """One that is done. Its time `at` is the same in each file that it has reached."""

    at: int
    name: str
    records: Records


def past_erasures(db: Connection) -> list[Erasure]:
    """Oldest first."""
    ids = "SELECT seq, before ->> 'id' FROM changes WHERE step = ?"
    steps = db.execute("SELECT id, at, name FROM steps WHERE kind = 'erasure' ORDER BY id").fetchall()
    return [Erasure(at, name, dict(db.execute(ids, [step]))) for step, at, name in steps]


def erase(tx: Transaction, going: Doomed, *, is_backup: bool = False) -> None:
    tx.kind = "erasure"
    ids = list(going.graph.values())
    contents = attachments.contents_ever_of(tx, going.attachments)
    pages = list(filter(folders.is_page_row, (last_known(tx, seq) for seq in going.provenance)))
    history.scrub(tx, going, is_backup=is_backup)
    folders.erase_files(tx, pages)
    forget_queries(tx)
    vector_queue.erase(tx.db, list(going.graph))
    pack_tables.erase_rows_about(tx.db, ids)
    _blank_proposals(tx, going.proposals)
    for table in (*GRAPH_TABLES, PROVENANCE, ATTACHMENTS, VERDICTS, FEEDBACK, DISMISSALS, PROPERTY_TYPES, WORDS):
        tx.remove_all(tx.records(table, going.seqs))
    blobs.delete_unless_live(tx, contents)
    blank_filters(tx)
    _blank_events(tx, [*ids, *going.proposals.values()])
    _record(tx, going.graph | going.proposals)


def repeat(tx: Transaction, erasure: Erasure) -> None:
    """In a backup, where the records may still be live, or merged."""
    proposal_ids = {each for seq, each in erasure.records.items() if substrate_of(seq) == Substrate.PROPOSAL}
    ids = set(erasure.records.values()) - proposal_ids
    tx.kind = "erasure"
    survivors.part_from(tx, ids)
    erase(tx, doomed.around(tx, doomed.with_ids(tx, ids), proposal_ids), is_backup=True)
    tx.name = erasure.name
    tx.now = erasure.at
    _record(tx, erasure.records)


def has_work_for(db: Connection, erasure: Erasure) -> bool:
    """Whether a backup holds any of its records. One that has seen it may hold them anew, as after an import."""
    if db.execute("SELECT 1 FROM steps WHERE origin NOTNULL AND kind = 'erasure' AND at = ?", [erasure.at]).fetchone():
        return False
    ids = dumps(list(erasure.records.values()))
    for table in ("entities", "notes", "edges", "proposals"):
        if db.execute(f"SELECT 1 FROM {table} WHERE id {IN_LIST}", [ids]).fetchone():
            return True
    removed = f"SELECT 1 FROM changes WHERE before IS NOT NULL AND seq {IN_LIST} AND before ->> 'id' {IN_LIST}"
    return bool(db.execute(removed, [dumps(list(erasure.records)), ids]).fetchone())


def _record(tx: Transaction, records: Records) -> None:
    tx.forget_changes()
    tx.changes += (Change(table_of(seq).name, seq, seq, {"id": gone}) for seq, gone in records.items())


def _blank_proposals(tx: Transaction, proposals: Records) -> None:
    tx.db.execute(
        f"""UPDATE proposals SET title = ?, description = ?, changeset = ?, apply_error = NULL,
        status = iif(status IN ('applied', 'rejected'), status, 'withdrawn') WHERE seq {IN_LIST}""",
        (ERASED, ERASED, dumps({"kind": "compound", "steps": []}), dumps(list(proposals))),
    )


def _blank_events(tx: Transaction, ids: Collection[str]) -> None:
    """That of a merge keeps its two ids, by which a note is known as merged."""
    blank = """json_patch('{"erased": true}',
        json_object('into_id', payload ->> 'into_id', 'from_id', payload ->> 'from_id'))"""
    about = f"kind <> 'audit' AND target_id {IN_LIST} OR {mentions('payload')}"
    rows(tx, f"UPDATE events SET payload = {blank} WHERE {about}", ids)


def empty_the_log(path: Path, key: StoreKey) -> bool:
    """Earlier versions of pages linger in the write-ahead log. False means that a reader kept it from emptying."""
    with storage_errors(), closing(connect(path, key, cache_mib=0)) as db:
        return folding.fold_within(db, _LOG_SECONDS)
