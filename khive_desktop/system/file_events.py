"""The system's way to hear of changes to files."""

import sys

from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver


def observer() -> BaseObserver:
    if sys.platform == "win32":
        from khive_desktop.system.windows_events import windows_observer

        return windows_observer()
    return Observer()
