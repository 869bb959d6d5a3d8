"""Where a store's socket is, and the lock that lets only one program serve it.

An MCP client starts its servers with most of the environment removed, so the two ends may not agree on the runtime
folder. The lock beside the store therefore names the folder that the server chose. A read-only store gets no file
beside it: its lock is beside its socket, for which a client looks in each folder.
"""

import asyncio
import fcntl
import hashlib
import os
import socket
import stat
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from khive_desktop.model.errors import Conflict, StorageError

assert sys.platform != "win32"

_APP = "khive-desktop"
# The shortest limit of any system, less the final NUL.
_MAX_ADDRESS_BYTES = 103


def _lock_of(store: Path) -> Path:
    return store.with_name(f"{store.name}-serving")


def _socket_in(folder: Path, store: Path, read_only: bool = False) -> Path:
    """Named after the store's path, so that a copy of a store with its lock does not lead to the original."""
    return folder / f"{hashlib.sha256(bytes(store)).hexdigest()[:16]}{'-ro' * read_only}.sock"


def _is_private(folder: Path) -> bool:
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077


def find(store: Path) -> Path | None:
    """`store` is a resolved path. The socket may be one that a killed server left."""
    with suppress(OSError, ValueError):
        folder = Path(os.fsdecode(_lock_of(store).read_bytes()))
        if folder.is_absolute() and _is_private(folder):
            return _socket_in(folder, store)
    for folder in _folders():
        with suppress(OSError):
            if _is_private(folder) and (address := _socket_in(folder, store, read_only=True)).exists():
                return address
    return None


def _folders() -> list[Path]:
    folders = [Path(temporary) / f"{_APP}-{os.getuid()}" for temporary in (tempfile.gettempdir(), "/tmp")]
    # platformdirs warns when the system names no runtime folder, and gives a good one all the same.
    with suppress(OSError), warnings.catch_warnings(action="ignore"):
        folders.insert(0, platformdirs.user_runtime_path(_APP))
    return folders


def _choose_socket(store: Path, read_only: bool) -> Path:
    for folder in _folders():
        if len(bytes(address := _socket_in(folder, store, read_only))) <= _MAX_ADDRESS_BYTES:
            with suppress(OSError):
                for each in (folder.parent, folder):
                    each.mkdir(mode=0o700, exist_ok=True)
                if _is_private(folder):
                    return address
    raise StorageError("there is no private folder for the agents' socket; set XDG_RUNTIME_DIR to one")


@contextmanager
def _locked(store: Path, path: Path) -> Iterator[int]:
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(f"another program already serves {store.name}", reason="already_served") from None
            # The last holder may have removed the file since it was opened here.
            if os.fstat(descriptor).st_nlink:
                with _removed_afterwards(path):
                    yield descriptor
                return
        finally:
            os.close(descriptor)


@contextmanager
def _removed_afterwards(path: Path) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def _claim(store: Path, held: ExitStack, read_only: bool, secondaries: Sequence[Path]) -> socket.socket:
    try:
        with ExitStack() as made:
            address = _choose_socket(store, read_only)
            lock = made.enter_context(_locked(store, address.with_suffix(".lock") if read_only else _lock_of(store)))
            for secondary in secondaries:
                made.enter_context(_locked(secondary, _lock_of(secondary)))
            pid_file = address.with_suffix(".pid")
            for path in (address, pid_file):
                path.unlink(missing_ok=True)
                made.enter_context(_removed_afterwards(path))
            listener = made.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(str(address))
            address.chmod(0o600)
            listener.listen()
            pid_file.touch(mode=0o600)
            pid_file.write_text(f"{os.getpid()}\n")
            os.ftruncate(lock, 0)
            os.write(lock, bytes(address.parent))
            held.push(made.pop_all())
    except OSError as error:
        raise StorageError(f"the agents' socket for {store.name} cannot be made: {error.strerror or error}") from error
    return listener


async def listen(
    store: Path,
    accept: Callable[[asyncio.StreamReader, asyncio.StreamWriter], None],
    held: ExitStack,
    *,
    read_only: bool = False,
    secondaries: Sequence[Path] = (),
) -> tuple[Path, Callable[[], None]]:
    """Takes the stores' locks, until `held` closes. Returns the address, and what stops the accepting."""
    listener = _claim(store, held, read_only, secondaries)
    server = await asyncio.start_unix_server(accept, sock=listener)
    return Path(listener.getsockname()), server.close


async def connect(address: Path) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    return await asyncio.open_unix_connection(address)
