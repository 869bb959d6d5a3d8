"""Settings of the Python interpreter that a window with threads beside it needs."""

import ctypes
import gc
import platform
import sys
from functools import cache

from PySide6.QtCore import QObject, QTimer

_LOOK_EVERY_MS = 250
_THRESHOLDS = (5000, 10, 20)
_M_ARENA_MAX = -8


def favour_the_window() -> None:
    """Each call into Qt gives up the interpreter's lock, and by default waits 5 ms for it beside a busy thread."""
    sys.setswitchinterval(0.0005)
    # What one thread frees, another can then use. With a heap for each, a million nodes held 400 MB more.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def collect_on_this_thread(app: QObject) -> None:
    """Python collects cycles on whichever thread allocates, and a widget destroyed on another one crashes Qt."""
    gc.disable()
    if not app.findChild(QTimer, "collector"):
        timer = QTimer(app, interval=_LOOK_EVERY_MS)
        timer.setObjectName("collector")
        timer.timeout.connect(_collect_if_due)
        timer.start()


@cache
def spare_the_libraries() -> None:
    """Once they are imported and before a graph is loaded: a full collection through their objects takes 100 ms."""
    gc.freeze()


def collect_everything() -> None:
    """What was spared too, since the store that was being opened at the time is among it."""
    gc.unfreeze()
    spare_the_libraries.cache_clear()
    gc.collect()


def _collect_if_due() -> None:
    is_due = [count > threshold for count, threshold in zip(gc.get_count(), _THRESHOLDS, strict=True)]
    if any(is_due):
        gc.collect(max(generation for generation, due in enumerate(is_due) if due))
