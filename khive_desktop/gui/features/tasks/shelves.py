"""The lists that tasks are sorted into."""

from typing import NamedTuple

from khive_desktop.gui.api.tasks import DEFAULT_STATUS


class Shelf(NamedTuple):
    """One list. A task that is added while it shows starts with `status`."""

    title: str
    icon: str
    status: str
    if_empty: str


SHELVES = {
    "open": Shelf(
        "All open", "format-list-checks", DEFAULT_STATUS, "No open tasks. Type one above the list to add it."
    ),
    "ready": Shelf("Ready to do", "flash-outline", "next", "Next and active tasks show here once nothing blocks them."),
    "due": Shelf("By due date", "calendar-outline", DEFAULT_STATUS, "Give a task a due date, and it shows here."),
    "inbox": Shelf("Inbox", "inbox-outline", "inbox", "New tasks wait here until you decide when to do them."),
    "next": Shelf("Next", "arrow-right", "next", "Move a task here when you mean to do it soon."),
    "active": Shelf("Active", "play-outline", "active", "Move a task here when you start on it."),
    "waiting": Shelf("Waiting", "timer-sand", "waiting", "Move a task here while it is in other hands."),
    "someday": Shelf("Someday", "weather-night", "someday", "Move a task here to keep it without planning it."),
    "done": Shelf("Done", "check", DEFAULT_STATUS, "Tick a task, and it shows here."),
    "cancelled": Shelf("Cancelled", "cancel", DEFAULT_STATUS, "Cancel a task that you will not do, and it shows here."),
}
