"""Notices writes to a store, whichever process makes them."""

from collections.abc import Callable
from pathlib import Path

from watchdog.events import FileModifiedEvent, FileSystemEvent, FileSystemEventHandler

from khive_desktop.model.errors import StorageError
from khive_desktop.system import file_events


def watch_log(path: Path, on_written: Callable[[], None]) -> Callable[[], None]:
    """Calls `on_written`, on another thread, when the write-ahead log changes. Returns the way to stop."""

    class Handler(FileSystemEventHandler):
        def on_modified(self, event: FileSystemEvent) -> None:
            if event.src_path == f"{path}-wal":
                on_written()

    observer = file_events.observer()
    try:
        observer.schedule(Handler(), str(path.parent), event_filter=[FileModifiedEvent])
        observer.start()
    except OSError as error:
        raise StorageError(f"changes made by other programs will not show at once: {error}") from error

    def stop() -> None:
        observer.stop()
        observer.join()

    return stop
