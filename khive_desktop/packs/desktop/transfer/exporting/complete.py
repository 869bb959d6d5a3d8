"""Reads all that the complete export holds."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from khive_desktop.formats.complete import PARTS, write_complete
from khive_desktop.formats.complete_records import exported
from khive_desktop.formats.complete_views import exported_state
from khive_desktop.model.columns import properties_of
from khive_desktop.model.records import Attachment, GraphRecord, Record
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.exporting.selection import Selection
from khive_desktop.packs.desktop.transfer.importing.claims import renumbered
from khive_desktop.store import arrays, attachments, blobs, health, transfer
from khive_desktop.store.connection import check_pages_read
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import (
    ATTACHMENTS,
    CHOICE_TABLES,
    EDGES,
    ENTITIES,
    NOTES,
    PROPERTY_TYPES,
    PROPOSALS,
    PROVENANCE,
    VIEWS,
    WORDS,
)
from khive_desktop.store.transaction import Transaction

_PROGRESS_ROWS = 20_000


def export_complete(tx: Transaction, path: Path) -> Json:
    ids = {seq: id_ for table in GRAPH_TABLES for seq, id_ in transfer.ids_by_seq(tx, table).items()}
    provenance = tx.select(PROVENANCE, "ORDER BY seq")
    lines = {row.seq: line for line, row in enumerate(provenance, 1)}
    done = 0

    def part(records: Iterable[Record]) -> Iterator[Json]:
        nonlocal done
        for record in records:
            if (done := done + 1) % _PROGRESS_ROWS == 0:
                tx.progress("Writing", min(1, done / (len(ids) + len(lines))))
            yield exported(record)

    parts: dict[str, Iterable[Json]] = {
        table.name: part(tx.select(table, "ORDER BY seq"))
        for table in (*GRAPH_TABLES, PROPOSALS, ATTACHMENTS, WORDS, PROPERTY_TYPES, *CHOICE_TABLES)
    }
    parts["events"] = part(transfer.events_worth_keeping(tx))
    parts["provenance"] = part(renumbered(row, lines.get, ids.get) for row in provenance)
    parts["views"] = _views(tx, ids)
    parts["rules"] = [{"text": text} for text in [health.saved_rules(tx)] if text]
    views = transfer.count(tx, VIEWS)
    return write_complete(path, parts, _blobs(tx, tx.scan(ATTACHMENTS))) | {"views": views, "left_out": {}}


def export_part(tx: Transaction, path: Path, selection: Selection) -> Json:
    """Some records, with their attachments and the words and types that they use."""
    entities, notes, edges = selection
    held = attachments.of_records(tx, [*(entity.seq for entity in entities), *(note.seq for note in notes)])
    words = {entity.own_kind for entity in entities} | {edge.own_relation for edge in edges}
    everything: list[GraphRecord] = [*entities, *notes, *edges]
    names = {name for record in everything for name in properties_of(record)}
    records: dict[str, Iterable[Record]] = {
        ENTITIES.name: entities,
        NOTES.name: notes,
        EDGES.name: edges,
        ATTACHMENTS.name: held,
        WORDS.name: [word for word in tx.scan(WORDS) if word.name in words],
        PROPERTY_TYPES.name: [row for row in tx.scan(PROPERTY_TYPES) if row.name in names],
    }
    parts = {name: map(exported, records.get(name, ())) for name in PARTS}
    return write_complete(path, parts, _blobs(tx, held)) | {"left_out": {}}


def _blobs(tx: Transaction, held: Iterable[Attachment]) -> Iterator[tuple[str, Iterator[bytes]]]:
    content_refs = sorted({row.content_ref for row in held})
    for done, content_ref in enumerate(content_refs):
        tx.progress("Writing attachments", done / len(content_refs))
        yield content_ref, blobs.chunks(tx, content_ref)
    # These are read last, and the export has yet to take its name.
    check_pages_read(tx.db)


def _views(reader: Reader, ids: dict[int, str]) -> Iterator[Json]:
    """The overview has a state and nothing else."""
    for view in (None, *reader.select(VIEWS, "ORDER BY seq")):
        state = arrays.read_view_state(reader, view.seq if view else arrays.OVERVIEW)
        if view or state:
            yield (exported(view) if view else {}) | ({"state": exported_state(state, ids)} if state else {})
