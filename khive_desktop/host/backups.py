"""Backs up a store together with its secondary backends: on request, or from time to time while it is open."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from khive_desktop.model.errors import Cancelled, Damaged, InvalidInput, KhiveError
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import copying, file
from khive_desktop.store.backups import shelves
from khive_desktop.store.backups.cleaning import Unreached, clean_backups
from khive_desktop.store.backups.contents import contents_of
from khive_desktop.store.backups.large_steps import back_up_after_large_step, is_waited_for
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import Backup
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import as_opener
from khive_desktop.store.transaction import Progress, unwatched

log = logging.getLogger(__name__)

# Opening a store has work enough of its own.
FIRST_LOOK_SECONDS = 10.0
LOOK_EVERY_SECONDS = 60.0
_RETRY_SECONDS = 300.0
# So that backing up a large store takes no more than a tenth of the time.
_REST_TIMES = 9
# Except after a large step, closing does not wait for a larger file, which is backed up after it is next opened.
_CLOSING_BYTES = 32 * 2**20


def files_of(registry: Registry) -> dict[Path, StoreKey]:
    """The main store first."""
    stores = (runtime.store for runtime in registry.backends)
    return {store.path: store.key for store in stores if store.path and store.key}


def write_copies(files: Mapping[Path, StoreKey], target: Path, progress: Progress = unwatched) -> list[Path]:
    """The first file goes to `target` and the others beside it, once all are verified. Nothing is replaced."""
    if os.path.isdir(target):  # noqa: PTH112 - it never raises
        raise InvalidInput(f"{target} is a folder; name a file in it", field="path")
    targets = [target]
    for secondary in list(files)[1:]:
        beside = target.with_stem(f"{target.stem}.{secondary.stem}")
        targets.append(beside.with_stem(f"{beside.stem}-{len(targets)}") if beside in targets else beside)
    for each in targets:
        file.check_free(each)
    with ExitStack() as drafts:

        def draft_of(source: Path, key: StoreKey) -> Path:
            return drafts.enter_context(copying.verified_draft(source, key, target.parent, progress=progress))

        made = [as_opener(source, key, partial(draft_of, source, key)) for source, key in files.items()]
        for draft, each in zip(made, targets, strict=True):
            file.check_free(each)
            copying.put_in_place(draft, each)
    return targets


class AutomaticBackups:
    """Makes the automatic backups of an open store, on a thread. `on_change` follows each attempt.

    `problem` is why the last attempt did not end in sound backups. The `unreached` ones may still hold erased text.
    """

    def __init__(self, registry: Registry, on_change: Callable[[], object] | None = None) -> None:
        read_only = {runtime.store.path for runtime in registry.backends if runtime.store.read_only}
        self.files = {path: key for path, key in files_of(registry).items() if path not in read_only}
        self.problem: KhiveError | None = None
        self.unreached: list[Unreached] = []
        self.wants_closing_backup = True
        self._settled: set[tuple[Backup, int]] = set()
        self._on_change = on_change or self._log_problem
        self._looked_at: dict[Path, float] = {}
        self._working, self._stopped = threading.Lock(), threading.Event()
        self._schedule = asyncio.ensure_future(self._keep()) if self.files else None

    async def back_up_if_due(self) -> None:
        await self._attempt(self._is_due, unwatched)

    async def back_up_now(self, progress: Progress = unwatched) -> bool:
        """Whether any file had changed since its last backup."""
        return await self._attempt(lambda store: True, progress)

    async def stop(self) -> None:
        """Gives up a backup that is under way."""
        self._stopped.set()
        if self._schedule:
            self._schedule.cancel()
        await asyncio.to_thread(self._wait)

    async def finish(self) -> None:
        """The closing backup, after `stop` and the last write. It lets go of the keys."""

        def is_quick(store: Path) -> bool:
            return Policy.load().automatic and copying.size_of(store) <= _CLOSING_BYTES and self._has_content(store)

        self._stopped.clear()
        self.files = {store: key for store, key in self.files.items() if is_waited_for(store)}
        if self.wants_closing_backup:
            await self._attempt(is_quick, unwatched)
        self.files = {}

    def _wait(self) -> None:
        with self._working:
            pass

    def _log_problem(self) -> None:
        if self.problem:
            log.warning("automatic backup: %s", self.problem.reason)
        for each in self.unreached:
            log.warning("may still hold erased text: %s", each)

    async def _keep(self) -> None:
        await asyncio.sleep(FIRST_LOOK_SECONDS)
        while True:
            began = time.monotonic()
            await self.back_up_if_due()
            rest = _REST_TIMES * (time.monotonic() - began)
            await asyncio.sleep(max(rest, _RETRY_SECONDS if self.problem else LOOK_EVERY_SECONDS))

    async def _attempt(self, is_wanted: Callable[[Path], bool], progress: Progress) -> bool:
        def report(stage: str, fraction: float) -> None:
            if self._stopped.is_set():
                raise Cancelled("stopped; no backup was made")
            progress(stage, fraction)

        def work() -> tuple[bool, KhiveError | None]:
            is_new, problem = False, None
            with self._working:
                for store in self.files:
                    try:
                        is_new |= self._back_up(store, is_wanted, report)
                    except Cancelled:
                        raise
                    except KhiveError as error:
                        problem = problem or error
                self.unreached = [each for store in self.files for each in self._clean(store, report)]
            return is_new, problem

        with suppress(Cancelled):
            is_new, self.problem = await asyncio.to_thread(work)
            self._on_change()
            return is_new
        return False

    def _back_up(self, store: Path, is_wanted: Callable[[Path], bool], progress: Progress) -> bool:
        is_new = False
        progress("Backing up", 0.0)
        with file.file_errors("back up", store):
            if back_up_after_large_step(store, self.files[store], progress):
                is_new = True
            elif is_wanted(store):
                # Due at every look, until it has worked.
                self._looked_at[store] = 0.0
                _, is_new = back_up(store, self.files[store], progress)
                self._looked_at[store] = time.time()
            if (last := self._last_of(store, "after-step")) and last.occasion == "faulty":
                raise Damaged(f"{store.name} fails its check, so its last backup does too; the good ones are kept")
        return is_new

    def _clean(self, store: Path, progress: Progress) -> list[Unreached]:
        """A store that cannot be read is a `problem` already."""
        with suppress(KhiveError):
            return clean_backups(store, self.files[store], progress, settled=self._settled).unreached
        return []

    def _last_of(self, store: Path, *also: shelves.Occasion) -> Backup | None:
        shelf = shelves.shelf_of(store, Policy.load_or_default().folders[0])
        return next(iter(shelves.series(shelf, self.files[store].salt, "backup", "faulty", *also)), None)

    def _has_content(self, store: Path) -> bool:
        key = self.files[store]
        return bool(self._last_of(store) or as_opener(store, key, lambda: contents_of(store, key)).last_step)

    def _is_due(self, store: Path) -> bool:
        if not (policy := Policy.load()).automatic:
            return False
        policy.reach_folder()
        if not (last := self._last_of(store)):
            return self._has_content(store)
        # A backup that lies in the future was made under a wrong clock.
        return abs(time.time() - self._looked_at.get(store, last.made_at.timestamp())) >= 60 * policy.every_minutes


@asynccontextmanager
async def keeping_backups(registry: Registry) -> AsyncIterator[None]:
    """For a command that runs for long. Failures go to the log."""
    automatic = AutomaticBackups(registry)
    try:
        yield
    finally:
        await automatic.stop()
    await automatic.finish()
