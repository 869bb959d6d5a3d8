"""Keeps one open store's desk, encrypted, until the next time that it is opened."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError
from PySide6.QtWidgets import QDialog

from khive_desktop.gui.features.store.locking.desk import Desk, Typed
from khive_desktop.gui.features.store.locking.gathering import gather, open_dialogs, settle
from khive_desktop.gui.features.store.locking.putting_back import lay_out
from khive_desktop.gui.features.store.locking.unsaved import UnsavedDialog
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.errors import KhiveError
from khive_desktop.store import kept

_KEPT = "Some typing could not be saved in the store. It is kept, encrypted, and you get it back when you unlock."
_STRANDED = "Some typing could not be saved anywhere, so it is only in memory. Unlock to get it back before you quit"


class Keeper:
    """`unsaved` is typing from earlier that the user has yet to take or discard.

    `stranded` outlives it: by store, the desks that no disk would take.
    """

    def __init__(self, bench: Workbench, stranded: dict[Path, Desk]) -> None:
        self.unsaved: list[Typed] = []
        self._bench, self._stranded = bench, stranded
        self._path, self._key = bench.session.store.path, bench.session.store.key
        self._name = uuid4().hex
        self._taken: list[str] = []
        self._laying_out: list[Typed] = []
        self._writing = asyncio.Lock()
        bench.session.changed.subscribe(self._follow_erasing)

    def _follow_erasing(self) -> None:
        if self.unsaved and any(step.kind == "erasure" for step in self._bench.session.steps):
            self._bench.session.background.spawn(self._forget_erased())

    async def _forget_erased(self) -> None:
        """The erasure has cleaned the copy on the disk."""
        if self._path and self._key:
            async with self._writing:
                held = await asyncio.to_thread(kept.read, self._path, self._key)
            if self._name in held:
                self.unsaved[:] = Desk.model_validate_json(held[self._name]).typed

    async def give_back(self) -> None:
        """What was kept stays on the disk until it is back in the window, and is then kept anew with the rest."""
        if not (self._path and self._key):
            return
        desks = []
        try:
            held = await asyncio.to_thread(kept.read, self._path, self._key)
        except KhiveError as error:
            held = {}
            self._bench.session.refuse(KhiveError(f"typing that was kept cannot be read: {error.reason}"))
        for name, content in held.items():
            # A later version's is left for that version.
            with suppress(ValidationError):
                desks.append(Desk.model_validate_json(content))
                self._taken.append(name)
        if stranded := self._stranded.pop(self._path, None):
            desks.append(stranded)
        if desks:
            self.unsaved = [typed for desk in desks[:-1] for typed in desk.typed]
            self._laying_out = desks[-1].typed
            self.unsaved += await lay_out(self._bench, desks[-1])
            self._laying_out = []
            await self.keep_unsaved()
        if self.unsaved:
            self.offer()

    def offer(self) -> None:
        parent = next(iter(open_dialogs(self._bench)), self._bench)
        UnsavedDialog(parent, self._bench, self.unsaved, self.keep_unsaved).open()

    async def keep_unsaved(self) -> None:
        with suppress(KhiveError):
            await self._write(Desk(), with_place=False)

    async def keep_typing(self) -> None:
        """Against a crash that may be about to happen."""
        with suppress(KhiveError):
            await self._write(gather(self._bench, open_dialogs(self._bench)), with_place=False)

    async def clear_desk(self, dialogs: Sequence[QDialog], *, with_place: bool) -> str:
        """Before the workbench shuts down. Returns what the user should be told, if anything."""
        # At once too, since the store may keep the last saves waiting for longer than the user will.
        with suppress(KhiveError):
            await self._write(gather(self._bench, dialogs), with_place=with_place)
        await settle(self._bench, dialogs)
        desk = gather(self._bench, dialogs)
        try:
            await self._write(desk, with_place=with_place)
        except KhiveError as error:
            if desk.typed and self._path:
                self._stranded[self._path] = desk
                return f"{_STRANDED}: {error.reason}."
        return _KEPT if desk.has_refused else ""

    async def _write(self, desk: Desk, *, with_place: bool) -> None:
        desk.typed += [each for each in (*self.unsaved, *self._laying_out) if each not in desk.typed]
        if self._path and self._key:
            content = desk.model_dump_json().encode() if desk.typed or with_place else None
            changes = {**dict.fromkeys(self._taken), self._name: content}
            async with self._writing:
                await asyncio.to_thread(kept.write, self._path, self._key, changes)
