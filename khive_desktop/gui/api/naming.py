"""What to call a record of any sort, for reads that run on a reader's thread."""

from khive_desktop.model.own_words import Word
from khive_desktop.model.records import Attachment, Edge, Entity, Note, Proposal, Record, View, label_of, shortened
from khive_desktop.store.last_known import last_known
from khive_desktop.store.reader import Reader


def name_of(reader: Reader, record: Record | None) -> str:
    match record:
        case Entity() | View():
            return shortened(record.name, 80)
        case Word():
            return f"The {record.sort} “{record.name}”"
        case Note():
            return shortened(record.name or record.content, 80)
        case Proposal():
            return f"The proposal “{shortened(record.title, 80)}”"
        case Attachment():
            return f"{shortened(record.role, 40)}, attached to {shortened(name_at(reader, record.record_seq), 28)}"
        case Edge():
            source = name_at(reader, record.source_seq)
            target = name_at(reader, record.target_seq)
            return f"{shortened(source, 28)} – {shortened(label_of(record), 24)} → {shortened(target, 28)}"
    return "(erased)" if record is None else "an event"


def name_at(reader: Reader, seq: int) -> str:
    """Of the end of an edge, or the holder of an attachment, even if it has been removed since."""
    record = last_known(reader, seq)
    return "an edge" if isinstance(record, Edge) else name_of(reader, record)
