"""What History lists: steps, and the parts of bulk steps. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.model.steps import Part, Step
from khive_desktop.store import journal, parts
from khive_desktop.store.reader import Reader


class Entry(NamedTuple):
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


def entries(reader: Reader, scope: Scope, words: str, limit: int) -> list[Entry]:
    """Newest step first. Narrowed to a record, a bulk step is listed as that record's part of it."""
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
