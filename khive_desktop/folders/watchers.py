"""Keeps a watcher for each folder that the store says is watched, whoever adds, changes or removes one."""

import asyncio

from psygnal import Signal

from khive_desktop.folders.library_watcher import LibraryWatcher
from khive_desktop.folders.watcher import Pace, Watcher
from khive_desktop.model.steps import Changed, Origin
from khive_desktop.model.substrate import Substrate
from khive_desktop.packs.desktop.pages.folders.folder import Folder, all_sources
from khive_desktop.runtime.registry import Registry


class Watchers:
    """`only` is one folder's id."""

    #: The watcher that has news, or None when `folders` has changed.
    changed = Signal(object)

    def __init__(self, registry: Registry, pace: Pace | None = None, only: str | None = None) -> None:
        self.folders: list[Folder] = []
        self.by_id: dict[str, Watcher] = {}
        self._registry = registry
        self._pace = pace or Pace()
        self._only = only
        self._store = registry.runtime.store
        self._outdated = asyncio.Event()
        self._is_stopping = False
        self._store.changed.connect(self._heard)
        self._task = asyncio.ensure_future(self._run())

    async def stop(self) -> None:
        self._store.changed.disconnect(self._heard)
        self._is_stopping = True
        self._outdated.set()
        await self._task

    def _heard(self, changed: Changed) -> None:
        if changed.step.origin != Origin.FOLDER and changed.touches(Substrate.FOLDER):
            self._outdated.set()
        # Undoing a merge may leave a page's links with the wrong entity.
        if changed.step.kind != "change":
            for watcher in self.by_id.values():
                if watcher.folder.holds == "pages":
                    watcher.hint()

    async def _run(self) -> None:
        try:
            while not self._is_stopping:
                self._outdated.clear()
                await self._match([each for each in await self._store.read(all_sources) if each.status != "removed"])
                await self._outdated.wait()
        finally:
            await asyncio.gather(*(watcher.stop() for watcher in self.by_id.values()))

    async def _match(self, folders: list[Folder]) -> None:
        if folders == self.folders:
            return
        wanted = [each for each in folders if each.status == "watched" and self._only in (None, each.id)]
        wanted = [] if self._store.read_only else wanted
        for watcher in [watcher for watcher in self.by_id.values() if watcher.folder not in wanted]:
            await self.by_id.pop(watcher.folder.id).stop()
        for folder in wanted:
            if folder.id not in self.by_id:
                kind = Watcher if folder.holds == "pages" else LibraryWatcher
                self.by_id[folder.id] = kind(self._registry, folder, self._pace)
                self.by_id[folder.id].changed.connect(self.changed)
        self.folders = folders
        self.changed.emit(None)
