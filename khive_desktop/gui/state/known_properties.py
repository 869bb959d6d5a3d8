"""The list of all properties, for offering their names."""

from khive_desktop.gui.api import properties
from khive_desktop.gui.api.properties import Listed
from khive_desktop.gui.state.session import Session


class KnownProperties:
    """Listing them reads every record, so `listed` is brought up to date only when it is wanted."""

    def __init__(self, session: Session) -> None:
        self.listed: list[Listed] = []
        self._session = session
        self._is_stale = True
        session.changed.connect(self._store_changed)

    def refresh(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self._session.background.again(self, self._read)

    async def current(self) -> list[Listed]:
        self.refresh()
        await self._session.background.wait(self)
        return self.listed

    def _store_changed(self) -> None:
        self._is_stale = True

    async def _read(self) -> None:
        self.listed = await properties.all_properties(self._session)
