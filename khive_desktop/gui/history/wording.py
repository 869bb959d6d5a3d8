"""Says what a step changed, and what a record in the trash was. It knows no Qt."""

from collections.abc import Iterator
from typing import NamedTuple

from khive_desktop.gui.words import Line, flat_fields
from khive_desktop.model.attachments import size_words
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
from khive_desktop.store import history
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Change

MOST_CHANGES = 40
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
            yield Line(path[-1], now.get(path, ""), was.get(path, ""))


def _joined(changes: list[Change]) -> list[Change]:
    """Several edits of one record within a step read as one."""
    joined: dict[object, Change] = {}
    for place, change in enumerate(changes):
        key = change.seq if change.before and change.after else (place,)
        if first := joined.get(key):
            images = (change.before or {}) | (first.before or {}), (first.after or {}) | (change.after or {})
            change = change._replace(before=images[0], after=images[1])  # noqa: PLW2901
        joined[key] = change
    return list(joined.values())


def account_of(reader: Reader, step: Step, of_seq: int | None = None) -> Account:
    if step.kind in ("erasure", "erased"):
        return Account("What it touched was erased for good, so it cannot be taken back.", [])
    tallies = history.tally(reader, step.id)
    summary = ", ".join(f"{counted(each.rows, _NOUNS[each.table])} {each.happening}" for each in tallies)
    changes = history.first_changes(reader, step.id, MOST_CHANGES, of_seq)
    said = [list(_lines(reader, change)) for change in _joined(changes)]
    # A survivor that gained nothing is saved all the same, and "Changed" with no field under it says nothing.
    lines = [line for each in said if len(each) > 1 or each[0].field != "Changed" or len(said) == 1 for line in each]
    if of_seq is None and sum(each.rows for each in tallies) > MOST_CHANGES:
        summary += f". The first {MOST_CHANGES} changes:"
    return Account(summary, lines)
