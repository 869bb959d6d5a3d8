"""The programs that have a store open: asking the idle ones to let go, and naming the rest."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_KNOWN = {"mcp": "an agent's 'mcp'", "daemon": "'khive-desktop daemon'", "watch": "'khive-desktop watch'"}


def _lock_of(store: Path) -> Path:
    return Path(f"{store.resolve()}-lock")


def knock(store: Path) -> None:
    """Whoever can reopen the store by itself watches `last_knock`, and closes it."""
    with suppress(OSError):
        os.utime(_lock_of(store))


def last_knock(store: Path) -> int:
    with suppress(OSError):
        return _lock_of(store).stat().st_mtime_ns
    return 0


def other_holders(store: Path) -> list[str]:
    """Such as "'khive-desktop daemon' (process 12)". Only Linux tells."""
    return [f"{name} (process {process})" for process, name in _holding(_lock_of(store)) if process != os.getpid()]


def _holding(lock: Path) -> Iterator[tuple[int, str]]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(_leads_to(descriptor, lock) for descriptor in (process / "fd").iterdir()):
                words = os.fsdecode((process / "cmdline").read_bytes()).split("\0")
                known = next((_KNOWN[word] for word in words if word in _KNOWN), None)
                yield int(process.name), known or "another window or program"


def _leads_to(descriptor: Path, target: Path) -> bool:
    with suppress(OSError):
        return descriptor.readlink() == target
    return False
