"""The page that is open in the Page tab, and its saving. It knows no Qt."""

import asyncio
from functools import partial

from khive_desktop.gui.state.session import Session
from khive_desktop.model.pages import CONFLICT_PROPERTY
from khive_desktop.model.records import Entity, is_live
from khive_desktop.model.values import Json, new_id
from khive_desktop.packs.desktop.pages.reading import StoredPage, pages_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

UNTITLED = "Untitled"
_BLANK = StoredPage("", "", None, None, {})


def _read(reader: Reader, entity_id: str, note_id: str | None) -> tuple[Entity | None, StoredPage]:
    stored = reader.with_id(ENTITIES, entity_id)
    entity = reader.survivor(stored)[0] if stored else None
    if entity is None or not is_live(entity):
        return None, _BLANK
    pages = pages_of(reader, entity)
    return entity, next((page for page in pages if page.note_id == note_id), pages[0] if pages else _BLANK)


class OpenPage:
    """`entity` and `page` are as the store last had them. A new page has no entity until its first save."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.entity: Entity | None = None
        self.page = _BLANK
        self.problems: list[Json] = []
        #: Whether the last save left it with the name of another entity.
        self.has_namesake = False
        #: Held from reading what was typed until the store's answer is shown.
        self.turn = asyncio.Lock()
        self._spell = new_id()

    def end_spell(self) -> None:
        """The next save starts a new step."""
        self._spell = new_id()

    @property
    def title(self) -> str:
        return self.entity.name if self.entity else ""

    @property
    def conflicts_with(self) -> str | None:
        return (self.entity.properties or {}).get(CONFLICT_PROPERTY) if self.entity else None

    async def load(self, entity: Entity | None, note_id: str | None) -> None:
        self.has_namesake &= entity == self.entity
        read = partial(_read, entity_id=entity.id, note_id=note_id) if entity else None
        self.entity, self.page = await self._session.read(read) if read else (None, _BLANK)

    async def save(self, title: str | None, text: str) -> None:
        """With no `title`, it keeps the one that it has. If its entity has gone meanwhile, it becomes a new page."""
        last_title = self.title
        await self.load(self.entity, self.page.note_id)
        params: Json = {"name": title or last_title or UNTITLED}
        if self.entity:
            params = {"id": self.entity.id, "namespace": self.entity.namespace, "name": title}
            params["note_id"] = (self.page.file is None and self.page.note_id) or None
        saved = await self._session.do("desktop.save_page", text=text, spell=self._spell, **params)
        self.problems = saved["problems"]
        read = partial(_read, entity_id=saved["entity"]["id"], note_id=saved["note_id"])
        self.entity, self.page = await self._session.read(read)
        title = self.title
        self.has_namesake = title != UNTITLED and len(await self._session.read(lambda r: r.entities_named(title))) > 1
