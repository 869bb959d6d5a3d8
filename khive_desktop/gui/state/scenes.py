"""Keeps a view's scene. That of a large graph takes too long to build between two frames, so a thread builds it."""

import asyncio
from collections.abc import Callable

from psygnal import Signal

from khive_desktop.gui.state.scene import Scene

#: In nodes and edges.
LARGE_FROM = 400_000


class Scenes:
    """`plan` gives the graph's size, and what builds its scene as the view is now, on any thread."""

    #: `drawn` has become another, with no further change of the view.
    caught_up = Signal()

    def __init__(self, plan: Callable[[], tuple[int, Callable[[], Scene]]]) -> None:
        self._plan = plan
        self._last: Scene | None = None
        self._changes = 0
        self._built_at = -1
        self._building: asyncio.Future[None] | None = None

    @property
    def is_behind(self) -> bool:
        return self._built_at != self._changes

    @property
    def current(self) -> Scene:
        """Built at once if need be."""
        if self.is_behind or self._last is None:
            self._last, self._built_at = self._plan()[1](), self._changes
        return self._last

    @property
    def drawn(self) -> Scene:
        """While a large one is being built, the one before. That is of its own graph, so go by seqs and not by rows."""
        if self.is_behind and self._last is not None and (self._building or self._plan()[0] >= LARGE_FROM):
            self._start()
            return self._last
        return self.current

    def outdate(self) -> None:
        self._changes += 1

    async def catch_up(self) -> None:
        await asyncio.shield(self._start())

    def _start(self) -> asyncio.Future[None]:
        self._building = self._building or asyncio.ensure_future(self._build())
        return self._building

    async def _build(self) -> None:
        try:
            while self.is_behind:
                changes, (_, build) = self._changes, self._plan()
                scene = await asyncio.to_thread(_prepared, build)
                # One that a later change has overtaken is still newer than the last.
                if changes > self._built_at:
                    self._last, self._built_at = scene, changes
                    self.caught_up.emit()
        finally:
            self._building = None


def _prepared(build: Callable[[], Scene]) -> Scene:
    scene = build()
    scene.work_ahead()
    return scene
