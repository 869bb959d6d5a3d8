"""The slow steps of opening a store, for a thread. The runtime is imported here, once the window is showing."""

import asyncio

from khive_desktop.host.boot import boot, remembered_key
from khive_desktop.host.programs import boot_for_window
from khive_desktop.model.errors import StorageError
from khive_desktop.model.steps import Origin
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import keychain, watch
from khive_desktop.store.file import create, find_key, read_salt
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import is_writable

__all__ = [
    "boot_for_window",
    "create",
    "find_key",
    "is_writable",
    "keychain",
    "read_salt",
    "remembered_key",
    "sample",
    "settle_keyring",
    "watch",
]


def sample() -> Registry:
    """A store in memory. The sample is not the owner's step, so undo does not take it away."""
    registry = boot(None, None)
    asyncio.run(
        registry.dispatch_with_identity("desktop.add_sample", {}, Identity(origin=Origin.AGENT, actor_id="sample"))
    )
    return registry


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
