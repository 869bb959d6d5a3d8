"""The mark that Lock leaves on a store, which agents and windows heed until it is unlocked in a window.

Where it is depends on no environment variable, since an agent's client removes most of them. It is an empty file beside
the store, which outlasts a restore and a new passphrase, and an attribute of the store's file, which follows it to
another name. A store that is only read gets neither: its mark is in the account's home folder.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from khive_desktop.store.file import file_errors

_ATTRIBUTE = "user.khive.locked"


def _account_folder() -> Path:
    if sys.platform == "win32":
        return platformdirs.user_state_path("khive-desktop")
    import pwd

    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir, ".local/state/khive-desktop")
    except KeyError:
        # An account without a name, as in some containers.
        return Path(f"/var/tmp/khive-desktop-{os.getuid()}")


def _beside(store: Path) -> Path:
    return Path(f"{store}-locked")


def _in_account(store: Path) -> Path:
    return _account_folder() / "locked" / hashlib.sha256(bytes(store)).hexdigest()


def _has_attribute(store: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return _ATTRIBUTE in os.listxattr(store)
    return False


def is_locked(store: Path) -> bool:
    store = store.resolve()
    return os.path.lexists(_beside(store)) or _has_attribute(store) or os.path.lexists(_in_account(store))


def lock(store: Path, *, read_only: bool = False) -> None:
    store = store.resolve()
    if not read_only:
        if sys.platform == "linux":
            with suppress(OSError):
                os.setxattr(store, _ATTRIBUTE, b"")
        with suppress(OSError):
            _beside(store).touch(mode=0o600)
            return
    mark = _in_account(store)
    with file_errors("write", mark):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def unlock(store: Path) -> None:
    store = store.resolve()
    with file_errors("unlock", store):
        for mark in filter(os.path.lexists, (_beside(store), _in_account(store))):
            mark.unlink()
        if sys.platform == "linux" and _has_attribute(store):
            os.removexattr(store, _ATTRIBUTE)
