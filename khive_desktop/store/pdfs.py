"""Which attachments are PDFs, whose highlights are whose, and where each PDF was left."""

from typing import NamedTuple

from khive_desktop.model.highlights import HIGHLIGHT, highlight_of
from khive_desktop.model.pdfs import PDF_TYPE
from khive_desktop.model.records import Attachment, Node, Note
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ATTACHMENTS, NOTES
from khive_desktop.store.transaction import Transaction

_IS_PDF = f"""(media_type = '{PDF_TYPE}' OR role LIKE '%.pdf' OR EXISTS (
    SELECT 1 FROM blobs JOIN pdf_files ON blob = id WHERE blobs.content_ref = attachments.content_ref AND pages > 0
))"""
_IS_HELD_LIVE = """(EXISTS (SELECT 1 FROM entities WHERE seq = record_seq AND deleted_at ISNULL)
    OR EXISTS (SELECT 1 FROM notes WHERE seq = record_seq AND deleted_at ISNULL))"""
# The seq of an attachment. A position belongs to the bytes, which several records may have attached.
_LAST_READ = "last_read_pdf"


class Position(NamedTuple):
    """`place` is a page's number and the part of it that is scrolled past. A `zoom` of 0 fits the width."""

    place: float = 1.0
    zoom: float = 0.0


def of_record(reader: Reader, seq: int) -> list[Attachment]:
    return reader.select(ATTACHMENTS, f"WHERE record_seq = ? AND {_IS_PDF} ORDER BY seq", seq)


def with_content(reader: Reader, content_ref: str) -> list[Attachment]:
    return reader.select(ATTACHMENTS, "WHERE content_ref = ? ORDER BY seq", content_ref)


def latest(reader: Reader, limit: int) -> list[Attachment]:
    """Those of live records that were read or attached last."""
    read_at = "SELECT at FROM pdf_places JOIN blobs ON blob = id WHERE blobs.content_ref = attachments.content_ref"
    order = f"coalesce(({read_at}), created_at) DESC, seq IS ? DESC, seq"
    clause = f"WHERE {_IS_PDF} AND {_IS_HELD_LIVE} ORDER BY {order} LIMIT ?"
    return reader.select(ATTACHMENTS, clause, read_preference(reader, _LAST_READ), limit)


def holders(reader: Reader) -> set[int]:
    return {seq for (seq,) in reader.db.execute(f"SELECT record_seq FROM attachments WHERE {_IS_PDF}")}


def file_of(reader: Reader, note: Note) -> Attachment | None:
    """The PDF that a highlight is in. If that has been replaced, the first one of a record that it annotates."""
    if (highlight := highlight_of(note)) is None:
        return None
    annotated = "SELECT target_seq FROM edges WHERE source_seq = ? AND relation = 'annotates' AND deleted_at ISNULL"
    clause = f"WHERE record_seq IN ({annotated}) AND {_IS_PDF} ORDER BY content_ref = ? DESC, seq"
    return reader.first(ATTACHMENTS, clause, note.seq, highlight.file)


def highlights_in(reader: Reader, file: Attachment) -> list[Note]:
    """Also those in the trash."""
    annotating = "SELECT source_seq FROM edges WHERE target_seq = ? AND relation = 'annotates' AND deleted_at ISNULL"
    notes = reader.select(NOTES, f"WHERE seq IN ({annotating}) AND kind = ?", file.record_seq, HIGHLIGHT)

    def is_in_file(note: Note) -> bool:
        highlight = highlight_of(note)
        return highlight is not None and (highlight.file == file.content_ref or file_of(reader, note) == file)

    return list(filter(is_in_file, notes))


def highlights_of(reader: Reader, node: Node) -> list[Note]:
    """In all its PDFs, and also those in the trash."""
    return list(
        {note.seq: note for file in of_record(reader, node.seq) for note in highlights_in(reader, file)}.values()
    )


def position_in(reader: Reader, content_ref: str) -> Position:
    sql = "SELECT place, zoom FROM pdf_places JOIN blobs ON blob = id WHERE content_ref = ?"
    return Position(*reader.db.execute(sql, [content_ref]).fetchone() or ())


def has_been_read(reader: Reader, content_ref: str) -> bool:
    sql = "SELECT 1 FROM pdf_places JOIN blobs ON blob = id WHERE content_ref = ?"
    return bool(reader.db.execute(sql, [content_ref]).fetchone())


def keep_position(tx: Transaction, file: Attachment, position: Position) -> None:
    sql = "INSERT OR REPLACE INTO pdf_places SELECT id, ?, ?, ? FROM blobs WHERE content_ref = ?"
    tx.db.execute(sql, (*position, tx.now, file.content_ref))
    write_preference(tx, _LAST_READ, file.seq)
