"""What the window keeps, encrypted and outside the store, from one unlock to the next."""

import asyncio

from khive_desktop.gui.api.stores import Unlocked
from khive_desktop.store import kept


async def read(store: Unlocked) -> dict[str, bytes]:
    """By name, oldest first."""
    return await asyncio.to_thread(kept.read, store.path, store.key)


async def write(store: Unlocked, changes: dict[str, bytes | None]) -> None:
    """`None` removes what has that name."""
    await asyncio.to_thread(kept.write, store.path, store.key, changes)
