"""A store's pipe on Windows, and a second one, never connected, that lets only one program serve the store.

Pipes go with their process, so a kill leaves nothing behind. Any user can take a free name, so both ends ask whose pipe
they have opened before they use it.
"""

import asyncio
import errno
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import pywintypes
import win32file
import win32pipe
import win32security
import winerror

from khive_desktop.model.errors import Conflict, StorageError
from khive_desktop.serve.pipe_streams import BUFFER_BYTES, Operations, Streams, streams_on
from khive_desktop.system.windows_user import descriptor, os_errors, user_id

assert sys.platform == "win32"

_REJECT_REMOTE_CLIENTS = 0x8
# The server may ask who the client is, and may not act as it.
_IDENTIFICATION_ONLY = 0x00110000
_BUSY_MS = 5000


def _name_of(store: Path, ending: str = "") -> Path:
    digest = hashlib.sha256(os.fsencode(f"{user_id()} {os.path.normcase(store)}")).hexdigest()
    return Path(rf"\\.\pipe\khive-desktop-{digest[:16]}{ending}")


def _instance_of(name: Path, most: int = win32pipe.PIPE_UNLIMITED_INSTANCES) -> Any:
    """Each serves one client."""
    ours_alone = pywintypes.SECURITY_ATTRIBUTES()
    ours_alone.SECURITY_DESCRIPTOR = descriptor(f"O:{user_id()}D:P(A;;GA;;;{user_id()})")
    ours_alone.bInheritHandle = False
    access = win32pipe.PIPE_ACCESS_DUPLEX | win32file.FILE_FLAG_OVERLAPPED
    with os_errors():
        return win32pipe.CreateNamedPipe(
            str(name), access, _REJECT_REMOTE_CLIENTS, most, BUFFER_BYTES, BUFFER_BYTES, 0, ours_alone
        )


def _checked(pipe: Any) -> Any:
    with os_errors():
        about = win32security.GetSecurityInfo(
            pipe, win32security.SE_KERNEL_OBJECT, win32security.OWNER_SECURITY_INFORMATION
        )
    if win32security.ConvertSidToStringSid(about.GetSecurityDescriptorOwner()) != user_id():
        pipe.close()
        raise PermissionError(errno.EACCES, "another user has taken its name")
    return pipe


def _lock(store: Path, ending: str = "") -> Any:
    try:
        return _checked(_instance_of(_name_of(store, f"{ending}-serving"), most=1))
    except OSError as error:
        if error.winerror == winerror.ERROR_PIPE_BUSY:
            raise Conflict(f"another program already serves {store.name}", reason="already_served") from None
        raise


def find(store: Path) -> Path | None:
    """`store` is a resolved path."""
    for name in (_name_of(store), _name_of(store, "-ro")):
        with suppress(FileNotFoundError):
            with suppress(TimeoutError):
                _wait_until_free(name, 1)
            return name
    return None


def _wait_until_free(name: Path, milliseconds: int) -> None:
    try:
        win32pipe.WaitNamedPipe(str(name), milliseconds)
    except pywintypes.error as error:
        raise (TimeoutError if error.winerror == winerror.ERROR_SEM_TIMEOUT else FileNotFoundError) from error


def _accept_all(name: Path, waiting: Any, operations: Operations, hand_over: Callable[[Any], object]) -> None:
    """Until `operations` is stopped. The next instance is made first, so that the name is never free."""
    while not operations.is_stopped:
        try:
            operations.accept(waiting)
            arrived, waiting = waiting, _instance_of(name)
        except OSError:
            # A client that has left again, or more of them than a pipe can have.
            with suppress(pywintypes.error):
                win32pipe.DisconnectNamedPipe(waiting)
        else:
            hand_over(arrived)
    waiting.close()


async def listen(
    store: Path,
    accept: Callable[[asyncio.StreamReader, asyncio.StreamWriter], None],
    held: ExitStack,
    *,
    read_only: bool = False,
    secondaries: Sequence[Path] = (),
) -> tuple[Path, Callable[[], None]]:
    """Takes the stores' locks, until `held` closes. Returns the address, and what stops the accepting."""
    ending = "-ro" * read_only
    name, loop, operations = _name_of(store, ending), asyncio.get_running_loop(), Operations()
    try:
        with ExitStack() as made:
            made.enter_context(closing(_lock(store, ending)))
            for secondary in secondaries:
                made.enter_context(closing(_lock(secondary)))
            first = _checked(_instance_of(name))
            held.push(made.pop_all())
    except OSError as error:
        raise StorageError(f"the agents' pipe for {store.name} cannot be made: {error.strerror}") from error

    def hand_over(pipe: Any) -> None:
        loop.call_soon_threadsafe(lambda: accept(*streams_on(pipe)))

    accepting = threading.Thread(target=_accept_all, args=(name, first, operations, hand_over), daemon=True)
    accepting.start()

    def stop() -> None:
        operations.stop()
        accepting.join()

    return name, stop


def _open(name: Path) -> Any:
    access = win32file.GENERIC_READ | win32file.GENERIC_WRITE
    flags = win32file.FILE_FLAG_OVERLAPPED | _IDENTIFICATION_ONLY
    while True:
        _wait_until_free(name, _BUSY_MS)
        try:
            with os_errors():
                return _checked(win32file.CreateFile(str(name), access, 0, None, win32file.OPEN_EXISTING, flags, None))
        except OSError as error:
            # Another client was quicker.
            if error.winerror != winerror.ERROR_PIPE_BUSY:
                raise


async def connect(address: Path) -> Streams:
    return streams_on(await asyncio.to_thread(_open, address))
