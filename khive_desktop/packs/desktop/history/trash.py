"""`desktop.restore`, which brings records back from the trash."""

from functools import partial

from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import Entity, GraphRecord, counted, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.curation.selections import SelectionParams
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.kg.delete import highlights_first, set_deleted
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction


def _unmerged(tx: Transaction, reference: str) -> GraphRecord:
    record = tx.find(reference, GRAPH_TABLES)
    if isinstance(record, Entity) and record.merged_into:
        message = f"{quoted(record)} was merged into {record.merged_into}; take the merge back first"
        raise Conflict(message, reason="merged", merged_into=record.merged_into)
    return record


def _restore(tx: Transaction, ids: list[str]) -> Json:
    named = (_unmerged(tx, each) for each in highlights_first(tx, ids))
    deleted = {record.seq: record for record in named if not is_live(record)}
    for record in deleted.values():
        with tx.part(f"Restore {quoted(record)}"):
            set_deleted(tx, record, deleted=False)
    tx.name = f"Restore {quoted(*deleted.values()) if len(deleted) == 1 else counted(len(deleted), 'record')}"
    return {"restored": len(deleted)}


@verb("desktop.restore", "Declaration")
async def restore_many(call: Call, params: SelectionParams) -> Json:
    """Brings back many deleted entities, notes and edges."""
    return await call.write(partial(_restore, ids=params.ids), in_child=len(params.ids) >= CHILD_FROM_ROWS)
