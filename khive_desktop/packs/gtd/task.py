"""What a task is: its statuses and priorities, and how they are read from its note."""

from datetime import date, datetime, time, tzinfo
from typing import Any, NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Note, shortened
from khive_desktop.model.time import in_local_time, micros_to_iso
from khive_desktop.model.values import Json

TASK = "task"
FINAL = ("done", "cancelled")
ACTIONABLE = ("next", "active")
MOVES: dict[str, tuple[str, ...]] = {
    "inbox": ("next", "active", "waiting", "someday", *FINAL),
    "next": ("active", "waiting", "someday", *FINAL),
    "active": ("next", "waiting", "someday", *FINAL),
    "waiting": ("next", "active", "someday", *FINAL),
    "someday": ("next", "active", *FINAL),
    "done": (),
    "cancelled": (),
}
OPEN = tuple(status for status in MOVES if status not in FINAL)
SALIENCE = {"p0": 1.0, "p1": 0.75, "p2": 0.5, "p3": 0.25}
DEFAULT_STATUS, DEFAULT_PRIORITY = "inbox", "p2"
_ALIASES = {"todo": "inbox", "in_progress": "active", "blocked": "waiting", "later": "someday", "finished": "done"}


def parse_status(given: object) -> str:
    word = str(given).strip().lower()
    if (status := _ALIASES.get(word, word)) not in MOVES:
        raise InvalidInput(f"unknown status {given!r}; valid: {', '.join(MOVES)}", field="status")
    return status


def parse_priority(given: object) -> str:
    if (priority := str(given).strip().lower()) not in SALIENCE:
        raise InvalidInput(f"unknown priority {given!r}; valid: {', '.join(SALIENCE)}", field="priority")
    return priority


def parse_due(given: Any, zone: tzinfo | None) -> datetime:
    """A date or a time without an offset is read in `zone`, which is the system's when it is `None`."""
    try:
        moment = datetime.fromisoformat(given.strip().upper())
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone) if zone else in_local_time(moment)
        # The first and last day of the calendar cannot be shown in every zone.
        if not date.min < moment.date() < date.max:
            raise ValueError(given)
    except (ValueError, OverflowError, AttributeError):
        message = f"due must be a date or a time such as 2030-01-31 or 2030-01-31T17:00:00Z, not {given!r}"
        raise InvalidInput(message, field="due") from None
    return moment


class Task(NamedTuple):
    """An import checks nothing of a note's properties, so what is malformed there reads as absent."""

    note: Note

    def _text(self, name: str) -> str | None:
        value = self.properties.get(name)
        return value if isinstance(value, str) else None

    @property
    def properties(self) -> Json:
        return self.note.properties or {}

    @property
    def title(self) -> str:
        return self.note.name or self.note.content

    @property
    def quoted(self) -> str:
        return f"the task “{shortened(self.title)}”"

    @property
    def status(self) -> str:
        return status if (status := self._text("status")) in MOVES else DEFAULT_STATUS

    @property
    def priority(self) -> str:
        return priority if (priority := self._text("priority")) in SALIENCE else DEFAULT_PRIORITY

    @property
    def assignee(self) -> str | None:
        return self._text("assignee")

    @property
    def description(self) -> str | None:
        return self._text("description")

    @property
    def context_id(self) -> str | None:
        return self._text("context_entity_id")

    @property
    def depends_on(self) -> list[Any]:
        listed = self.properties.get("depends_on")
        return listed if isinstance(listed, list) else [] if listed is None else [listed]

    def due_in(self, zone: tzinfo | None) -> datetime | None:
        try:
            due = parse_due(self._text("due"), zone)
            return due.astimezone(zone) if zone else in_local_time(due)
        except InvalidInput:
            return None

    def is_overdue(self, now: datetime, zone: tzinfo | None) -> bool:
        """A task that is due at the very start of a day has all of that day."""
        due = self.due_in(zone)
        if due is None or self.status in FINAL:
            return False
        return due.date() < now.astimezone(zone).date() if due.time() == time.min else due < now

    def brief(self) -> Json:
        ids = {"id": self.note.id[:8], "full_id": self.note.id}
        return ids | {
            "title": self.title,
            "priority": self.priority,
            "assignee": self.assignee,
            "due": self._text("due"),
        }

    def to_json(self) -> Json:
        note = self.note
        times = {"created_at": micros_to_iso(note.created_at), "updated_at": micros_to_iso(note.updated_at)}
        rest = {"kind": TASK, "status": self.status, "namespace": note.namespace, "properties": self.properties}
        return self.brief() | rest | times
