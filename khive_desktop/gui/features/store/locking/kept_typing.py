"""Keeps the unsaved work of one open store, encrypted, until the next time that it is opened."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError
from PySide6.QtWidgets import QDialog

from khive_desktop.gui.api import kept
from khive_desktop.gui.api.stores import Unlocked
from khive_desktop.gui.features.store.locking.kept_work import KeptWork
from khive_desktop.gui.features.store.locking.resuming import open_dialogs, resume, save_drafts, work_in
from khive_desktop.gui.features.store.locking.unsaved import UnsavedDialog
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.errors import KhiveError

_KEPT = "Some typing could not be saved in the store. It is kept, encrypted, and you get it back when you unlock."
_STRANDED = "Some typing could not be saved anywhere, so it is only in memory. Unlock to get it back before you quit"


class KeptTyping:
    """`unsaved` is typing from earlier that the user has yet to take or discard.

    `stranded` outlives it: by store, the work that no disk would take. The sample is no `store`, and keeps nothing.
    """

    def __init__(self, bench: Workbench, store: Unlocked | None, stranded: dict[Path, KeptWork]) -> None:
        self.unsaved: list[Draft] = []
        self._bench = bench
        self._store = store
        self._stranded = stranded
        self._name = uuid4().hex
        self._taken_names: list[str] = []
        self._on_its_way_back: list[Draft] = []
        self._writing = asyncio.Lock()
        bench.session.changed.connect(self._follow_erasing)

    async def give_back(self) -> None:
        """What was kept stays on the disk until it is back in the window, and is then kept anew with the rest."""
        if works := await self._take_what_was_kept():
            *earlier, last = works
            self.unsaved = [draft for work in earlier for draft in work.typed]
            self._on_its_way_back = last.typed
            self.unsaved += await resume(self._bench, last)
            self._on_its_way_back = []
            await self.keep_unsaved()
        if self.unsaved:
            self.offer()

    def offer(self) -> None:
        parent = next(iter(open_dialogs(self._bench)), self._bench)
        UnsavedDialog(parent, self._bench, self.unsaved, self.keep_unsaved).open()

    async def keep_unsaved(self) -> None:
        with suppress(KhiveError):
            await self._write(KeptWork(), with_place=False)

    async def keep_against_a_crash(self) -> None:
        with suppress(KhiveError):
            await self._write(work_in(self._bench, open_dialogs(self._bench)), with_place=False)

    async def keep_on_closing(self, dialogs: Sequence[QDialog], *, with_place: bool) -> str:
        """Before the workbench shuts down. Returns what the user should be told, if anything."""
        # At once too, since the store may keep the last saves waiting for longer than the user will.
        with suppress(KhiveError):
            await self._write(work_in(self._bench, dialogs), with_place=with_place)
        await save_drafts(self._bench, dialogs)
        work = work_in(self._bench, dialogs)
        try:
            await self._write(work, with_place=with_place)
        except KhiveError as error:
            if work.typed and self._store:
                self._stranded[self._store.path] = work
                return f"{_STRANDED}: {error.reason}."
        return _KEPT if work.has_refused else ""

    async def _take_what_was_kept(self) -> list[KeptWork]:
        """Oldest first."""
        if self._store is None:
            return []
        try:
            held = await kept.read(self._store)
        except KhiveError as error:
            held = {}
            self._bench.session.refuse(KhiveError(f"typing that was kept cannot be read: {error.reason}"))
        works = []
        for name, content in held.items():
            # A later version's is left for that version.
            with suppress(ValidationError):
                works.append(KeptWork.model_validate_json(content))
                self._taken_names.append(name)
        if stranded := self._stranded.pop(self._store.path, None):
            works.append(stranded)
        return works

    async def _write(self, work: KeptWork, *, with_place: bool) -> None:
        work.typed += [draft for draft in (*self.unsaved, *self._on_its_way_back) if draft not in work.typed]
        if self._store:
            content = work.model_dump_json().encode() if work.typed or with_place else None
            async with self._writing:
                await kept.write(self._store, {**dict.fromkeys(self._taken_names), self._name: content})

    def _follow_erasing(self) -> None:
        if self.unsaved and any(step.kind == "erasure" for step in self._bench.session.steps):
            self._bench.session.background.spawn(self._forget_erased())

    async def _forget_erased(self) -> None:
        """The erasure has cleaned the copy on the disk."""
        if self._store:
            async with self._writing:
                held = await kept.read(self._store)
            if self._name in held:
                self.unsaved[:] = KeptWork.model_validate_json(held[self._name]).typed
