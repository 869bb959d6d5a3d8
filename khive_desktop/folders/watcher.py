"""Follows one folder. An event only says that it is time to compare the disk with the store."""

import asyncio
import errno
import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import platformdirs
from psygnal import Signal

from khive_desktop.folders.events import Listener
from khive_desktop.model.errors import Cancelled, KhiveError, StorageError
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.runtime.registry import Registry
from khive_desktop.store.folders import try_lock

log = logging.getLogger(__name__)

#: `polling` gets no events, and `elsewhere` leaves the folder to another program that has the same store open.
State = Literal["reading", "watching", "polling", "unavailable", "elsewhere", "failed"]

_EVERYTHING = ""
_MOST_FILES_NAMED = 100


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    #: How long events must pause before a comparison, and how long they can put it off.
    quiet: float = 0.1
    patience: float = 0.5
    #: Between checks that the folder is still there, and between comparisons while no events come.
    glance: float = 3.0
    #: Between comparisons that would find what events have missed.
    rescan: float = 60.0


async def compare(registry: Registry, folder: Folder, files: list[str]) -> Json:
    identity = replace(registry.identity, actor_id="folder", origin=Origin.FOLDER, namespace=folder.namespace)
    verb, params = ("compare_folder", {"files": files}) if folder.holds == "pages" else ("compare_library", {})
    report: Json = await registry.dispatch_with_identity(f"desktop.{verb}", {"id": folder.id, **params}, identity)
    return report


def _why_no_events(error: OSError) -> str:
    limits = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}
    if error.errno in limits:
        return f"the system has no more file watches to give (raise {limits[error.errno]}), so changes show later"
    return f"the system does not report changes here ({error.strerror}), so they show later"


class Watcher:
    """Follows one folder on the disk, and reads what changes in it."""

    #: Itself, on the loop, when `state`, `reason`, `progress` or `report` has changed.
    changed = Signal(object)

    def __init__(self, registry: Registry, folder: Folder, pace: Pace) -> None:
        self.folder = folder
        self.state: State = "reading"
        self.reason = ""
        self.progress: float | None = None
        self.report: Json | None = None
        self._registry = registry
        self._pace = pace
        self._loop = asyncio.get_running_loop()
        self._hints = {_EVERYTHING}
        self._woken = asyncio.Event()
        self._listener: Listener | None = None
        self._deafness = ""
        self._unlock: Callable[[], None] | None = None
        self._is_stopping = False
        self._task = asyncio.ensure_future(self._run())

    def hint(self, path: str = _EVERYTHING) -> None:
        self._hints.add(path)
        self._woken.set()

    async def stop(self) -> None:
        """A long comparison is rolled back, and made again at the next start."""
        self._is_stopping = True
        self._woken.set()
        await self._task

    async def _run(self) -> None:
        last_rescan = self._loop.time()
        try:
            while not self._is_stopping:
                if await asyncio.to_thread(self._take_turn):
                    if await asyncio.to_thread(self._may_be_behind):
                        self._hints.add(_EVERYTHING)
                    if _EVERYTHING in self._hints or self._loop.time() - last_rescan >= self._pace.rescan:
                        self._hints.add(_EVERYTHING)
                        last_rescan = self._loop.time()
                    if self._hints:
                        await self._compare()
                else:
                    self._tell("elsewhere", "another program with this store open is watching it")
                await self._wait()
        finally:
            await asyncio.to_thread(self._let_go)

    async def _wait(self) -> None:
        is_woken = await self._woken_within(self._pace.glance)
        deadline = self._loop.time() + self._pace.patience
        while is_woken and self._loop.time() < deadline:
            is_woken = await self._woken_within(self._pace.quiet)

    async def _woken_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if self._is_stopping else seconds):
                await self._woken.wait()
                self._woken.clear()
                return not self._is_stopping
        return False

    def _take_turn(self) -> bool:
        """One program at a time follows a folder for a store. The lock's name gives away neither."""
        store = self._registry.runtime.store.path
        if store and not self._unlock:
            name = hashlib.blake2b(os.fsencode(store) + self.folder.id.encode(), digest_size=12).hexdigest()
            try:
                locks = platformdirs.user_state_path("khive-desktop", ensure_exists=True)
                self._unlock = try_lock(locks / f"watcher-{name}")
            except (OSError, StorageError):
                # Two watchers only do the same work twice.
                return True
        return not store or self._unlock is not None

    def _may_be_behind(self) -> bool:
        return self._listen() or self.state not in ("watching", "reading")

    def _listen(self) -> bool:
        """Makes sure of a listener, if one can be had. Returns whether events may have been missed."""
        if self._listener and not self._listener.is_deaf():
            return False
        self._stop_listening()
        try:
            self._listener = Listener(self.folder.path, self.folder.ignore, self._heard)
            self._deafness = ""
        except OSError as error:
            self._deafness = _why_no_events(error)
        return True

    def _heard(self, path: str) -> None:
        self._loop.call_soon_threadsafe(self.hint, path)

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.stop()
        self._listener = None

    def _let_go(self) -> None:
        self._stop_listening()
        if self._unlock:
            self._unlock()

    async def _compare(self) -> None:
        hints = self._hints
        self._hints = set()
        files = [] if _EVERYTHING in hints or len(hints) > _MOST_FILES_NAMED else sorted(hints)
        try:
            with reporting_progress(self._progressed):
                report = await compare(self._registry, self.folder, files)
        except KhiveError as error:
            self._tell("failed", error.reason)
            return
        except Exception as error:
            # Otherwise the task would end unnoticed, with the folder still shown as followed.
            log.exception("comparing a folder failed")
            self._tell("failed", f"internal error: {error!r}")
            return
        if report.setdefault("passed_over", []) is None:
            report["passed_over"] = self.report["passed_over"] if self.report else []
        self.report = report
        if report["unavailable"]:
            self._tell("unavailable", report["unavailable"])
        else:
            self._tell("polling" if self._deafness else "watching", self._deafness)

    def _progressed(self, stage: str, fraction: float) -> None:
        if self._is_stopping:
            raise Cancelled("stopped; nothing was changed")
        if fraction < 1:
            self._loop.call_soon_threadsafe(self._tell, "reading", stage, fraction)

    def _tell(self, state: State, reason: str, progress: float | None = None) -> None:
        self.state = state
        self.reason = reason
        self.progress = progress
        if not self._is_stopping:
            self.changed.emit(self)
