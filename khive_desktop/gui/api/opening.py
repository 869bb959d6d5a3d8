"""The slow steps of opening a store, for a thread. The runtime is imported here, once the window is showing."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from khive_desktop.host.boot import boot, remembered_key, remembered_unless_locked
from khive_desktop.host.config import load_config
from khive_desktop.host.passphrase import secondaries_of
from khive_desktop.host.programs import boot_for_window
from khive_desktop.model.errors import KhiveError, StorageError
from khive_desktop.model.steps import Origin
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import keychain, lock_mark, rekeying
from khive_desktop.store.backups.lost_log import do_without_log
from khive_desktop.store.file import create, find_key, read_salt
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.rekeying import Outcome
from khive_desktop.store.sync_folders import sync_warning
from khive_desktop.store.transaction import Progress

__all__ = ["Outcome", "Progress", "Registry", "StoreKey", "create", "find_key", "is_writable", "sync_warning"]


class InKeyring(NamedTuple):
    """What the system's keyring has for a store."""

    is_held: bool
    #: None if the store was locked since.
    key: StoreKey | None = None
    #: Why the keyring is of no use.
    obstacle: str | None = None


def sample() -> Registry:
    """A store in memory. The sample is not the owner's step, so undo does not take it away."""
    registry = boot(None, None)
    asyncio.run(
        registry.dispatch_with_identity("desktop.add_sample", {}, Identity(origin=Origin.AGENT, actor_id="sample"))
    )
    return registry


def why_no_keyring() -> str | None:
    return keychain.why_unavailable()


def is_remembered(key: StoreKey) -> bool:
    return keychain.holds(key.salt)


def look_in_keyring(store: Path) -> InKeyring:
    salt = read_salt(store)
    try:
        is_held = keychain.holds(salt)
    except StorageError as error:
        return InKeyring(is_held=False, obstacle=error.reason)
    may_be_used = is_held and not lock_mark.bars_keyring(store)
    return InKeyring(is_held, key=remembered_key(store) if may_be_used else None)


def shut_out_others(store: Path, *, read_only: bool) -> str:
    """Those that have no key of their own. Returns what went wrong, if anything."""
    try:
        lock_mark.lock(store, read_only=read_only)
    except StorageError as error:
        return f"Agents may still get in through the keyring or a daemon: {error.reason}."
    return ""


def open_unlocked(
    store: Path, key: StoreKey, config_file: Path | None, *, read_only: bool, passphrase: str | None
) -> Registry:
    """However the window came by the key, a store that it shows is locked no longer."""
    registry = boot_for_window(store, key, config_file, read_only=read_only, passphrase=passphrase)
    with suppress(StorageError):
        lock_mark.unlock(store)
    return registry


def go_on_without_log(store: Path, secret: str) -> StoreKey:
    """Nothing was typed if it was the keyring that opened the store this far."""
    remembered = None if secret else remembered_unless_locked(store)
    key = remembered or find_key(store, secret)
    do_without_log(store, key)
    return key


def change_passphrase(
    store: Path, key: StoreKey, config_file: Path | None, current: str | None, new: str, progress: Progress
) -> Outcome:
    secondaries = secondaries_of(load_config(store, config_file), store, key, current)
    return rekeying.change_passphrase(store, key, new, secondaries, progress)


def finish_change(store: Path, key: StoreKey, config_file: Path | None, passphrase: str | None) -> Outcome | None:
    """Of a passphrase. What stops this can wait for the next unlock, or stops the opening too, which says why."""
    with suppress(KhiveError):
        config = load_config(store, config_file)
        if not config.main.read_only and rekeying.is_unfinished(store, key):
            return rekeying.finish(store, key, secondaries_of(config, store, key, passphrase))
    return None


def settle_keyring(key: StoreKey, *, remember: bool) -> str:
    """Remembers or forgets the key. Returns what went wrong, if anything did, since the store opens all the same."""
    try:
        if remember:
            keychain.remember(key)
        else:
            keychain.forget(key.salt)
    except StorageError as error:
        return f"The key was not {'remembered' if remember else 'forgotten'}: {error.reason}."
    return ""
