"""The page that is open, and its saving. It knows no Qt."""

import asyncio
from pathlib import PurePosixPath

from khive_desktop.formats.edited_text import for_editing, with_edits
from khive_desktop.gui.api import page_files, pages
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Conflict, KhiveError
from khive_desktop.model.pages import CONFLICT_PROPERTY
from khive_desktop.model.records import Entity
from khive_desktop.model.values import new_id

UNTITLED = "Untitled"

Found = tuple[Entity | None, StoredPage]


class OpenPage:
    """A new page has no `entity` until its first save.

    `page` is the version on which the typing rests: a save is refused unless the file or the store still holds it. So a
    newer one is taken only while nothing is typed, or when the user has seen both.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self.entity: Entity | None = None
        self.page = pages.BLANK
        #: The page as it is now, while that is at odds with what was typed. It is `BLANK` if its file has gone.
        self.other: StoredPage | None = None
        #: Why the last save of a file failed, if for another reason.
        self.refusal = ""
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
    def name(self) -> str:
        """What a message calls it."""
        return self.page.path or f"“{self.title}”"

    @property
    def text(self) -> str:
        """As the editor holds it. That of a file which may not be edited is never put there."""
        return for_editing(self.page.text) if self.page.is_editable else ""

    @property
    def is_fixed(self) -> bool:
        """Whether it may not be edited."""
        return not self.page.is_editable or self._session.is_read_only

    @property
    def is_stuck(self) -> bool:
        """Whether typing is waiting that its page did not take."""
        return self.other is not None or bool(self.refusal)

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
            state = "saved in its folder, not encrypted" if self.page.is_editable else "read-only here"
            return f"{self.page.path} · {state}"
        return "Saved in the store" if self.page.note_id else "It saves itself as you type."

    async def turn_to(self, seq: int | None, note_id: str) -> None:
        """With no `seq`, to a new page."""
        self.end_spell()
        self.take(await self._find(seq, note_id))
        self._problems = []
        self._has_namesake = False

    async def latest(self) -> Found:
        return await self._find(self.seq, self.page.note_id)

    def take(self, found: Found) -> None:
        self.entity, self.page = found
        self.other = None
        self.refusal = ""

    def set_against(self, found: Found) -> None:
        """Keeps the page as it is, and holds the other version beside it."""
        page = found[1]
        if self.page.file:
            self.other = page if page.note_id == self.page.note_id else pages.BLANK
        else:
            self.other = page if page.note_id and not page.file else None

    def overrule_other(self) -> None:
        """The next save may replace the version that the user has been shown, and no later one."""
        if self.other and self.other.note_id:
            self.take((self.entity, self.other))
            self.end_spell()

    async def save(self, title: str | None, text: str) -> None:
        """With no `title`, it keeps the one that it has. If its entity has gone meanwhile, it becomes a new page."""
        if self.other is not None:
            raise Conflict(f"{self.name} is not saved; choose first which version to keep")
        if self.page.file:
            await self._save_file(text)
        else:
            await self._save_in_store(title, text)

    async def _save_in_store(self, title: str | None, text: str) -> None:
        last_title = self.title
        entity, page = await self.latest()
        name = title if entity else title or last_title or UNTITLED
        note_id = None if page.file else page.note_id or None
        text = with_edits(self.page.text, text)
        digest = self.page.digest if note_id else ""
        if note_id and text in (self.page.text, page.text):
            # Only the title was typed, or both have written the same.
            text, digest = page.text, page.digest
        try:
            saved = await pages.save(self._session, entity, note_id, digest, name=name, text=text, spell=self._spell)
        except KhiveError as error:
            if page_files.is_changed_elsewhere(error):
                self.set_against(await self.latest())
            raise
        self.take((saved.entity, saved.page))
        self._problems = saved.problems
        self._has_namesake = self.title != UNTITLED and await pages.count_named(self._session, self.title) > 1

    async def save_apart(self, text: str, *, in_store: bool) -> None:
        """As a new page, which then is the open one. The first is left as it is."""
        name = PurePosixPath(self.page.path).stem if self.page.path else self.title
        shelf = page_files.shelf_of(self.page) if self.page.file and not in_store else None
        is_gone = self.other is not None and not self.other.note_id
        await self.turn_to(*await page_files.make_apart(self._session, shelf, name, text, is_a_copy=not is_gone))

    async def _save_file(self, text: str) -> None:
        try:
            digest = await page_files.save(self._session, self.page, text, self._spell)
        except KhiveError as error:
            if not page_files.is_changed_elsewhere(error):
                self.refusal = error.reason
                raise
            found = await self.latest()
            if (found[1].note_id, found[1].digest) == (self.page.note_id, self.page.digest):
                self.refusal = f"{self.page.path} is not there, or can no longer be read as a page"
                raise Conflict(self.refusal) from error
            if found[1].note_id != self.page.note_id or for_editing(found[1].text) != text:
                self.set_against(found)
                raise
            digest = found[1].digest
        self.take((self.entity, self.page._replace(text=text, digest=digest)))
        found = await self.latest()
        if (found[1].note_id, found[1].digest, found[1].is_editable) == (self.page.note_id, digest, True):
            self.take(found)

    async def _find(self, seq: int | None, note_id: str) -> Found:
        return (None, pages.BLANK) if seq is None else await pages.page(self._session, seq, note_id)
