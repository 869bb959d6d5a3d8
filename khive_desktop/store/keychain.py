"""Remembers a store's key in the system keyring, under its salt, so a moved or renamed file is still known.

Every call here may block for up to `PATIENCE_SECONDS`: keep them off the GUI thread.

Lock leaves the entry, and a `lock_mark`: locking when idle must not stop the owner's scripts, nor cost them a store
whose passphrase is lost.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from khive_desktop.model.errors import StorageError
from khive_desktop.store.keys import StoreKey

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

PATIENCE_SECONDS = 30.0
_SERVICE = "khive-desktop"


class _NoKeyring(StorageError):
    pass


def _secure_backend() -> "KeyringBackend":
    # Imported late: finding the backends takes a good part of a second.
    import keyring
    from keyring.core import recommended

    chosen = keyring.get_keyring()
    candidates: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    for backend in candidates:
        if recommended(backend):
            # Windows would otherwise take the key along to each computer of a company's domain.
            backend.persist = "local machine"  # type: ignore[attr-defined]
            return backend
    raise _NoKeyring("this system has no secure keyring")


def _ask(question: Callable[["KeyringBackend"], T]) -> T:
    """A locked keyring waits on its prompt for ever, so it is asked on a thread that can be abandoned."""
    answer: Future[T] = Future()

    def run() -> None:
        from keyring.errors import KeyringLocked

        try:
            answer.set_result(question(_secure_backend()))
        except StorageError as error:
            answer.set_exception(error)
        except KeyringLocked:
            answer.set_exception(StorageError("the system keyring is locked"))
        except Exception as error:  # Each backend raises its own bus or system errors.
            answer.set_exception(StorageError(f"the system keyring refused ({error})"))

    threading.Thread(target=run, name="keyring", daemon=True).start()
    try:
        return answer.result(PATIENCE_SECONDS)
    except TimeoutError:
        raise StorageError("the system keyring did not answer") from None


def why_unavailable() -> str | None:
    try:
        _ask(lambda backend: backend)
    except StorageError as error:
        return error.reason
    return None


def remember(key: StoreKey) -> None:
    _ask(lambda backend: backend.set_password(_SERVICE, key.salt.hex(), key.recovery_key))


def _held(salt: bytes) -> StoreKey | None:
    return StoreKey.from_recovery_key(_ask(lambda backend: backend.get_password(_SERVICE, salt.hex())) or "", salt)


def holds(salt: bytes) -> bool:
    """Whether there is an entry, in use or not. Unlike `recall`, it refuses if the keyring does."""
    return _held(salt) is not None


def recall(salt: bytes) -> StoreKey | None:
    with suppress(StorageError):
        return _held(salt)
    return None


def forget(salt: bytes) -> None:
    with suppress(_NoKeyring):
        if _held(salt):
            _ask(lambda backend: backend.delete_password(_SERVICE, salt.hex()))


def replace(old_salt: bytes, key: StoreKey) -> bool:
    """Puts `key` in the place of the old one, if that was remembered. Returns whether `key` now is."""
    with suppress(_NoKeyring):
        if _held(old_salt):
            remember(key)
            forget(old_salt)
        return _held(key.salt) is not None
    return False
