"""Finds and counts tasks."""

from collections.abc import Iterator, Sequence
from itertools import islice

from khive_desktop.packs.gtd.dependencies import Standing, standings
from khive_desktop.packs.gtd.task import ACTIONABLE, DEFAULT_PRIORITY, DEFAULT_STATUS, MOVES, SALIENCE, TASK, Task
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import NOTES, dumps


def _one_of(name: str, valid: Sequence[str], default: str) -> str:
    """In SQL, what `Task` reads."""
    listed = ", ".join(f"'{each}'" for each in valid)
    return f"CASE WHEN properties ->> '{name}' IN ({listed}) THEN properties ->> '{name}' ELSE '{default}' END"


_LIVE_TASK = f"kind = '{TASK}' AND deleted_at ISNULL"
_STATUS = _one_of("status", list(MOVES), DEFAULT_STATUS)
_PRIORITY = _one_of("priority", list(SALIENCE), DEFAULT_PRIORITY)
_CONTEXT = "properties ->> 'context_entity_id'"
_PAGE = 200

NEWEST, MOST_URGENT, LAST_CHANGED = "seq DESC", f"{_PRIORITY}, seq DESC", "updated_at DESC"
INDEXES = (
    f"CREATE INDEX IF NOT EXISTS gtd_by_status ON notes ({_STATUS}) WHERE {_LIVE_TASK}",
    f"CREATE INDEX IF NOT EXISTS gtd_by_context ON notes ({_CONTEXT}) WHERE {_LIVE_TASK}",
)


def having(
    statuses: Sequence[str], namespaces: Sequence[str] = (), assignee: str | None = None, priority: str | None = None
) -> Filter:
    where = Filter().among(_STATUS, statuses).among("namespace", namespaces)
    return where.equal("properties ->> 'assignee'", assignee).equal(_PRIORITY, priority)


def find_tasks(reader: Reader, where: Filter, order: str, limit: int = -1, offset: int = 0) -> Iterator[Task]:
    clause = f"WHERE {_LIVE_TASK} AND {where.sql} ORDER BY {order} LIMIT ? OFFSET ?"
    return map(Task, reader.scan(NOTES, clause, *where.args, limit, offset))


def next_tasks(
    reader: Reader, namespaces: Sequence[str], assignee: str | None, limit: int, *, include_blocked: bool
) -> list[Standing]:
    candidates = find_tasks(reader, having(ACTIONABLE, namespaces, assignee), MOST_URGENT)
    ready: list[Standing] = []
    blocked: list[Standing] = []
    while len(ready) < limit and (page := list(islice(candidates, _PAGE))):
        for standing in standings(reader, page):
            (blocked if standing.blockers else ready).append(standing)
    return (ready + blocked if include_blocked else ready)[:limit]


def counts_by_status(reader: Reader) -> dict[str, int]:
    counted = reader.db.execute(f"SELECT {_STATUS}, count(*) FROM notes WHERE {_LIVE_TASK} GROUP BY 1")
    return dict.fromkeys(MOVES, 0) | dict(counted)


def tasks_about(reader: Reader, ids: Sequence[str]) -> list[Task]:
    clause = f"WHERE {_LIVE_TASK} AND {_CONTEXT} {IN_LIST} ORDER BY {MOST_URGENT}"
    return list(map(Task, reader.scan(NOTES, clause, dumps(ids))))


def tasks_waiting_for(reader: Reader, task_id: str) -> list[Task]:
    clause = f"WHERE {_LIVE_TASK} AND instr(properties ->> 'depends_on', ?)"
    return list(map(Task, reader.scan(NOTES, clause, task_id)))
