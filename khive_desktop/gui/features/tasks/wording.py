"""Tasks in a person's words, and what a person types of one. It knows no Qt."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from khive_desktop.gui.api.tasks import DEFAULT_PRIORITY, Blocker, NewTask, Standing, Task, parse_due
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import shortened

PRIORITIES = {"p0": "Urgent", "p1": "High", "p2": "Normal", "p3": "Low"}
BLOCKER_STATES = {
    "done": "done",
    "pending": "not done yet",
    "cancelled": "cancelled",
    "soft_deleted": "in the trash",
    "missing": "no longer exists",
    "invalid": "not an id",
    "different_namespace": "in another namespace",
    "wrong_kind": "not a task",
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_LAST_MARK = re.compile(r"\s+(?:(?P<priority>p[0-3])|@(?P<assignee>\S+)|due:(?P<due>\S+))$", re.IGNORECASE)


def today_in(zone: tzinfo | None) -> date:
    return datetime.now(zone).date()


def typed_due(text: str, today: date) -> str | None:
    """In ISO 8601. A weekday, or its first three letters, means the next one."""
    word = text.strip().lower()
    days = _NEAR_DAYS.get(word)
    for weekday, name in enumerate(_WEEKDAYS):
        if word in (name, name[:3]):
            days = (weekday - today.weekday() - 1) % 7 + 1
    if days is not None:
        return (today + timedelta(days)).isoformat()
    try:
        return text.strip() if word and parse_due(text, None) else None
    except InvalidInput:
        raise InvalidInput("type a day such as tomorrow, friday, 2030-01-31 or 2030-01-31 17:00", field="due") from None


def typed_task(line: str, today: date) -> NewTask:
    """Marks count only at the end, so that a title may hold anything."""
    title = line.strip()
    marks: dict[str, str] = {}
    while (found := _LAST_MARK.search(title)) and (name := found.lastgroup) and name not in marks:
        marks[name] = found[name]
        title = title[: found.start()]
    due = typed_due(marks.get("due", ""), today)
    return NewTask(title, priority=marks.get("priority"), assignee=marks.get("assignee"), due=due)


def due_to_edit(task: Task, zone: tzinfo | None) -> str:
    due = task.due_in(zone)
    return "" if due is None else due.date().isoformat() + _hour(due)


def _hour(due: datetime) -> str:
    return "" if due.time() == time.min else f" {due:%H:%M}"


def due_words(task: Task, zone: tzinfo | None) -> tuple[str, str]:
    """With the name of the theme's colour for them."""
    if (due := task.due_in(zone)) is None:
        return "", "muted"
    today = today_in(zone)
    days = (due.date() - today).days
    near = next((word for word, distance in _NEAR_DAYS.items() if distance == days), None)
    year = "" if due.year == today.year else f" {due.year}"
    day = (near or f"{due.day} {due:%b}{year}") + _hour(due)
    if task.is_overdue(datetime.now().astimezone(), zone):
        return f"Overdue: {day}", "danger"
    return f"Due {day}", "caution" if days == 0 else "muted"


def blocker_title(blocker: Blocker) -> str:
    return blocker.task.title if blocker.task else shortened(str(blocker.id))


def summary(standing: Standing) -> str:
    """The line below a task's title."""
    task, blockers = standing
    priority = "" if task.priority == DEFAULT_PRIORITY else PRIORITIES[task.priority]
    parts = [task.status.capitalize(), priority, task.assignee]
    if blockers:
        others = f" and {len(blockers) - 1} more" if len(blockers) > 1 else ""
        parts.append(f"Blocked by “{shortened(blocker_title(blockers[0]))}”{others}")
    return " · ".join(filter(None, parts))
