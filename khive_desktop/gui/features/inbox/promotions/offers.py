"""The offers that are open. It knows no Qt."""

from psygnal import Signal

from khive_desktop.gui.api import promotions as api
from khive_desktop.gui.api.promotions import Offer
from khive_desktop.gui.state.session import Session


class Offers:
    """While it is watched, it follows each change. `listed` is `None` until it has looked."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        self._session = session
        self.listed: list[Offer] | None = None
        self._is_watched = False
        session.changed.connect(self._refresh)

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self._refresh()

    async def keep_up(self) -> None:
        """Once, whether it is watched or not."""
        self._session.background.again(self, self._look)
        await self._session.background.wait(self)

    def _refresh(self) -> None:
        if self._is_watched:
            self._session.background.again(self, self._look)

    async def _look(self) -> None:
        self.listed = await api.open_offers(self._session)
        self.changed.emit()
