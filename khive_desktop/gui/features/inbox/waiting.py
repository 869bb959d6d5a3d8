"""What waits for a decision in one tab of the Inbox. It knows no Qt."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from psygnal import Signal

from khive_desktop.gui.state.session import Session

T = TypeVar("T")


class Waiting(Generic[T]):
    """While it is watched, it follows each change. `listed` is `None` until it has looked."""

    changed = Signal()

    def __init__(self, session: Session, read: Callable[[], Awaitable[list[T]]]) -> None:
        self._session = session
        self._read = read
        self.listed: list[T] | None = None
        self._is_watched = False
        self._is_deciding = False
        session.changed.connect(self._refresh)

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self._refresh()

    async def keep_up(self) -> None:
        """Once, whether it is watched or not."""
        self._session.background.again(self, self._look)
        await self._session.background.wait(self)

    def decide(self, write: Callable[[], Awaitable[object]]) -> None:
        """Until the next item is shown, a second press has nothing to act on."""
        if not self._is_deciding:
            self._is_deciding = True
            self._session.background.spawn(self._decide(write))

    async def _decide(self, write: Callable[[], Awaitable[object]]) -> None:
        try:
            await write()
            await self.keep_up()
        finally:
            self._is_deciding = False

    def _refresh(self) -> None:
        if self._is_watched:
            self._session.background.again(self, self._look)

    async def _look(self) -> None:
        self.listed = await self._read()
        self.changed.emit()
