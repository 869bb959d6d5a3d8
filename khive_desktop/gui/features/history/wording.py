"""Says what a step changed, and what a record in the trash was. It knows no Qt."""

from collections.abc import Iterator
from typing import NamedTuple

from khive_desktop.gui.features.history.entries import Entry
from khive_desktop.gui.state.words import Line, flat_fields
from khive_desktop.model.attachments import size_words
from khive_desktop.model.differences import way_back
from khive_desktop.model.records import (
    Attachment,
    Edge,
    Entity,
    Note,
    Proposal,
    Record,
    View,
    counted,
    is_live,
    label_of,
    shortened,
)
from khive_desktop.model.steps import Origin, Step
from khive_desktop.model.values import Json
from khive_desktop.store import history, journal, parts
from khive_desktop.store.changes import Change, joined
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import table_of

MOST_CHANGES = 40
_LONG_TEXT = 400
_CONTEXT = 30
_MOST_PASSAGES = 20
_NOUNS = {
    "entities": "entity",
    "notes": "note",
    "edges": "edge",
    "proposals": "proposal",
    "views": "view",
    "attachments": "attachment",
}
_SHOWN_FIELDS = (
    *("name", "kind", "entity_type", "description", "content", "tags", "aliases", "properties"),
    *("relation", "weight", "metadata", "salience", "last_decision", "role", "media_type"),
)


class Account(NamedTuple):
    summary: str
    lines: list[Line]
    #: Whether a step that is shown for one record changed others too.
    reaches_others: bool = False
    parts_undone: int = 0


def author_of(step: Step) -> str:
    if step.origin == Origin.AGENT or (step.origin == Origin.OWNER and step.actor.startswith("actor:")):
        return step.actor.partition(":")[2]
    return "You" if step.origin == Origin.OWNER else "A watched folder"


def name_of(reader: Reader, record: Record | None) -> str:
    match record:
        case Entity() | View():
            return shortened(record.name, 80)
        case Note():
            return shortened(record.name or record.content, 80)
        case Proposal():
            return f"The proposal “{shortened(record.title, 80)}”"
        case Attachment():
            return f"{shortened(record.role, 40)}, attached to {shortened(_name_at(reader, record.record_seq), 28)}"
        case Edge():
            source, target = (_name_at(reader, seq) for seq in (record.source_seq, record.target_seq))
            return f"{shortened(source, 28)} – {shortened(label_of(record), 24)} → {shortened(target, 28)}"
    return "(erased)" if record is None else "an event"


def _name_at(reader: Reader, seq: int) -> str:
    record = history.last_known(reader, seq)
    return "an edge" if isinstance(record, Edge) else name_of(reader, record)


def fields_of(image: Json) -> dict[tuple[str, ...], str]:
    return flat_fields({name: image[name] for name in _SHOWN_FIELDS if name in image})


def _happening(change: Change) -> str:
    if not (change.before and change.after):
        return "Removed" if change.before else "Added"
    if "merged_into" in change.after:
        return "Merged away" if change.after["merged_into"] else "Unmerged"
    if "deleted_at" in change.after:
        return "Deleted" if change.after["deleted_at"] else "Restored"
    if "content_ref" in change.after:
        return "Replaced"
    is_moved = change.after.keys() & {"source_seq", "target_seq", "record_seq"} and "relation" not in change.after
    return "Moved" if is_moved else "Changed"


def _lines(reader: Reader, change: Change) -> Iterator[Line]:
    record, before, after = history.last_known(reader, change.seq), change.before or {}, change.after or {}
    stored = reader.record(change.seq)
    is_shown = isinstance(stored, Entity | Note | Edge) and is_live(stored)
    yield Line(_happening(change), name_of(reader, record), seq=change.seq if is_shown else None, is_heading=True)
    if not after:
        return
    for end, title in (("source_seq", "From"), ("target_seq", "To"), ("record_seq", "Attached to")):
        if before.get(end) != after.get(end):
            yield Line(title, _name_at(reader, after[end]), _name_at(reader, before[end]))
    if before.get("size_bytes") != after.get("size_bytes"):
        yield Line("size", size_words(after["size_bytes"]), size_words(before["size_bytes"]))
    was, now = fields_of(before), fields_of(after)
    for path in was | now:
        if was.get(path, "") != now.get(path, ""):
            yield from _passages(path[-1], was.get(path, ""), now.get(path, ""))


def _passages(field: str, was: str, now: str) -> Iterator[Line]:
    """Of a long text, only the places that changed, each with a few words around it."""
    if min(len(was), len(now)) < _LONG_TEXT:
        yield Line(field, now, was)
        return
    for count, (start, end, old) in enumerate(way_back(was, now)):
        if count == _MOST_PASSAGES:
            yield Line("", "… and in more places")
            return
        lead = f"…{now[start - _CONTEXT : start]}" if start > _CONTEXT else now[:start]
        tail = f"{now[end : end + _CONTEXT]}…" if end + _CONTEXT < len(now) else now[end:]
        yield Line("" if count else field, lead + now[start:end] + tail, lead + old + tail)


def account_of(reader: Reader, entry: Entry, of_seq: int | None = None) -> Account:
    step, part = entry.step, entry.part and entry.part.number
    if step.kind in ("erasure", "erased") or (part and not journal.rows_changed(reader, step.id, part)):
        return Account("What it touched was erased for good, so it cannot be taken back.", [])
    # A part is shown whole, since that is what would be taken back.
    of_seq = None if part else of_seq
    tallies = history.tally(reader, step.id, part)
    summary = ", ".join(f"{counted(each.rows, _NOUNS[each.table])} {each.happening}" for each in tallies)
    changes = history.first_changes(reader, step.id, MOST_CHANGES, of_seq, part)
    said = [list(_lines(reader, change)) for change in joined(changes, _NOUNS)]
    # A survivor that gained nothing is saved all the same, and "Changed" with no field under it says nothing.
    lines = [line for each in said if len(each) > 1 or each[0].field != "Changed" or len(said) == 1 for line in each]
    if of_seq is None and sum(each.rows for each in tallies) > MOST_CHANGES:
        summary += f". The first {MOST_CHANGES} changes:"
    alike = sum(each.rows for each in tallies if of_seq is not None and each.table == table_of(of_seq).name)
    is_bulk = any(each.rows > 1 for each in tallies if each.table != "edges")
    parts_undone = 0 if part else parts.count_undone(reader, step.id)
    return Account(summary, lines, of_seq is not None and (alike > 1 or is_bulk), parts_undone)
