"""The page that is open, and its saving. It knows no Qt."""

import asyncio

from khive_desktop.gui.api import pages
from khive_desktop.gui.state.session import Session
from khive_desktop.model.pages import CONFLICT_PROPERTY
from khive_desktop.model.records import Entity
from khive_desktop.model.values import new_id

UNTITLED = "Untitled"


class OpenPage:
    """`entity` and `page` are as the store last had them. A new page has no entity until its first save."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.entity: Entity | None = None
        self.page = pages.BLANK
        #: Held from reading what was typed until the store's answer is shown.
        self.lock = asyncio.Lock()
        self._problems: list[pages.Problem] = []
        self._has_namesake = False
        self._spell = new_id()

    def end_spell(self) -> None:
        """The next save starts a new step."""
        self._spell = new_id()

    @property
    def seq(self) -> int | None:
        return self.entity.seq if self.entity else None

    @property
    def title(self) -> str:
        return self.entity.name if self.entity else ""

    @property
    def caution(self) -> str:
        """What the user should know of the page or of its last save, if anything."""
        if self._problems:
            return f"Saved. Line {self._problems[0].line}: {self._problems[0].reason}."
        if self._has_namesake:
            return "Saved. There is another entity of this name; Duplicates can merge them."
        if self.entity and self.page.file and (original := (self.entity.properties or {}).get(CONFLICT_PROPERTY)):
            return f"A conflicting copy of {original}, left by a sync"
        return ""

    @property
    def whereabouts(self) -> str:
        if self._session.is_read_only:
            return "The store is open read-only"
        if self.page.file:
            return f"{self.page.path} · read-only here"
        return "Saved in the store" if self.page.note_id else "It saves itself as you type."

    async def turn_to(self, seq: int | None, note_id: str) -> None:
        """With no `seq`, to a new page."""
        self.end_spell()
        await self._load(seq, note_id)
        self._problems = []
        self._has_namesake = False

    async def reload(self) -> None:
        await self._load(self.seq, self.page.note_id)

    async def save(self, title: str | None, text: str) -> None:
        """With no `title`, it keeps the one that it has. If its entity has gone meanwhile, it becomes a new page."""
        last_title = self.title
        await self.reload()
        name = title if self.entity else title or last_title or UNTITLED
        note_id = None if self.page.file else self.page.note_id or None
        saved = await pages.save(self._session, self.entity, note_id, name=name, text=text, spell=self._spell)
        self.entity = saved.entity
        self.page = saved.page
        self._problems = saved.problems
        self._has_namesake = self.title != UNTITLED and await pages.count_named(self._session, self.title) > 1

    async def _load(self, seq: int | None, note_id: str) -> None:
        if seq is None:
            self.entity = None
            self.page = pages.BLANK
        else:
            self.entity, self.page = await pages.page(self._session, seq, note_id)
