"""Hears that the screen is being locked, or that the computer is about to sleep. Each system has its own listeners."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import wait
from contextlib import suppress
from typing import Any, Literal

Cause = Literal["screen", "sleep"]

# The system has a limit of its own for holding up sleep, which is usually shorter.
_PATIENCE_SECONDS = 30


def need_no_screen() -> None:
    """Before Qt starts. Windows always has one, and Qt finds no fonts there without it."""
    os.environ["QT_QPA_PLATFORM"] = "windows" if sys.platform == "win32" else "offscreen"


class ScreenWatch:
    """`on_leaving` runs on the loop, and sleep waits for it. A system that tells nothing is not listened to."""

    def __init__(self, on_leaving: Callable[[Cause], Coroutine[Any, Any, None]]) -> None:
        self._on_leaving = on_leaving
        self._loop = asyncio.get_running_loop()
        self._stopped = threading.Event()
        if sys.platform == "linux":
            from khive_desktop.gui.platform import freedesktop

            for listen in (freedesktop.listen_to_logind, freedesktop.listen_to_screensaver):
                threading.Thread(target=listen, args=(self._tell, self._stopped), name="screen", daemon=True).start()
        elif sys.platform == "win32":
            from khive_desktop.gui.platform.windows_session import listen

            threading.Thread(target=listen, args=(self._tell, self._stopped), name="screen", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _tell(self, cause: Cause) -> None:
        """On a listener's thread. It returns once the window has acted."""
        if not self._stopped.is_set():
            # The loop may have closed since.
            with suppress(RuntimeError):
                wait([asyncio.run_coroutine_threadsafe(self._on_leaving(cause), self._loop)], _PATIENCE_SECONDS)
