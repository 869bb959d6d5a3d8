"""Lets a program on an event loop end in good order when it is told to."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress


def on_interruption(stop: Callable[[], object]) -> None:
    """Calls `stop` on the running loop, at SIGINT or SIGTERM."""
    # The loops of Windows take no signals, and Ctrl+C stays a KeyboardInterrupt there.
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
