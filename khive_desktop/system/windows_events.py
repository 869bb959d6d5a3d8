"""watchdog's observer for Windows, made sure to stop."""

import queue
import threading

from watchdog.observers import winapi
from watchdog.observers.api import BaseObserver
from watchdog.observers.read_directory_changes import WindowsApiEmitter

# Events are gathered for this long, and stopping may take as long.
_GATHERING_SECONDS = 0.2
_CANCEL_AGAIN_SECONDS = 0.05
# Our own reads must not be heard of.
_CHANGES = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS


class _Emitter(WindowsApiEmitter):
    def on_thread_start(self) -> None:
        try:
            super().on_thread_start()
        except queue.Empty:
            self.on_thread_stop()
            raise TimeoutError("the folder does not answer") from None

    def on_thread_stop(self) -> None:
        """watchdog cancels its read once. Just after an event none is under way, and the next would never end."""
        reader = self._reader
        stopping = threading.Thread(target=super().on_thread_stop, daemon=True)
        stopping.start()
        stopping.join(_CANCEL_AGAIN_SECONDS)
        while reader and stopping.is_alive():
            with reader._lock:
                if reader._handle is not None:
                    winapi._cancel_handle_io(reader._handle)
            stopping.join(_CANCEL_AGAIN_SECONDS)


def windows_observer() -> BaseObserver:
    return BaseObserver(_Emitter, timeout=_GATHERING_SECONDS, notify_filter=_CHANGES)
