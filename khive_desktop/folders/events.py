"""File events, as hints of where to look."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers.api import BaseObserver

from khive_desktop.packs.desktop.pages.folders import disk
from khive_desktop.system import file_events

# Not opening or reading, or our own reads would be heard of.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Listener(events.FileSystemEventHandler):
    """Calls `hint`, on another thread, with a Markdown file's path in the folder, or "" if more may have changed.

    Raises `OSError` if the system has no more watches to give. Starting and stopping take a while.
    """

    def __init__(self, root: str, ignore: Sequence[str], hint: Callable[[str], None]) -> None:
        self._root, self._hint = root, hint
        self._identity = _identity(root)
        self._has_grown = False
        self._ignored = disk.ignoring(ignore)
        self._observer = _observer(self._is_left_out)
        self._observer.schedule(self, root, recursive=True, event_filter=_CHANGES)
        self._observer.start()

    def _is_left_out(self, folder: str) -> bool:
        return Path(folder).is_symlink() or disk.is_left_out(
            Path(folder).relative_to(self._root).as_posix(), self._ignored
        )

    def is_deaf(self) -> bool:
        """Whether it may be missing events, as when another folder has taken the path.

        A new subfolder counts, since only a new listener says so if there was no watch left for it. So does one that
        has moved, which changes what is ignored inside it.
        """
        if self._has_grown:
            return True
        try:
            return _identity(self._root) != self._identity or not all(e.is_alive() for e in self._observer.emitters)
        except OSError:
            return True

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for changed in filter(None, (event.src_path, event.dest_path)):
            path = Path(os.path.relpath(os.fsdecode(changed), self._root))
            if not any(part.startswith(".") for part in path.parts):
                self._has_grown |= isinstance(event, events.DirCreatedEvent | events.DirMovedEvent)
                if event.is_directory or not str(path).isprintable():
                    self._hint("")
                elif disk.is_page(path.name):
                    self._hint(path.as_posix())

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()


def _observer(is_left_out: Callable[[str], bool]) -> BaseObserver:
    """Other systems take one watch for a whole tree."""
    if sys.platform == "linux":
        from khive_desktop.folders.inotify import SparingObserver

        return SparingObserver(is_left_out)
    return file_events.observer()


def _identity(root: str) -> tuple[int, int]:
    status = Path(root).stat()
    return status.st_dev, status.st_ino
