"""Lets a program on an event loop end in good order when it is told to."""

import asyncio
import signal
import sys
from collections.abc import Callable


def on_interruption(stop: Callable[[], object]) -> None:
    """Calls `stop` on the running loop, at SIGINT or SIGTERM."""
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        # Its loops take no signals. Ctrl+Break is the one that another program can send.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda number, frame: loop.call_soon_threadsafe(stop))
    else:
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)
