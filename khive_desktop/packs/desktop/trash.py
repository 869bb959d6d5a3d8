"""The trash's verbs: `desktop.restore` and `desktop.erase`."""

import asyncio
from functools import partial

from khive_desktop.model.errors import Conflict, NotFound
from khive_desktop.model.records import Entity, GraphRecord, counted, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.apart import APART_FROM_ROWS, may_concern_hooks
from khive_desktop.packs.desktop.curation import SelectionParams
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.packs.kg.rechecking import recheck_step
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import erasing
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction


def _unmerged(tx: Transaction, reference: str) -> GraphRecord:
    record = tx.find(reference, GRAPH_TABLES)
    if isinstance(record, Entity) and record.merged_into:
        message = f"{quoted(record)} was merged into {record.merged_into}; take the merge back first"
        raise Conflict(message, reason="merged", merged_into=record.merged_into)
    return record


def _restore(tx: Transaction, ids: list[str], runtime: Runtime | None) -> Json:
    deleted = {record.seq: record for record in (_unmerged(tx, each) for each in ids) if not is_live(record)}
    for record in deleted.values():
        set_deleted(tx, record, deleted=False)
    if runtime:
        recheck_step(tx, runtime)
    tx.name = f"Restore {quoted(*deleted.values()) if len(deleted) == 1 else counted(len(deleted), 'record')}"
    return {"restored": len(deleted)}


@verb("desktop.restore", "Declaration")
async def restore_many(call: Call, params: SelectionParams) -> Json:
    """Brings back many deleted entities, notes and edges."""
    apart = len(params.ids) >= APART_FROM_ROWS and not await may_concern_hooks(call, params.ids)
    return await call.write(partial(_restore, ids=params.ids, runtime=None if apart else call.runtime), apart=apart)


def _erase(tx: Transaction, ids: list[str]) -> Json:
    records: dict[int, str | None] = {}
    for reference in ids:
        try:
            record = _unmerged(tx, reference)
        except NotFound:
            if not (removed := erasing.removed_with_id(tx, reference)):
                raise
            records |= removed
            continue
        if is_live(record):
            raise Conflict(f"{quoted(record)} is not in the trash; delete it first", reason="not_deleted")
        records[record.seq] = record.id
    tx.name = f"Erase {counted(len(records), 'record')} for good"
    return {"erased": len(records), "with_dependants": erasing.erase(tx, records)}


@verb("desktop.erase", "Declaration")
async def erase(call: Call, params: SelectionParams) -> Json:
    """Erases deleted records, with their edges, from the store and its history. It cannot be undone.

    Backups and exports made before still hold their text.
    """
    store = call.runtime.store
    await store.flush_events()
    reply = await call.write(partial(_erase, ids=params.ids), apart=len(params.ids) >= APART_FROM_ROWS)
    is_emptied = not (store.path and store.key) or await asyncio.to_thread(erasing.empty_the_log, store.path, store.key)
    return reply | {"log_emptied": is_emptied}
