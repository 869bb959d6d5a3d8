"""Coroutines started by clicks and keys."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from khive_desktop.model.errors import InternalError, KhiveError

log = logging.getLogger(__name__)


class Background:
    """Keeps tasks alive until they end. A refusal goes to `on_refusal`; any other exception is a bug, and says so."""

    def __init__(self, on_refusal: Callable[[KhiveError], object]) -> None:
        self._on_refusal = on_refusal
        self._running: set[asyncio.Future[Any]] = set()
        self._due: set[Hashable] = set()
        self._latest: dict[Hashable, asyncio.Future[Any]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def is_running(self, key: Hashable) -> bool:
        return key in self._latest and not self._latest[key].done()

    def spawn(self, work: Awaitable[Any] | None) -> None:
        """`None` is passed over, so that a plain function's result may be given too."""
        if work is not None:
            self._watch(work)

    def latest(self, key: Hashable, work: Awaitable[Any]) -> None:
        """Cancels the earlier task with this key, whose answer is no longer wanted."""
        self.cancel(key)
        self._latest[key] = self._watch(work)

    def again(self, key: Hashable, refresh: Callable[[], Awaitable[Any]]) -> None:
        """Runs `refresh` now, or once more after the run under way, so that a stream of calls never starves it."""

        async def run() -> None:
            while key in self._due:
                self._due.discard(key)
                await refresh()

        self._due.add(key)
        if not self.is_running(key):
            self._latest[key] = self._watch(run())

    def cancel(self, key: Hashable) -> None:
        if overtaken := self._latest.pop(key, None):
            overtaken.cancel()

    async def cancel_and_wait(self, key: Hashable) -> None:
        if task := self._latest.get(key):
            self.cancel(key)
            await asyncio.wait([task])

    async def wait(self, key: Hashable) -> None:
        if task := self._latest.get(key):
            await asyncio.wait([task])

    def cancel_all(self) -> None:
        for task in self._running:
            task.cancel()

    def _watch(self, work: Awaitable[Any]) -> asyncio.Future[Any]:
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Future[Any]) -> None:
        self._running.discard(task)
        if task.cancelled() or (error := task.exception()) is None:
            return
        if isinstance(error, InternalError):
            log.error("a child process failed", exc_info=error)
        if isinstance(error, KhiveError):
            self._on_refusal(error)
        else:
            sys.excepthook(type(error), error, error.__traceback__)
