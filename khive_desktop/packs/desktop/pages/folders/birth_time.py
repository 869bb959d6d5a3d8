"""When a file was made. On Linux only `statx` tells, which Python does not call."""

import ctypes
import os
import struct
import sys
from pathlib import Path

_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_BTIME_OFFSET = 80


def birth_time(file: Path) -> int | None:
    """In nanoseconds, or `None` where the system does not say."""
    if sys.platform != "linux":
        return None
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    has_failed = ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(file), 0, _STATX_BTIME, answer)
    (filled,) = struct.unpack_from("I", answer)
    if has_failed or not filled & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds)
