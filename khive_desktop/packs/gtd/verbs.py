"""The verbs that add and list tasks."""

from pydantic import Field

from khive_desktop.model.values import Json
from khive_desktop.packs.gtd import reading
from khive_desktop.packs.gtd.dependencies import standings
from khive_desktop.packs.gtd.task import (
    DEFAULT_PRIORITY,
    DEFAULT_STATUS,
    OPEN,
    TASK,
    Task,
    parse_priority,
    parse_status,
)
from khive_desktop.packs.kg.create import add_note, prepare
from khive_desktop.packs.kg.link import MAX_BULK
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, FullId, Params
from khive_desktop.store.reader import Reader


class AssignParams(Params):
    title: str
    """What is to be done."""
    status: str = DEFAULT_STATUS
    """inbox, next, active, waiting or someday."""
    priority: str = DEFAULT_PRIORITY
    """From p0, the most urgent, to p3."""
    description: str | None = None
    """More about it."""
    assignee: str | None = None
    """Who is to do it."""
    due: str | None = None
    """An ISO 8601 date or time. Without an offset it is read in the display timezone."""
    depends_on: list[str] | None = Field(None, max_length=MAX_BULK)
    """The tasks, in the same namespace, that must be done first."""
    context_entity_id: FullId | None = None
    """The full UUID of the record that it is about."""
    tags: list[str] | None = None
    """Free labels."""


class NextParams(Params):
    limit: Count = 10
    """How many tasks."""
    assignee: str | None = None
    """Only this assignee's."""
    include_blocked: bool = False
    """Lists those that wait for another task too, after the ready ones."""


class TasksParams(Params):
    status: str | None = None
    """Without it, all but the done and cancelled."""
    assignee: str | None = None
    """Only this assignee's."""
    priority: str | None = None
    """Only those of this priority."""
    limit: Count = 20
    """How many tasks."""
    offset: Count = 0
    """How many to pass over."""


@verb("gtd.assign", "Directive")
async def assign(call: Call, params: AssignParams) -> Json:
    """Adds a task, and returns it."""
    prepared = await prepare(call.runtime, params.model_dump(exclude_none=True) | {"kind": TASK})
    return Task(await call.write(lambda tx: add_note(tx, TASK, prepared.draft, call.runtime))).to_json()


@verb("gtd.next", "Assertive")
async def next_up(call: Call, params: NextParams) -> list[Json]:
    """The `next` and `active` tasks that wait for no other, by priority and then newest first."""

    def read(reader: Reader) -> list[Json]:
        wanted = call.token.visible_namespaces, params.assignee, params.limit
        return [each.to_json() for each in reading.next_tasks(reader, *wanted, include_blocked=params.include_blocked)]

    return await call.read(read)


@verb("gtd.tasks", "Assertive")
async def tasks(call: Call, params: TasksParams) -> list[Json]:
    """Lists tasks, newest first, each with what blocks it."""
    statuses = OPEN if params.status is None else [parse_status(params.status)]
    priority = None if params.priority is None else parse_priority(params.priority)
    where = reading.having(statuses, call.token.visible_namespaces, params.assignee, priority)

    def read(reader: Reader) -> list[Json]:
        found = list(reading.find_tasks(reader, where, reading.NEWEST, params.limit, params.offset))
        return [each.to_json() for each in standings(reader, found)]

    return await call.read(read)
