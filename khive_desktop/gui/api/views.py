"""Saved views. Their names and locks are steps of the history; what they show is kept outside it."""

import asyncio
from typing import Any

from khive_desktop.gui.api.core import Core
from khive_desktop.model.graph import ViewState
from khive_desktop.model.records import View
from khive_desktop.store import arrays, browsing, preferences, renames
from khive_desktop.store.erasing import filters
from khive_desktop.store.reader import Reader
from khive_desktop.store.renames import Rename as Rename
from khive_desktop.store.tables import VIEWS
from khive_desktop.store.transaction import Transaction

#: Stands for the seq of the one view that has no name.
OVERVIEW = arrays.OVERVIEW

_OPEN_VIEW = "open_view"


async def last_open(core: Core) -> int:
    def read(reader: Reader) -> int:
        seq: int = preferences.read_preference(reader, _OPEN_VIEW) or OVERVIEW
        return seq if reader.records(VIEWS, [seq]) else OVERVIEW

    return await core.read(read)


async def state_of(core: Core, seq: int) -> ViewState | None:
    return await core.read(lambda reader: arrays.read_view_state(reader, seq))


def keep_open_view(core: Core, seq: int, state: ViewState | None) -> asyncio.Future[None]:
    """Starts at once, and cannot be cancelled. A view that is locked by then, by any program, stays as it is."""

    def write(tx: Transaction) -> None:
        preferences.write_preference(tx, _OPEN_VIEW, seq)
        is_locked = any(view.locked for view in tx.records(VIEWS, [seq]))
        if state and not is_locked:
            arrays.write_view_state(tx, seq, state)

    return asyncio.shield(core.remember(write))


async def create(core: Core, name: str) -> View:
    made = await core.do("desktop.name_view", name=name)
    return next(view for view in core.standing.views if view.id == made["id"])


async def rename(core: Core, view: View, name: str) -> None:
    await core.do("desktop.name_view", id=view.id, name=name)


async def set_locked(core: Core, view: View, locked: bool) -> None:
    await core.do("desktop.lock_view", id=view.id, locked=locked)


async def delete(core: Core, view: View) -> None:
    await core.do("desktop.delete_view", id=view.id)


async def without_erased(core: Core, column_filters: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return await core.read(lambda reader: filters.without_erased(reader, column_filters))


def has_just_renamed(core: Core) -> bool:
    return any(renames.RENAMING in step.name for step in core.steps)


async def renames_since(core: Core, step_id: int) -> tuple[list[Rename], int]:
    """With the last step of all."""
    return await core.read(lambda reader: renames.since(reader, step_id))


async def survivors_of(core: Core, seqs: list[int]) -> dict[int, int]:
    """For those of the records that were merged away, the seq of what they are now part of."""
    return await core.read(lambda reader: browsing.survivors_of(reader, seqs))
