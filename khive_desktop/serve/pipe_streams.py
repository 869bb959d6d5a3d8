"""asyncio's streams on a pipe of Windows, with a thread for each direction.

asyncio's own pipes need a loop that the window cannot have, and let every user read.
"""

import asyncio
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pywintypes
import win32event
import win32file
import win32pipe
import winerror

from khive_desktop.system.windows_user import os_errors

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

BUFFER_BYTES = 2**16


class Operations:
    """Each blocks its thread until it is done. After `stop`, it raises `OSError`."""

    def __init__(self) -> None:
        self._stop = win32event.CreateEvent(None, True, False, None)

    def stop(self) -> None:
        win32event.SetEvent(self._stop)

    @property
    def is_stopped(self) -> bool:
        return win32event.WaitForSingleObject(self._stop, 0) == win32event.WAIT_OBJECT_0

    def accept(self, pipe: Any) -> None:
        self._run(pipe, lambda overlapped: win32pipe.ConnectNamedPipe(pipe, overlapped))

    def read(self, pipe: Any) -> bytes:
        buffer: Any = bytearray(BUFFER_BYTES)
        size = self._run(pipe, lambda overlapped: win32file.ReadFile(pipe, buffer, overlapped)[0])
        return bytes(buffer[:size])

    def write(self, pipe: Any, data: bytes) -> None:
        self._run(pipe, lambda overlapped: win32file.WriteFile(pipe, data, overlapped)[0])

    def _run(self, pipe: Any, start: Callable[[Any], object]) -> int:
        overlapped: Any = pywintypes.OVERLAPPED()
        overlapped.hEvent = done = win32event.CreateEvent(None, True, False, None)
        with os_errors():
            if start(overlapped) == winerror.ERROR_PIPE_CONNECTED:
                return 0
            if win32event.WaitForMultipleObjects([done, self._stop], False, win32event.INFINITE):
                win32file.CancelIo(pipe)
            return int(win32file.GetOverlappedResult(pipe, overlapped, True))


class _Transport(asyncio.Transport):
    """A write holds up `drain` until all of it has left."""

    def __init__(self, pipe: Any, protocol: asyncio.Protocol) -> None:
        super().__init__()
        self._pipe, self._protocol, self._loop = pipe, protocol, asyncio.get_running_loop()
        self._operations = Operations()
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._unsent = 0
        self._is_closing = self._is_paused = False
        self._may_read = threading.Event()
        self._reader = threading.Thread(target=self._read_all, name="pipe-reader", daemon=True)
        protocol.connection_made(self)
        self._reader.start()
        threading.Thread(target=self._write_all, name="pipe-writer", daemon=True).start()

    def _on_loop(self, callback: Callable[..., object], *args: object) -> None:
        # It may have closed since.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(callback, *args)

    def _read_all(self) -> None:
        with suppress(OSError):
            while True:
                data = self._operations.read(self._pipe)
                self._may_read.clear()
                if self._operations.is_stopped:
                    break
                self._on_loop(self._received, data)
                self._may_read.wait()
        self._on_loop(self.abort)

    def _received(self, data: bytes) -> None:
        if not self._is_closing:
            self._protocol.data_received(data)
        if not self._is_paused:
            self._may_read.set()

    def _write_all(self) -> None:
        with suppress(OSError):
            while (data := self._outgoing.get()) is not None:
                self._operations.write(self._pipe, data)
                self._on_loop(self._sent)
        self._operations.stop()
        self._may_read.set()
        self._reader.join()
        self._pipe.close()
        self._on_loop(self._lost)

    def _sent(self) -> None:
        self._unsent -= 1
        if not self._unsent:
            self._protocol.resume_writing()

    def _lost(self) -> None:
        self._is_closing = True
        self._protocol.connection_lost(None)

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if data and not self._is_closing:
            if not self._unsent:
                self._protocol.pause_writing()
            self._unsent += 1
            self._outgoing.put(bytes(data))

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        pass

    def pause_reading(self) -> None:
        self._is_paused = True

    def resume_reading(self) -> None:
        self._is_paused = False
        self._may_read.set()

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        self._is_closing = True
        self._outgoing.put(None)

    def abort(self) -> None:
        self._operations.stop()
        self.close()


def streams_on(pipe: Any) -> Streams:
    """They close the pipe."""
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    return reader, asyncio.StreamWriter(_Transport(pipe, protocol), protocol, reader, asyncio.get_running_loop())
