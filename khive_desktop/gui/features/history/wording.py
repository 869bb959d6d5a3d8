"""Says what a step changed, and what a record in the trash was. It knows no Qt."""

from collections.abc import Iterator
from typing import NamedTuple

from khive_desktop.gui.api.history import MOST_CHANGES, NOUNS, Effects, RecordChange
from khive_desktop.gui.state.words import Line, flat_fields
from khive_desktop.model.attachments import size_words
from khive_desktop.model.differences import way_back
from khive_desktop.model.records import counted
from khive_desktop.model.steps import Origin, Step
from khive_desktop.model.values import Json

_LONG_TEXT = 400
_CONTEXT = 30
_MOST_PASSAGES = 20
_END_TITLES = {"source_seq": "From", "target_seq": "To", "record_seq": "Attached to"}
_SHOWN_FIELDS = (
    *("name", "kind", "entity_type", "description", "content", "tags", "aliases", "properties"),
    *("relation", "weight", "metadata", "salience", "last_decision", "role", "media_type"),
    *("own_kind", "own_relation", "base", "inverse", "symmetric", "colour", "icon"),
)


class Account(NamedTuple):
    """What a step changed: in one sentence, and field by field."""

    summary: str
    lines: list[Line]


def author_of(step: Step) -> str:
    if step.origin == Origin.AGENT or (step.origin == Origin.OWNER and step.actor.startswith("actor:")):
        return step.actor.partition(":")[2]
    return "You" if step.origin == Origin.OWNER else "A watched folder"


def fields_of(image: Json) -> dict[tuple[str, ...], str]:
    fields = {name: image[name] for name in _SHOWN_FIELDS if name in image}
    # A word's `properties` are names, where a record's are values by name.
    if isinstance(fields.get("properties"), list | tuple):
        fields["usual_properties"] = list(fields.pop("properties")) or None
    return flat_fields(
        {name.replace("own_", "own ").replace("usual_", "usual "): value for name, value in fields.items()}
    )


def _happening(change: RecordChange) -> str:
    if not (change.before and change.after):
        return "Removed" if change.before else "Added"
    if "merged_into" in change.after:
        return "Merged away" if change.after["merged_into"] else "Unmerged"
    if "deleted_at" in change.after:
        return "Deleted" if change.after["deleted_at"] else "Restored"
    if "content_ref" in change.after:
        return "Replaced"
    is_moved = change.after.keys() & _END_TITLES.keys() and "relation" not in change.after
    return "Moved" if is_moved else "Changed"


def _lines(change: RecordChange) -> Iterator[Line]:
    yield Line(_happening(change), change.name, seq=change.live_seq, is_heading=True)
    if not change.after:
        return
    for end, (old_name, new_name) in change.moved_ends.items():
        yield Line(_END_TITLES[end], new_name, old_name)
    if change.before.get("size_bytes") != change.after.get("size_bytes"):
        yield Line("size", size_words(change.after["size_bytes"]), size_words(change.before["size_bytes"]))
    was = fields_of(change.before)
    now = fields_of(change.after)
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


def account_of(effects: Effects | None) -> Account:
    if effects is None:
        return Account("What it touched was erased for good, so it cannot be taken back.", [])
    summary = ", ".join(f"{counted(each.rows, NOUNS[each.table])} {each.happening}" for each in effects.tallies)
    if effects.has_more:
        summary += f". The first {MOST_CHANGES} changes:"
    said = [list(_lines(change)) for change in effects.changes]
    # A survivor that gained nothing is saved all the same, and "Changed" with no field under it says nothing.
    lines = [line for each in said if len(each) > 1 or each[0].field != "Changed" or len(said) == 1 for line in each]
    return Account(summary, lines)
