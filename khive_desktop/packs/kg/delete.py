"""The `delete` and `restore` verbs."""

from collections.abc import Sequence

from khive_desktop.model.errors import Conflict
from khive_desktop.model.highlights import HIGHLIGHT
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, quoted, to_json
from khive_desktop.model.substrate import substrate_of
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.kinds import find_editable
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.rules import edge_written
from khive_desktop.store import attachments, pdfs
from khive_desktop.store.folders import texts_of
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

_LOSS_WARNINGS = {
    "derived_from": "provenance_loss",
    "supersedes": "replacement_lineage_loss",
    "precedes": "temporal_sequence_loss",
    "supports": "evidential_link_loss",
    "refutes": "evidential_link_loss",
}


class RestoreParams(Params):
    id: str
    """A UUID or 8 or more of its first digits; for `delete`, also an entity's exact name."""
    kind: str | None = None
    """What the record must be."""


class DeleteParams(RestoreParams):
    hard: bool = False
    """Removes the record, its attachments and every edge that touches it, where a plain delete only hides it."""


def remove_edges(tx: Transaction, edges: Sequence[Edge]) -> list[Edge]:
    """Removes edges with the annotations on them, and those on these in turn. Returns the annotations."""
    doomed, layer = {edge.seq: edge for edge in edges}, list(edges)
    while layer := [edge for edge in tx.edges_touching(edge.seq for edge in layer) if edge.seq not in doomed]:
        doomed |= {edge.seq: edge for edge in layer}
    tx.remove_all(list(doomed.values()))
    return list(doomed.values())[len(edges) :]


def set_deleted(tx: Transaction, record: GraphRecord, *, deleted: bool) -> None:
    changed = record._replace(deleted_at=tx.now if deleted else None)
    tx.save(
        record, changed._replace(status="deleted" if deleted else "active") if isinstance(changed, Note) else changed
    )
    if isinstance(record, Edge) and isinstance(changed, Edge):
        edge_written(tx, changed, record)
    elif isinstance(record, Entity):
        for text in texts_of(tx, record):
            set_deleted(tx, text, deleted=deleted)
        _take_highlights_along(tx, record, deleted=deleted)


def _take_highlights_along(tx: Transaction, paper: Entity, *, deleted: bool) -> None:
    """Only those that went with the paper come back with it."""
    for note in pdfs.highlights_of(tx, paper):
        if note.deleted_at == (None if deleted else paper.deleted_at):
            set_deleted(tx, note, deleted=deleted)


def highlights_first(tx: Transaction, ids: list[str]) -> list[str]:
    """For deleting or restoring many: a highlight that its paper has taken along could not be taken again."""
    highlights = {note.id for note in tx.with_ids(NOTES, ids) if note.kind == HIGHLIGHT}
    return sorted(ids, key=lambda each: each not in highlights)


def log_change(tx: Transaction, record: GraphRecord, happening: str, **facts: object) -> None:
    payload = {"id": record.id, "namespace": record.namespace, **facts}
    substrate = "note" if isinstance(record, Note) else "entity"
    tx.log(f"{substrate_of(record.seq).label}_{happening}", payload, substrate=substrate, target_id=record.id)


def _warn_of_losses(tx: Transaction, record: GraphRecord, edges: Sequence[Edge]) -> None:
    shown = ("id", "namespace", "source_id", "target_id", "deleted_at")
    for relation, warning in _LOSS_WARNINGS.items():
        if lost := [to_json(edge) for edge in edges if edge.relation == relation]:
            payload = {"severity": "warning", "warning": warning, "deleted_id": record.id, "relation": relation}
            listed = [{name: edge[name] for name in shown} for edge in lost]
            tx.log("audit", payload | {"edge_count": len(lost), "edges": listed}, target_id=record.id)


def delete_record(tx: Transaction, record: GraphRecord, *, hard: bool = False) -> None:
    if hard:
        for text in texts_of(tx, record) if isinstance(record, Entity) else ():
            delete_record(tx, text, hard=True)
        if isinstance(record, Entity):
            _take_highlights_along(tx, record, deleted=True)
        touching = tx.edges_touching([record.seq])
        _warn_of_losses(tx, record, touching)
        remove_edges(tx, touching)
        tx.remove_all(attachments.of_records(tx, [record.seq]))
        tx.remove_all([record])
        if isinstance(record, Edge):
            edge_written(tx, None, record)
    else:
        set_deleted(tx, record, deleted=True)
    log_change(tx, record, "deleted", hard=hard)
    tx.name = f"Delete {quoted(record)}"


@verb("delete", "Declaration")
async def delete(call: Call, params: DeleteParams) -> Json:
    """Deletes an entity, note or edge. Unless `hard`, `restore` brings it back with its edges."""

    def run(tx: Transaction) -> Json:
        record = find_editable(tx, call.runtime.ontology, params.id, params.kind, live=not params.hard)
        delete_record(tx, record, hard=params.hard)
        return {"deleted": True, "id": record.id}

    return await call.write(run)


@verb("restore", "Declaration")
async def restore(call: Call, params: RestoreParams) -> Json:
    """Brings back a deleted entity, note or edge."""

    def run(tx: Transaction) -> Json:
        record = find_editable(tx, call.runtime.ontology, params.id, params.kind, live=False, by_name=False)
        if isinstance(record, Entity) and record.merged_into:
            message = f"{quoted(record)} was merged into {record.merged_into}; undo the merge to get it back"
            raise Conflict(message, reason="merged", merged_into=record.merged_into)
        if record.deleted_at is not None:
            set_deleted(tx, record, deleted=False)
            log_change(tx, record, "updated", changed_fields=["deleted_at"])
            tx.name = f"Restore {quoted(record)}"
        return {"restored": record.deleted_at is not None, "id": record.id}

    return await call.write(run)
