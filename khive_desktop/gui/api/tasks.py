"""Reading and changing tasks, which may be in a store of their own."""

from collections.abc import Awaitable, Sequence
from datetime import tzinfo
from functools import partial
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Node, is_live
from khive_desktop.model.text import folded
from khive_desktop.packs.gtd import reading
from khive_desktop.packs.gtd.dependencies import Blocker, Standing, dependencies_of, standings
from khive_desktop.packs.gtd.task import (
    ACTIONABLE,
    DEFAULT_PRIORITY,
    DEFAULT_STATUS,
    FINAL,
    MOVES,
    OPEN,
    TASK,
    Task,
    parse_due,
)
from khive_desktop.store.merges import merged_away, survivor_id
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import ENTITIES, NOTES

__all__ = ["DEFAULT_PRIORITY", "DEFAULT_STATUS", "FINAL", "MOVES", "TASK", "Blocker", "Standing", "Task", "parse_due"]

_MOST_FINISHED = 500


class Board(NamedTuple):
    """How many tasks each list has, and the tasks of one."""

    counts: dict[str, int]
    listed: list[Standing]


class NewTask(NamedTuple):
    """`due` is in ISO 8601."""

    title: str
    priority: str | None = None
    assignee: str | None = None
    due: str | None = None


def _store(core: Core) -> Store:
    return core.registry.runtime_of("gtd").store


def time_zone(core: Core) -> tzinfo | None:
    """In which due dates are read. `None` is the system's."""
    return core.registry.runtime_of("gtd").settings.timezone


async def has_tasks(core: Core) -> bool:
    counts = await _store(core).read(reading.counts_by_status)
    return any(counts.values())


async def board(core: Core, shelf: str) -> Board:
    """Of all namespaces. `shelf` is a status, or else "open", "ready" or "due"."""
    return await _store(core).read(partial(_read_board, shelf=shelf, zone=time_zone(core)))


def _read_board(reader: Reader, shelf: str, zone: tzinfo | None) -> Board:
    unfinished = standings(reader, list(reading.find_tasks(reader, reading.having(OPEN), reading.MOST_URGENT)))
    dated = [(due, each) for each in unfinished if (due := each.task.due_in(zone))]
    lists = {
        "open": unfinished,
        "ready": [each for each in unfinished if each.task.status in ACTIONABLE and not each.blockers],
        "due": [each for _, each in sorted(dated, key=lambda pair: pair[0])],
    }
    counts = reading.counts_by_status(reader) | {name: len(listed) for name, listed in lists.items()}
    if shelf in FINAL:
        latest = reading.find_tasks(reader, reading.having([shelf]), reading.LAST_CHANGED, _MOST_FINISHED)
        return Board(counts, [Standing(task, []) for task in latest])
    return Board(counts, lists.get(shelf, [each for each in unfinished if each.task.status == shelf]))


async def tasks_about(core: Core, node: Node) -> list[Task]:
    """With those about whatever was merged into it."""
    ids = [node.id, *await core.read(partial(merged_away, ids=[node.id]))]
    return await _store(core).read(partial(reading.tasks_about, ids=ids))


async def subject_of(core: Core, task: Task) -> Node | None:
    """The record that it is about, unless that is deleted."""

    def read(reader: Reader) -> Node | None:
        subject_id = survivor_id(reader, task.context_id or "")
        found = reader.with_id(ENTITIES, subject_id) or reader.with_id(NOTES, subject_id)
        return found if found and is_live(found) else None

    return await core.read(read)


async def dependencies(core: Core, task: Task) -> list[Blocker]:
    (needed,) = await _store(core).read(partial(dependencies_of, tasks=[task]))
    return needed


async def possible_dependencies(core: Core, task: Task, title_part: str) -> list[Task]:
    """The other open tasks of its namespace, newest first."""

    def read(reader: Reader) -> list[Task]:
        others = reading.find_tasks(reader, reading.having(OPEN, [task.note.namespace]), reading.NEWEST)
        taken = [task.note.id, *task.depends_on]
        return [each for each in others if each.note.id not in taken and folded(title_part) in folded(each.title)]

    return await _store(core).read(read)


async def add(core: Core, task: NewTask, *, status: str = DEFAULT_STATUS, about: Node | None = None) -> str:
    """Returns its id."""
    params = {name: value for name, value in task._asdict().items() if value is not None}
    if about:
        params |= {"context_entity_id": about.id, "namespace": about.namespace}
    added = await core.do("gtd.assign", status=status, **params)
    return str(added["full_id"])


def _act_on(core: Core, task: Task, verb: str, **params: object) -> Awaitable[object]:
    return core.do(verb, id=task.note.id, namespace=task.note.namespace, **params)


def _set_property(core: Core, task: Task, name: str, value: object) -> Awaitable[object]:
    return _act_on(core, task, "update", properties={name: value or None})


def move(core: Core, task: Task, status: str) -> Awaitable[object]:
    return _act_on(core, task, "gtd.transition", status=status)


def delete(core: Core, task: Task) -> Awaitable[object]:
    return _act_on(core, task, "delete")


def set_title(core: Core, task: Task, title: str) -> Awaitable[object]:
    return _act_on(core, task, "update", name=title)


def set_description(core: Core, task: Task, description: str) -> Awaitable[object]:
    """A note needs a text, so a task without a description holds its title there."""
    return _act_on(core, task, "update", content=description or task.title)


def set_tags(core: Core, task: Task, tags: list[str]) -> Awaitable[object]:
    return _act_on(core, task, "update", tags=tags)


def set_due(core: Core, task: Task, due: str | None) -> Awaitable[object]:
    return _set_property(core, task, "due", due)


def set_assignee(core: Core, task: Task, assignee: str) -> Awaitable[object]:
    return _set_property(core, task, "assignee", assignee)


def set_priority(core: Core, task: Task, priority: str) -> Awaitable[object]:
    return _set_property(core, task, "priority", priority)


def set_dependencies(core: Core, task: Task, ids: Sequence[str]) -> Awaitable[object]:
    return _set_property(core, task, "depends_on", list(ids))
