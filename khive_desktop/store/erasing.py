"""Erases records for good: from their tables, the journal, events, proposals, provenance, blobs and the store's log.

Every change to an erased record leaves the journal, so the steps around it can still be undone without it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.store import attachments, blobs, folders, pack_tables, vector_queue
from khive_desktop.store.connection import connect, storage_errors
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.query.recent import forget_queries
from khive_desktop.store.reader import GRAPH_TABLES, IN_LIST, Reader
from khive_desktop.store.tables import ATTACHMENTS, PROPOSALS, PROVENANCE, TABLES, dumps, table_of
from khive_desktop.store.transaction import Change, Transaction

ERASED = "(erased)"
_QUOTED = re.compile("“.*”", re.DOTALL)
_REMOVED = "after IS NULL AND before IS NOT NULL"
_MENTIONS = f"EXISTS (SELECT 1 FROM json_tree({{}}) WHERE atom {IN_LIST})"


def _rows(reader: Reader, sql: str, values: Collection[Any]) -> list[tuple[Any, ...]]:
    """Each placeholder in `sql` stands for the same list."""
    return reader.db.execute(sql, [dumps(list(values))] * sql.count("?")).fetchall()


def _stored_or_removed(reader: Reader, table: str, condition: str, values: Collection[Any]) -> dict[int, str | None]:
    """The seq and id of rows that meet `condition` now, or did when a step removed them. `{column}` names a column."""
    columns = TABLES[table].columns
    now = condition.format_map({column: column for column in columns})
    then = condition.format_map({column: f"(before ->> '{column}')" for column in columns})
    sql = f"""
        SELECT seq, {"id" if "id" in columns else "NULL"} FROM {table} WHERE {now}
        UNION SELECT seq, before ->> 'id' FROM changes WHERE table_name = '{table}' AND {_REMOVED} AND ({then})
        AND seq NOT IN (SELECT seq FROM {table})
    """
    return dict(_rows(reader, sql, values))


def removed_with_id(reader: Reader, full_id: str) -> dict[int, str | None]:
    """A record of which only the journal still knows: one that was hard-deleted, or whose creation was undone."""
    found = (_stored_or_removed(reader, table.name, f"{{id}} {IN_LIST}", [full_id]) for table in GRAPH_TABLES)
    return next(filter(None, found), {})


def _with_dependants(reader: Reader, records: dict[int, str | None]) -> dict[int, str | None]:
    """Adds the entities that were merged into them, and all their edges, with the annotations on those."""
    doomed = dict(records)
    for table, condition in (
        ("entities", f"{{merged_into}} {IN_LIST}"),
        ("edges", f"{{source_seq}} {IN_LIST} OR {{target_seq}} {IN_LIST}"),
    ):
        layer = dict(doomed)
        while layer:
            found = _stored_or_removed(reader, table, condition, layer.values() if table == "entities" else layer)
            layer = {seq: record_id for seq, record_id in found.items() if seq not in doomed}
            doomed |= layer
    return doomed


def _blank_proposals(tx: Transaction, ids: Collection[str]) -> dict[int, str | None]:
    """Those that name one of the records, or that created one."""
    creators = f"SELECT aggregate_id FROM events WHERE aggregate_id NOTNULL AND {_MENTIONS.format('payload')}"
    found = _stored_or_removed(tx, "proposals", f"{_MENTIONS.format('{changeset}')} OR {{id}} IN ({creators})", ids)
    tx.db.execute(
        f"""UPDATE proposals SET title = ?, description = ?, changeset = ?, apply_error = NULL,
        status = iif(status IN ('applied', 'rejected'), status, 'withdrawn') WHERE seq {IN_LIST}""",
        (ERASED, ERASED, dumps({"kind": "compound", "steps": []}), dumps(list(found))),
    )
    return found


def _drop_claims(tx: Transaction, seqs: Collection[int]) -> None:
    """What other sources' rows said of the erased edges: a claim is a list that starts with the edge's seq."""

    def without_claims(edges: Any) -> Any:
        return {
            key: claim for key, claim in edges.items() if not (claim and isinstance(claim, list) and claim[0] in seqs)
        }

    for seq, edges in _rows(tx, f"SELECT seq, edges FROM provenance WHERE {_MENTIONS.format('edges')}", seqs):
        tx.db.execute(
            "UPDATE provenance SET edges = ? WHERE seq = ?", (dumps(without_claims(orjson.loads(edges))), seq)
        )
    for side in ("before", "after"):
        mentions = _MENTIONS.format(f"{side}, '$.edges'")
        for change, text in _rows(
            tx, f"SELECT id, {side} FROM changes WHERE table_name = 'provenance' AND {mentions}", seqs
        ):
            image = orjson.loads(text)
            cleaned = dumps(image | {"edges": without_claims(image["edges"])})
            tx.db.execute(f"UPDATE changes SET {side} = ? WHERE id = ?", (cleaned, change))


def _scrub_journal(tx: Transaction, seqs: Collection[int], ids: Collection[str]) -> None:
    touched = _rows(tx, f"SELECT id, step FROM changes WHERE before IS NOT NULL AND seq {IN_LIST}", seqs)
    dead, steps = [change for change, _ in touched], {step for _, step in touched}
    in_order = {name: sorted(seq for seq in seqs if table_of(seq).name == name) for name in TABLES}
    inserts = "SELECT id, step, table_name, seq, last_seq FROM changes WHERE before IS NULL"
    for change, step, name, first, last in tx.db.execute(inserts).fetchall():
        if erased := bisect_right(in_order[name], last) - bisect_left(in_order[name], first):
            steps.add(step)
            dead += [change] * (erased == (last - first) // SEQ_STRIDE + 1)
    # A merge with a record that stays has been taken back since. Its images of that record hold the erased one's text.
    merges = f"""
        SELECT step FROM changes WHERE table_name = 'entities' AND before IS NOT NULL AND after IS NOT NULL
        AND (coalesce(before ->> 'merged_into', after ->> 'merged_into') {IN_LIST}) <> (seq {IN_LIST})
    """
    lists = (dumps(list(ids)), dumps(list(seqs)))
    tx.db.execute(f"DELETE FROM changes WHERE step IN ({merges})", lists)
    tx.db.execute(f"DELETE FROM changes WHERE id {IN_LIST}", [dumps(dead)])
    for step, name in _rows(tx, f"SELECT id, name FROM steps WHERE id {IN_LIST} AND kind <> 'erasure'", steps):
        kind = "iif(EXISTS (SELECT 1 FROM changes WHERE step = steps.id), kind, 'erased')"
        tx.db.execute(f"UPDATE steps SET name = ?, kind = {kind} WHERE id = ?", (_QUOTED.sub(ERASED, name), step))


def erase(tx: Transaction, records: dict[int, str | None]) -> int:
    """`records` maps seqs to ids. Returns how many records went, edges and merged duplicates included."""
    graph = _with_dependants(tx, records)
    pages = folders.rows_of_entities(tx, filter(None, graph.values()))
    texts = _stored_or_removed(
        tx, "notes", f"{{id}} {IN_LIST}", [row.fields["note"] for row in pages if "note" in row.fields]
    )
    graph |= _with_dependants(tx, texts)
    folders.forget_files(tx, pages)
    forget_queries(tx)
    vector_queue.erase(tx.db, list(graph))
    ids = [record_id for record_id in graph.values() if record_id]
    pack_tables.erase_rows_about(tx.db, ids)
    proposals = _blank_proposals(tx, ids)
    provenance = _stored_or_removed(tx, PROVENANCE.name, f"{{entity_id}} {IN_LIST}", ids)
    attached = attachments.ever_of(tx, graph)
    contents = attachments.contents_ever_of(tx, attached)
    for table in (*GRAPH_TABLES, PROVENANCE, ATTACHMENTS):
        tx.remove_all(tx.records(table, [*graph, *provenance, *attached]))
    _drop_claims(tx, graph.keys())
    _scrub_journal(tx, {*graph, *proposals, *provenance, *attached}, ids)
    blobs.delete_unless_live(tx, contents)
    about = f"kind <> 'audit' AND target_id {IN_LIST} OR {_MENTIONS.format('payload')}"
    _rows(tx, f"UPDATE events SET payload = '{dumps({'erased': True})}' WHERE {about}", [*ids, *proposals.values()])
    # The step says only which records went, so that open windows and indexes let go of them.
    tx.kind = "erasure"
    tx.changes[:] = [Change(table_of(seq).name, seq, seq, {"id": gone}) for seq, gone in graph.items()]
    tx.changes += (Change(PROPOSALS.name, seq, seq, {"id": gone}) for seq, gone in proposals.items())
    return len(graph)


def empty_the_log(path: Path, key: StoreKey) -> bool:
    """Earlier versions of pages linger in the write-ahead log. False means that a reader kept it from emptying."""
    with storage_errors(), closing(connect(path, key, cache_mib=0)) as db:
        db.execute("PRAGMA busy_timeout = 5000")
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
