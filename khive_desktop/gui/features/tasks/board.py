"""The lists of the Tasks tab, read in one go. It knows no Qt."""

from datetime import tzinfo
from typing import NamedTuple

from khive_desktop.packs.gtd import reading
from khive_desktop.packs.gtd.dependencies import Standing, standings
from khive_desktop.packs.gtd.task import ACTIONABLE, DEFAULT_STATUS, FINAL, OPEN
from khive_desktop.store.reader import Reader

_MOST_FINISHED = 500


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


class Board(NamedTuple):
    counts: dict[str, int]
    listed: list[Standing]


def read_board(reader: Reader, shelf: str, zone: tzinfo | None) -> Board:
    """Of all namespaces."""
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
