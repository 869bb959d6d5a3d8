"""Keeps a count of the Inbox true while nobody looks at its tab. It knows no Qt."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from khive_desktop.gui.state.session import Session

#: Starting, typing and a run of decisions go first.
QUIET_SECONDS = 5.0
#: A store with more nodes and edges than this is searched only when its tab is opened.
MOST_RECORDS = 100_000
#: After a round comes a rest of this many times its length.
REST_FACTOR = 20


class Rounds:
    """Awaits `look` once the store has been quiet for a while, after it has opened and after each change."""

    def __init__(self, session: Session, look: Callable[[], Awaitable[None]]) -> None:
        self._session = session
        self._look = look
        self._timer: asyncio.TimerHandle | None = None
        self._rested_at = 0.0
        session.changed.connect(self._put_off)
        self._put_off()

    def stop(self) -> None:
        self._session.changed.disconnect(self._put_off)
        self._cancel_timer()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _put_off(self) -> None:
        self._cancel_timer()
        graph = self._session.graph
        if len(graph.nodes) + len(graph.edges) <= MOST_RECORDS:
            wait = max(QUIET_SECONDS, self._rested_at - time.monotonic())
            self._timer = asyncio.get_running_loop().call_later(wait, self._begin)

    def _begin(self) -> None:
        background = self._session.background
        if background.is_running(self) or self._session.long_job or time.monotonic() < self._rested_at:
            self._put_off()
        else:
            background.latest(self, self._make_round())

    async def _make_round(self) -> None:
        began = time.monotonic()
        try:
            await self._look()
        finally:
            ended = time.monotonic()
            self._rested_at = ended + REST_FACTOR * (ended - began)
