"""The rows that tie a blob to an entity or note, under a role."""

from collections.abc import Collection, Iterable

from khive_desktop.model.attachments import check_content_ref, check_role, free_role, quoted_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Attachment, Node
from khive_desktop.model.substrate import substrate_of
from khive_desktop.store import blobs
from khive_desktop.store.journal import ATTACHMENT_IMAGES
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ATTACHMENTS, dumps
from khive_desktop.store.transaction import Transaction


def of_records(reader: Reader, seqs: Iterable[int]) -> list[Attachment]:
    return reader.select(ATTACHMENTS, f"WHERE record_seq {IN_LIST} ORDER BY seq", dumps(list(seqs)))


def by_role(reader: Reader, seq: int) -> dict[str, Attachment]:
    return {row.role: row for row in reader.select(ATTACHMENTS, "WHERE record_seq = ? ORDER BY seq", seq)}


def with_role(reader: Reader, seq: int, role: str) -> Attachment | None:
    return reader.first(ATTACHMENTS, "WHERE record_seq = ? AND role = ?", seq, role)


def existing(reader: Reader, seq: int, role: str, field: str = "role") -> Attachment:
    if (row := with_role(reader, seq, role)) is None:
        raise InvalidInput(f"the record has no attachment with the role {quoted_role(role)}", field=field)
    return row


def attach(tx: Transaction, node: Node, role: str, content_ref: str, media_type: str | None) -> tuple[Attachment, bool]:
    """The blob must exist. Also returns whether the role was in use, and has been replaced."""
    size = blobs.known_size(tx, check_content_ref(content_ref))
    if old := with_role(tx, node.seq, check_role(role)):
        created_at = old.created_at if old.content_ref == content_ref else tx.now
        new = old._replace(content_ref=content_ref, size_bytes=size, media_type=media_type, created_at=created_at)
        return tx.save(old, new), True
    owner = node.seq, node.id, substrate_of(node.seq).label
    return tx.add(Attachment(tx.next_seq(ATTACHMENTS), *owner, role, content_ref, size, tx.now, media_type)), False


def hand_over(tx: Transaction, duplicate: Node, survivor: Node) -> list[Attachment]:
    """For a merge. Where both have a role, the survivor keeps its own, and other content comes under a new role."""
    given = by_role(tx, duplicate.seq)
    held = by_role(tx, survivor.seq) if given else {}
    moved = []
    for role, row in given.items():
        new_role = free_role(role, {*held, *given}) if role in held else role
        arrived = tx.save(row, row._replace(record_seq=survivor.seq, record_uuid=survivor.id, role=new_role))
        # A twin moves before it goes, so that erasing the survivor finds it in the journal.
        if role in held and held[role].content_ref == row.content_ref:
            tx.remove_all([arrived])
        else:
            held[new_role] = arrived
            moved.append(arrived)
    return moved


def ever_of(reader: Reader, seqs: Collection[int]) -> list[int]:
    """The seqs of the rows that are these records', or were when a step last removed them."""
    sql = f"""
        SELECT seq FROM attachments WHERE record_seq {IN_LIST}
        UNION SELECT seq FROM (SELECT seq, before, max(id) {ATTACHMENT_IMAGES} AND after IS NULL GROUP BY seq)
        WHERE before ->> 'record_seq' {IN_LIST} AND seq NOT IN (SELECT seq FROM attachments)
    """
    return [seq for (seq,) in reader.db.execute(sql, [dumps(list(seqs))] * 2)]


def contents_ever_of(reader: Reader, row_seqs: Collection[int]) -> set[str]:
    """Each content_ref that these rows have had."""
    sql = f"""
        SELECT content_ref FROM attachments WHERE seq {IN_LIST}
        UNION SELECT before ->> 'content_ref' {ATTACHMENT_IMAGES} AND seq {IN_LIST}
    """
    return {ref for (ref,) in reader.db.execute(sql, [dumps(list(row_seqs))] * 2) if ref}
