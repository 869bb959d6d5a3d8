"""What a task waits for, by its property `depends_on`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.records import Entity, Note, is_live, quoted
from khive_desktop.model.values import Json, full_id
from khive_desktop.packs.gtd.task import ACTIONABLE, TASK, Task
from khive_desktop.store.merges import survivor_id, survivor_ids
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import ENTITIES, NOTES

DEPENDS_ON = "depends_on"


class Blocker(NamedTuple):
    id: Any
    state: str
    task: Task | None = None


class Standing(NamedTuple):
    """A task with its unfinished dependencies."""

    task: Task
    blockers: list[Blocker]

    @property
    def dependency_state(self) -> str:
        if not self.blockers:
            return "ready"
        return "blocked" if all(blocker.state == "pending" for blocker in self.blockers) else "broken"

    def to_json(self) -> Json:
        return self.task.to_json() | {
            "dependency_state": self.dependency_state,
            "actionable": self.task.status in ACTIONABLE and not self.blockers,
            "blocked_by": [{"id": blocker.id, "state": blocker.state} for blocker in self.blockers],
        }


def _whole(reference: object) -> str | None:
    return full_id(reference) if isinstance(reference, str) else None


def named_by(task: Task) -> list[str]:
    """The full ids among its dependencies."""
    return list(filter(None, map(_whole, task.depends_on)))


def followed(references: Iterable[Any], survivors: dict[str, str], own_id: str) -> list[Any]:
    """With each task that was merged away replaced by its survivor, once. None waits for what was merged into it."""
    listed: list[Any] = []
    seen: set[str] = set()
    for reference in references:
        whole = _whole(reference)
        if whole is None:
            listed.append(reference)
        elif (now := survivors.get(whole, whole)) not in seen and (now != own_id or now == whole):
            seen.add(now)
            listed.append(survivors.get(whole, reference))
    return listed


def _blocker(task: Task, reference: Any, found: Note | Entity | None) -> Blocker:
    """Its state is `done` if it blocks no longer."""
    if found is None:
        return Blocker(reference, "missing" if _whole(reference) else "invalid")
    if not (isinstance(found, Note) and found.kind == TASK):
        return Blocker(reference, "wrong_kind")
    other = Task(found)
    if not is_live(found):
        return Blocker(reference, "soft_deleted", other)
    if found.namespace != task.note.namespace:
        return Blocker(reference, "different_namespace", other)
    return Blocker(reference, other.status if other.status in ("done", "cancelled") else "pending", other)


def dependencies_of(reader: Reader, tasks: Sequence[Task]) -> list[list[Blocker]]:
    """Each task's dependencies, finished ones too."""
    named = {each for task in tasks for each in named_by(task)}
    survivors = survivor_ids(reader, named)
    ids = {survivors.get(each, each) for each in named}
    found: dict[str | None, Note | Entity] = {note.id: note for note in reader.with_ids(NOTES, ids)}
    found |= {entity.id: entity for entity in reader.with_ids(ENTITIES, ids - found.keys())}
    return [
        [_blocker(task, each, found.get(_whole(each))) for each in followed(task.depends_on, survivors, task.note.id)]
        for task in tasks
    ]


def standings(reader: Reader, tasks: Sequence[Task]) -> list[Standing]:
    pairs = zip(tasks, dependencies_of(reader, tasks), strict=True)
    return [Standing(task, [each for each in listed if each.state != "done"]) for task, listed in pairs]


def _live_task(reader: Reader, reference: object, namespace: str) -> str:
    if not isinstance(reference, str):
        raise InvalidInput("depends_on is a list of tasks' ids", field=DEPENDS_ON)
    try:
        found = reader.find_live(survivor_id(reader, reader.find(reference, GRAPH_TABLES).id), GRAPH_TABLES)
    except NotFound as error:
        raise NotFound(f"depends_on: {error.reason}", field=DEPENDS_ON) from None
    if not (isinstance(found, Note) and found.kind == TASK):
        raise InvalidInput(f"depends_on names {quoted(found)}, which is no task", field=DEPENDS_ON)
    if found.namespace != namespace:
        message = f"depends_on names a task in the namespace {found.namespace}, and this one is in {namespace}"
        raise InvalidInput(message, field=DEPENDS_ON)
    return found.id


def checked_dependencies(reader: Reader, note: Note, given: object, had: Sequence[Any]) -> list[str]:
    """As full ids. Those that the task `had` stay as they are, so that a broken one does not stop other edits."""
    if not isinstance(given, list):
        raise InvalidInput("depends_on is a list of tasks' ids", field=DEPENDS_ON)
    kept = {each for each in had if isinstance(each, str)}
    kept.update(survivor_ids(reader, kept).values())
    ids = [
        each if isinstance(each, str) and each in kept else _live_task(reader, each, note.namespace) for each in given
    ]
    return list(dict.fromkeys(ids))
