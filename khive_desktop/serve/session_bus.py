"""Finds the session's bus, on which the keyring answers. MCP clients start their servers without its address."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

_ADDRESS = "DBUS_SESSION_BUS_ADDRESS"
_RUNTIME_FOLDERS = Path("/run/user")


def _ancestors() -> Iterator[Path]:
    """Their folders in /proc, the parent's first."""
    process = os.getppid()
    with suppress(OSError):
        while process:
            folder = Path("/proc", str(process))
            yield folder
            # The parent's id is the second field after the program's name, which may hold anything.
            process = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])


def _inherited() -> str | None:
    """The address that the client itself was started with."""
    start = f"{_ADDRESS}=".encode()
    for process in _ancestors():
        with suppress(OSError):
            for variable in (process / "environ").read_bytes().split(b"\0"):
                if variable.startswith(start):
                    return os.fsdecode(variable.removeprefix(start))
    return None


def _standard() -> str | None:
    if sys.platform == "win32":
        return None
    socket = Path(os.environ.get("XDG_RUNTIME_DIR") or _RUNTIME_FOLDERS / str(os.getuid()), "bus")
    return f"unix:path={quote(bytes(socket))}" if os.path.lexists(socket) else None


def find_session_bus() -> None:
    """Call it before any thread starts: it sets the variable, which is all that the keyring's library reads."""
    if sys.platform == "linux" and not os.environ.get(_ADDRESS) and (address := _inherited() or _standard()):
        os.environ[_ADDRESS] = address
