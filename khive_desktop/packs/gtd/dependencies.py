"""What a task waits for, and the refusal of cycles, both in the property `depends_on` and in edges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.records import Entity, Note, is_live, quoted
from khive_desktop.model.values import Json, full_id
from khive_desktop.packs.gtd.task import ACTIONABLE, TASK, Task
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import ENTITIES, NOTES

DEPENDS_ON = "depends_on"
MAX_STEPS = 20_000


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
    ids = {whole for task in tasks for reference in task.depends_on if (whole := _whole(reference))}
    found: dict[str | None, Note | Entity] = {note.id: note for note in reader.with_ids(NOTES, ids)}
    found |= {entity.id: entity for entity in reader.with_ids(ENTITIES, ids - found.keys())}
    return [[_blocker(task, each, found.get(_whole(each))) for each in task.depends_on] for task in tasks]


def standings(reader: Reader, tasks: Sequence[Task]) -> list[Standing]:
    pairs = zip(tasks, dependencies_of(reader, tasks), strict=True)
    return [Standing(task, [each for each in listed if each.state != "done"]) for task, listed in pairs]


def _refuse_cycle(source: str, targets: Iterable[str], following: Callable[[str], Iterable[str]]) -> None:
    waiting, steps = list(targets), 0
    if source in waiting:
        raise InvalidInput("a task cannot depend on itself", field=DEPENDS_ON)
    seen = set(waiting)
    while waiting:
        for reached in following(waiting.pop()):
            if reached == source:
                message = "that would make a dependency cycle: the other task already waits for this one"
                raise InvalidInput(message, field=DEPENDS_ON)
            if (steps := steps + 1) > MAX_STEPS:
                message = f"the dependencies run past {MAX_STEPS:,} steps, too far to check for a cycle"
                raise InvalidInput(message, field=DEPENDS_ON)
            if reached not in seen:
                seen.add(reached)
                waiting.append(reached)


def _live_task(reader: Reader, reference: object, namespace: str) -> str:
    if not isinstance(reference, str):
        raise InvalidInput("depends_on is a list of tasks' ids", field=DEPENDS_ON)
    try:
        found = reader.find_live(reference, GRAPH_TABLES)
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
    ids = [
        each if isinstance(each, str) and each in kept else _live_task(reader, each, note.namespace) for each in given
    ]

    # Through deleted tasks too, so that restoring one never closes a cycle.
    def following(task_id: str) -> list[str]:
        other = reader.with_id(NOTES, task_id)
        return list(filter(None, map(_whole, Task(other).depends_on))) if other and other.kind == TASK else []

    _refuse_cycle(note.id, [each for each in ids if each not in kept], following)
    return list(dict.fromkeys(ids))


def refuse_cycles_of_edges(reader: Reader, specs: Sequence[Json]) -> None:
    """Judges the new links together with the stored ones."""
    added: dict[str, list[str]] = defaultdict(list)

    @cache
    def stored(task_id: str) -> list[str]:
        note = reader.with_id(NOTES, task_id)
        edges = reader.edges_from([note.seq]) if note else []
        return [edge.target_id for edge in edges if edge.relation == DEPENDS_ON and is_live(edge)]

    wanted = [spec for spec in specs if spec["relation"] == DEPENDS_ON]
    of_tasks = set(reader.ids_in(NOTES, (spec["source_id"] for spec in wanted)))
    for source, target in ((spec["source_id"], spec["target_id"]) for spec in wanted):
        if source in of_tasks:
            _refuse_cycle(source, [target], lambda task_id: [*stored(task_id), *added[task_id]])
            added[source].append(target)
