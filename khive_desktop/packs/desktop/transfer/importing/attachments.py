"""Imports the attachments of a complete export, one blob at a time, once its entities and notes are stored."""

from khive_desktop.formats.complete import Complete, at_line
from khive_desktop.formats.complete_records import imported
from khive_desktop.model.attachments import check_content_ref, check_role, free_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Attachment, Node
from khive_desktop.model.substrate import substrate_of
from khive_desktop.store import attachments, blobs
from khive_desktop.store.tables import ATTACHMENTS, ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction


def _holder(tx: Transaction, record_id: str) -> Node:
    if entity := tx.with_id(ENTITIES, record_id):
        return tx.survivor(entity)[0] or entity
    if note := tx.with_id(NOTES, record_id):
        return note
    raise InvalidInput(f"its record {record_id[:40]} is not in the export")


def import_attachments(tx: Transaction, export: Complete, floor_bytes: int) -> int:
    """Returns how many were added. Nothing is replaced: other content under a role that is taken gets a number."""
    added = 0
    # A record that has the content already, under whatever role, does not gain it again.
    stored = {(row.record_seq, row.content_ref) for row in tx.scan(ATTACHMENTS)}
    lacking = {ref: size for ref, size in export.blob_sizes().items() if blobs.size_of(tx, ref) is None}
    total, done = sum(lacking.values()), 0
    if total:
        blobs.check_room(tx, total, floor_bytes)
    for line, fields in export.records("attachments"):
        tx.progress("Reading attachments", done / max(total, 1))
        with at_line("attachments", line):
            given = imported(Attachment, fields)
            holder = _holder(tx, given.record_uuid)
            content_ref = check_content_ref(given.content_ref)
            if (holder.seq, content_ref) in stored:
                continue
            role = free_role(check_role(given.role), attachments.by_role(tx, holder.seq))
            if blobs.size_of(tx, content_ref) is None:
                with export.blob(content_ref) as file:
                    if blobs.put_file(tx, file, "its file", floor_bytes) != content_ref:
                        raise InvalidInput("its file is damaged: the bytes do not match the content_ref")
                done += lacking[content_ref]
        owner = holder.seq, holder.id, substrate_of(holder.seq).label
        size = blobs.known_size(tx, content_ref)
        tx.add(
            Attachment(tx.next_seq(ATTACHMENTS), *owner, role, content_ref, size, given.created_at, given.media_type)
        )
        added += 1
    return added
