"""The window's asyncio loop, which other threads reach without calling Qt.

PySide looks up a widget's class with no lock, in a table that grows whenever a Qt class is defined. A look-up on one
thread while another imports a module of the window crashes the process. qasync's own threads and wake-up both look up.
"""

import socket
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context

import qasync
from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication

_THREADS = 10


class WindowLoop(qasync.QSelectorEventLoop):  # type: ignore[misc]
    """On Windows too, where qasync's usual loop has a thread that emits Qt's signals."""

    def __init__(self, app: QApplication) -> None:
        self._handed_over: deque[tuple[Callable[..., object], tuple[object, ...], Context | None]] = deque()
        self._wakeup_receiver, self._wakeup_sender = socket.socketpair()
        self._wakeup_sender.setblocking(False)
        super().__init__(app)
        self._listener = QSocketNotifier(self._wakeup_receiver.fileno(), QSocketNotifier.Type.Read)
        self._listener.activated.connect(self._take_over)
        self.set_default_executor(ThreadPoolExecutor(_THREADS, "window-helper"))

    def call_soon_threadsafe(
        self, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> None:
        self._handed_over.append((callback, args, context))
        # A full socket has woken the loop already, and a closed one has no listener.
        with suppress(OSError):
            self._wakeup_sender.send(b"\0")

    def _take_over(self) -> None:
        self._wakeup_receiver.recv(4096)
        while self._handed_over:
            callback, args, context = self._handed_over.popleft()
            self.call_soon(callback, *args, context=context)

    def close(self) -> None:
        super().close()
        self._listener.setEnabled(False)
        self._wakeup_receiver.close()
        self._wakeup_sender.close()
