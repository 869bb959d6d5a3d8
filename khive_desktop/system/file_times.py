"""When a file was made, and when it last changed. Both are in nanoseconds."""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_BTIME_OFFSET = 80


def change_time(status: os.stat_result) -> int:
    """On Windows `st_ctime` is the time of birth."""
    return max(status.st_ctime_ns, status.st_mtime_ns) if sys.platform == "win32" else status.st_ctime_ns


def birth_time(file: Path) -> int | None:
    """`None` where the system does not say. On Linux only `statx` does, which Python does not call."""
    if sys.platform == "win32":
        with suppress(OSError):
            return file.stat().st_ctime_ns
    if sys.platform != "linux":
        return None
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    has_failed = ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(file), 0, _STATX_BTIME, answer)
    (filled,) = struct.unpack_from("I", answer)
    if has_failed or not filled & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds)
