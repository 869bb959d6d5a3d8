"""The mark that Lock leaves on a store, which agents and windows heed until it is unlocked in a window.

Where it is depends on no environment variable, since an agent's client removes most of them. It is an empty file beside
the store, which outlasts a restore and a new passphrase, and an attribute of the store's file, which follows it to
another name. A store that is only read gets neither: its mark is in the account's home folder.

A store's backups and copies have its key, so each lock is also noted in the state folder, where they can find it.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from khive_desktop.model.errors import KhiveError
from khive_desktop.store.file import file_errors, read_salt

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


def _notes_folder() -> Path:
    return platformdirs.user_state_path("khive-desktop") / "locked"


def _notes_on(salt: bytes) -> Iterator[tuple[Path, Path]]:
    """Each with the store that it names. A note is named by the store's salt, which a new passphrase changes."""
    for note in _notes_folder().glob("?" * len(salt.hex())):
        with suppress(OSError, KhiveError):
            store = Path(os.fsdecode(note.read_bytes()))
            if note.name == salt.hex() or read_salt(store) == salt:
                yield note, store


def bars_keyring(path: Path) -> bool:
    """Whether this store is locked, or another with its key is, or was when it was last seen."""
    return is_locked(path) or any(is_locked(store) or not store.is_file() for _, store in _notes_on(read_salt(path)))


def lock(store: Path, *, read_only: bool = False) -> None:
    store = store.resolve()
    with suppress(OSError, KhiveError):
        _notes_folder().mkdir(parents=True, exist_ok=True)
        (_notes_folder() / read_salt(store).hex()).write_bytes(bytes(store))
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
        for note, noted in list(_notes_on(read_salt(store))):
            if not is_locked(noted):
                note.unlink()
