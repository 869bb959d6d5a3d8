"""Notices writes to a store, whichever process makes them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from watchdog.events import FileModifiedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers.api import BaseObserver

from khive_desktop.model.errors import StorageError
from khive_desktop.system import file_events

log = logging.getLogger(__name__)


class LogWatch(FileSystemEventHandler):
    """Calls `on_written`, on another thread, when the write-ahead log changes."""

    def __init__(self, path: Path, on_written: Callable[[], None]) -> None:
        self._path, self._on_written = path, on_written
        self._lock = threading.Lock()
        self._is_stopped = False
        self._observer: BaseObserver | None = self._started()

    def _started(self) -> BaseObserver:
        observer = file_events.observer()
        try:
            observer.schedule(self, str(self._path.parent), event_filter=[FileModifiedEvent])
            observer.start()
        except OSError as error:
            raise StorageError(f"changes made by other programs will not show at once: {error}") from error
        return observer

    def on_modified(self, event: FileSystemEvent) -> None:
        if event.src_path == f"{self._path}-wal":
            self._on_written()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a long write of our own, whose every page would be an event. It ends with one call for them all."""
        self._end_observer()
        try:
            yield
        finally:
            with self._lock:
                if not self._is_stopped:
                    self._resume()

    def _resume(self) -> None:
        try:
            self._observer = self._started()
        except StorageError as error:
            log.warning("%s", error)
        self._on_written()

    def stop(self) -> None:
        self._is_stopped = True
        self._end_observer()

    def _end_observer(self) -> None:
        with self._lock:
            if observer := self._observer:
                self._observer = None
                observer.stop()
                observer.join()
