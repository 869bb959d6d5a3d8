"""Giving a file another's name, in one move."""

import ctypes
import errno
import os
import sys
import time
from pathlib import Path

_AT_FDCWD = -100
_NO_REPLACE, _EXCHANGE = 1, 2

#: Virus scanners, the search index and OneDrive open every file that has changed, for a moment.
PATIENCE_SECONDS = 5.0
_RETRY_SECONDS = 0.05


if sys.platform == "win32":
    _REPLACE_EXISTING, _WRITE_THROUGH = 1, 8

    def replace(draft: Path, target: Path) -> None:
        """Windows replaces no folder, and no file that is open. Writing through stands in for syncing the folder."""
        if draft.is_dir() and target.is_dir():
            target.rmdir()
        move = ctypes.WinDLL("kernel32", use_last_error=True).MoveFileExW
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not move(str(draft), str(target), _REPLACE_EXISTING | _WRITE_THROUGH):
            error = ctypes.WinError(ctypes.get_last_error())
            if not isinstance(error, PermissionError) or (target.exists() and not os.access(target, os.W_OK)):
                raise error
            if time.monotonic() > deadline:
                raise PermissionError(errno.EACCES, "it is open in another program; close it there, and try again")
            time.sleep(_RETRY_SECONDS)

else:

    def replace(draft: Path, target: Path) -> None:
        """`target` is a file, an empty folder or nothing."""
        draft.replace(target)


def exchange(one: Path, other: Path) -> bool:
    """False, with nothing done, where the system or the file system cannot."""
    return _renameat2(one, other, _EXCHANGE)


def rename_if_free(old: Path, new: Path) -> None:
    """Raises `FileExistsError`, as any rename does on Windows."""
    if os.path.lexists(new):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    if not _renameat2(old, new, _NO_REPLACE):
        old.rename(new)


def _renameat2(old: Path, new: Path, how: int) -> bool:
    """Python does not call it."""
    if sys.platform != "linux":
        return False
    if not ctypes.CDLL(None, use_errno=True).renameat2(_AT_FDCWD, bytes(old), _AT_FDCWD, bytes(new), how):
        return True
    if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(code, os.strerror(code))
