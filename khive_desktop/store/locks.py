"""File locks that belong to a descriptor, for SQLite and for us.

On Unix, SQLite's usual locks belong to the process, which loses all that it has on a file when it closes any
descriptor of that file. A file dialog does so with each file that it lists. The locks that `_locks.c` puts in their
place have no such flaw, and still exclude, and are excluded by, other programs' usual ones. On Windows every lock
belongs to a handle already.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

#: SQLite's file system that takes none.
NO_LOCKS = "win32-none" if sys.platform == "win32" else "unix-none"


def _compile_in_a_checkout() -> None:
    """An installation has the compiled module. A fresh clone lacks it, and one that was updated has an old one."""
    source = Path(__file__).with_name("_locks.c")
    module = source.with_suffix(sysconfig.get_config_var("EXT_SUFFIX"))
    if not (source.parents[2] / "pyproject.toml").exists() or not source.exists():
        return
    if module.exists() and module.stat().st_mtime >= source.stat().st_mtime:
        return
    draft = source.with_suffix(f".{os.getpid()}.so")
    compiler = shlex.split(os.environ.get("CC", "cc"))
    headers = sysconfig.get_path("include")
    subprocess.run([*compiler, "-shared", "-fPIC", "-O2", "-I", headers, source, "-o", draft], check=True)
    draft.replace(module)


if sys.platform == "win32":
    import msvcrt

    def secure(sqlite_library: str) -> None:
        pass

    def set_lock(descriptor: int, offset: int, is_wanted: bool) -> None:
        os.lseek(descriptor, offset, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if is_wanted else msvcrt.LK_UNLCK, 1)

    def is_locked(descriptor: int, offset: int) -> bool:
        if is_free := try_lock(descriptor, offset):
            unlock(descriptor, offset)
        return not is_free

else:
    _compile_in_a_checkout()
    from khive_desktop.store import _locks

    set_lock = _locks.set_lock
    is_locked = _locks.is_locked

    def secure(sqlite_library: str) -> None:
        """For every file that this library opens from now on."""
        _locks.install(os.fsencode(sqlite_library))


def try_lock(descriptor: int, offset: int) -> bool:
    """Takes one byte exclusively, unless someone holds it."""
    try:
        set_lock(descriptor, offset, True)
    except (BlockingIOError, PermissionError):
        return False
    return True


def unlock(descriptor: int, offset: int) -> None:
    set_lock(descriptor, offset, False)
