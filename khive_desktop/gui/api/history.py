"""The steps of the journal and the parts of bulk steps: listing them, what each changed, and taking one back."""

from functools import partial
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.naming import name_at, name_of
from khive_desktop.model.records import GraphRecord, is_live
from khive_desktop.model.steps import Part, Step
from khive_desktop.model.values import Json
from khive_desktop.store import history, journal, parts
from khive_desktop.store.changes import Change, joined
from khive_desktop.store.history import Tally
from khive_desktop.store.last_known import last_known
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import table_of

MOST_CHANGES = 40
#: The tables whose changes are shown, each with the word for one of its rows.
NOUNS = {
    "entities": "entity",
    "notes": "note",
    "edges": "edge",
    "proposals": "proposal",
    "views": "view",
    "own_words": "word",
    "attachments": "attachment",
}
_ENDS = ("source_seq", "target_seq", "record_seq")


class Entry(NamedTuple):
    """A whole step, or one part of it."""

    step: Step
    part: Part | None = None

    @property
    def key(self) -> tuple[int, int]:
        return self.step.id, self.part.number if self.part else 0

    @property
    def name(self) -> str:
        return (self.part or self.step).name

    @property
    def is_undone(self) -> bool:
        return (self.step.undone and self.step.kind != "undo") or bool(self.part and self.part.undone)


class Scope(NamedTuple):
    """Only what touched the record `seq`, or only the parts of the step `step_id`. `name` is that of either."""

    seq: int | None = None
    step_id: int | None = None
    name: str = ""


EVERYTHING = Scope()


class RecordChange(NamedTuple):
    """What a step did to one record. One that it added has no fields `before`, and one that it removed none `after`."""

    name: str
    #: Only if the record is in the graph now.
    live_seq: int | None
    before: Json
    after: Json
    #: For each end that was moved, such as `source_seq`: the names before and after.
    moved_ends: dict[str, tuple[str, str]]


class Effects(NamedTuple):
    """`tallies` count all that a step changed, and `changes` are the first of it."""

    tallies: list[Tally]
    changes: list[RecordChange]
    has_more: bool
    #: Whether a step that is shown for one record changed others too.
    reaches_others: bool
    parts_undone: int


async def entries(core: Core, scope: Scope, words: str, limit: int) -> list[Entry]:
    """Newest step first. Narrowed to a record, a bulk step is listed as that record's part of it."""
    return await core.read(partial(_entries, scope=scope, words=words, limit=limit))


async def step(core: Core, step_id: int) -> Step:
    return await core.read(partial(journal.step, step_id=step_id))


async def latest_step_id(core: Core) -> int:
    return await core.read(journal.latest_id)


async def effects(core: Core, entry: Entry, of_seq: int | None) -> Effects | None:
    """With `of_seq`, only those on that record. None if what it touched was erased for good."""
    return await core.read(partial(read_effects, entry=entry, of_seq=of_seq))


async def take_back(core: Core, entry: Entry) -> None:
    await core.do("desktop.undo", step=entry.step.id, part=entry.part.number if entry.part else None)


def read_effects(reader: Reader, entry: Entry, of_seq: int | None) -> Effects | None:
    step_id = entry.step.id
    part = entry.part.number if entry.part else None
    if entry.step.kind in ("erasure", "erased") or (part and not journal.rows_changed(reader, step_id, part)):
        return None
    # A part is shown whole, since that is what would be taken back.
    of_seq = None if part else of_seq
    tallies = history.tally(reader, step_id, part)
    changes = joined(history.first_changes(reader, step_id, MOST_CHANGES, of_seq, part), NOUNS)
    return Effects(
        tallies=tallies,
        changes=[_record_change(reader, change) for change in changes],
        has_more=of_seq is None and sum(each.rows for each in tallies) > MOST_CHANGES,
        reaches_others=of_seq is not None and _reaches_others(tallies, of_seq),
        parts_undone=0 if part else parts.count_undone(reader, step_id),
    )


def _reaches_others(tallies: list[Tally], seq: int) -> bool:
    alike = sum(each.rows for each in tallies if each.table == table_of(seq).name)
    return alike > 1 or any(each.rows > 1 for each in tallies if each.table != "edges")


def _record_change(reader: Reader, change: Change) -> RecordChange:
    before = change.before or {}
    after = change.after or {}
    stored = reader.record(change.seq)
    moved = (end for end in _ENDS if after and before.get(end) != after.get(end))
    return RecordChange(
        name=name_of(reader, last_known(reader, change.seq)),
        live_seq=change.seq if isinstance(stored, GraphRecord) and is_live(stored) else None,
        before=before,
        after=after,
        moved_ends={end: (name_at(reader, before[end]), name_at(reader, after[end])) for end in moved},
    )


def _entries(reader: Reader, scope: Scope, words: str, limit: int) -> list[Entry]:
    if scope.step_id:
        steps = []
        found = (
            parts.holding(reader, words, limit, scope.step_id) if words else parts.of_step(reader, scope.step_id, limit)
        )
    elif scope.seq is not None:
        found = parts.of_record(reader, scope.seq)
        split = {part.step for part in found}
        steps = [step for step in journal.history(reader, limit, of_seq=scope.seq) if step.id not in split]
    elif words:
        steps = journal.steps_holding(reader, words, limit)
        found = parts.holding(reader, words, limit)
    else:
        return [Entry(step) for step in journal.history(reader, limit)]
    wholes = {step_id: journal.step(reader, step_id) for step_id in {part.step for part in found}}
    listed = [*map(Entry, steps), *(Entry(wholes[part.step], part) for part in found)]
    return sorted(listed, key=lambda entry: (-entry.step.id, entry.key))[:limit]
