"""`desktop.erase`: for good, from the store, its automatic backups and the typing that a window has kept."""

import asyncio
from functools import partial

from khive_desktop.model.errors import Conflict, KhiveError, NotFound
from khive_desktop.model.records import counted, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.curation.selections import SelectionParams
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.store import kept, merges
from khive_desktop.store.backups.cleaning import Outcome, Unreached, clean_backups
from khive_desktop.store.erasing import doomed, erasure, kept_typing
from khive_desktop.store.erasing.doomed import Doomed, Records
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction, unwatched


def _named(tx: Transaction, ids: list[str]) -> Records:
    records: Records = {}
    unstored = set()
    for reference in ids:
        try:
            record = tx.find(reference, GRAPH_TABLES)
        except NotFound:
            unstored.add(reference)
            continue
        if is_live(record):
            raise Conflict(f"{quoted(record)} is not in the trash; delete it first", reason="not_deleted")
        records[record.seq] = record.id
    removed = doomed.with_ids(tx, unstored)
    for reference in unstored - set(removed.values()):
        raise NotFound(f"no record has the id {reference!r}")
    _check_unmerged(tx, records)
    return records | removed


def _check_unmerged(tx: Transaction, records: Records) -> None:
    """A duplicate's text is in its survivor too, so it goes only together with that."""
    named = set(records.values())
    for gone, survivor in merges.survivor_ids(tx, named).items():
        if survivor not in named and any(tx.with_ids(table, [survivor]) for table in GRAPH_TABLES):
            message = f"{quoted(tx.find(gone, GRAPH_TABLES))} was merged into {survivor}; take the merge back first"
            raise Conflict(message, reason="merged", merged_into=survivor)


def _erase(tx: Transaction, ids: list[str], key: StoreKey | None) -> Json:
    records = _named(tx, ids)
    going = doomed.around(tx, doomed.with_merged(tx, records))
    # Before the commit, so that a window which hears of the step finds its kept typing cleaned.
    unreached = _forget_typing(tx, going, key) if key else []
    erasure.erase(tx, going)
    tx.name = f"Erase {counted(len(records), 'record')} for good"
    return {"erased": len(records), "with_dependants": len(going.graph), "unreached": unreached}


def _forget_typing(tx: Transaction, going: Doomed, key: StoreKey) -> list[Unreached]:
    try:
        kept_typing.forget(tx, going.graph, key)
    except KhiveError as error:
        return [Unreached(kept.file_for(key), error.reason)]
    return []


@verb("desktop.erase", "Declaration")
async def erase(call: Call, params: SelectionParams) -> Json:
    """Erases deleted records, with their edges, from the store, its history and its automatic backups, for good.

    `unreached` lists the backups that could not be cleaned yet. Exports, and copies that you made, keep the text.
    """
    store = call.runtime.store
    await store.flush_events()
    job = partial(_erase, ids=params.ids, key=store.key)
    reply = await call.write(job, in_child=len(params.ids) >= CHILD_FROM_ROWS)
    is_emptied = True
    backups = Outcome()
    if store.path and store.key:
        is_emptied = await asyncio.to_thread(erasure.empty_the_log, store.path, store.key)
        backups = await asyncio.to_thread(clean_backups, store.path, store.key, call.progress or unwatched)
    unreached = [{"path": str(path), "reason": reason} for path, reason in (*reply["unreached"], *backups.unreached)]
    return reply | {"log_emptied": is_emptied, "backups_cleaned": backups.cleaned, "unreached": unreached}
