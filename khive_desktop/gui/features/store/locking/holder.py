"""Holds the window's open store, and lets go of it: to lock it, to close it, or for work that needs it alone."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QToolTip, QWidget
from shiboken6 import isValid

from khive_desktop.gui.api import stores
from khive_desktop.gui.api.stores import Unlocked
from khive_desktop.gui.features.store.locking.passphrase import PassphraseDialog
from khive_desktop.gui.features.store.locking.presence import Presence, time_in_words
from khive_desktop.gui.features.store.start.pages import StartPages
from khive_desktop.gui.features.store.start.secrets import take_key_off_clipboard
from khive_desktop.gui.platform.screen import Cause, ScreenWatch
from khive_desktop.gui.state.background import Background
from khive_desktop.host.settings import Settings

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import Progress
    from khive_desktop.gui.features.store.locking.kept_typing import KeptTyping
    from khive_desktop.gui.features.store.locking.kept_work import KeptWork
    from khive_desktop.gui.shell.workbench import Workbench

_PATIENCE_MINUTES = 60
# For the last saves, if another program is writing. What they cannot save is kept.
_BUSY_SECONDS = 2.0
_STOPPED = "A long job was stopped before it changed anything."
_LEFT = {"screen": "Locked with the screen.", "sleep": "Locked before the computer slept."}
_LAST_CHANCE = (
    "Typing that no disk would take is only in memory. Open the store to get it back, or quit again to lose it."
)


class StoreHolder(QObject):
    """Locking, quitting, restoring and changing the passphrase all close the store here, so each keeps `typing`."""

    #: There is another `workbench`, or none any more.
    changed = Signal()

    def __init__(self, window: QWidget, pages: StartPages, settings: Settings, background: Background) -> None:
        super().__init__(window)
        self.workbench: Workbench | None = None
        self.typing: KeptTyping | None = None
        self._window = window
        self.pages = pages
        self._settings = settings
        self._background = background
        self._stranded: dict[Path, KeptWork] = {}
        self._has_warned = False
        self._has_held = False
        # Held while the store closes, and during work that needs it alone.
        self._turn = asyncio.Lock()
        self.presence = Presence(window)
        self.presence.lock_pressed.connect(self.lock_soon)
        self.presence.absent_for.connect(self._lock_if_idle)
        self._screen: ScreenWatch | None = None
        pages.recovered.connect(lambda: self.ask_for_new_passphrase(is_recovering=True))

    @property
    def store(self) -> Unlocked | None:
        """What there is to lock: the open store, or one whose key the start pages hold."""
        opened = stores.unlocked(self.workbench.session) if self.workbench else None
        return opened or self.pages.unlocked

    async def take(self, workbench: Workbench) -> None:
        from khive_desktop.gui.features.store.locking.kept_typing import KeptTyping

        typing = KeptTyping(workbench, stores.unlocked(workbench.session), self._stranded)
        self.workbench = workbench
        self.typing = typing
        self._has_warned = False
        self._has_held = True
        self.presence.start_over()
        workbench.lock_requested.connect(self.lock_soon)
        self.changed.emit()
        await asyncio.sleep(0.001)
        workbench.places.focus()
        await typing.give_back()

    def start_watching(self) -> None:
        """For the user's absence, and for the screen's lock."""
        self.presence.watch(self._window.windowHandle())
        self._screen = self._screen or ScreenWatch(self._lock_on_leaving)

    def stop_watching(self) -> None:
        if self._screen:
            self._screen.stop()

    def lock_soon(self, why: str = "") -> None:
        if self.store:
            self._background.spawn(self.lock(why))

    async def lock(self, why: str = "") -> None:
        """Unlike closing the store, this also shuts out every agent that has no key of its own."""
        from khive_desktop.gui.api.opening import shut_out_others

        async with self._interrupting():
            if store := self.store:
                # Before the socket closes, or an agent's next request would open the store by itself.
                shutting_out = asyncio.to_thread(shut_out_others, store.path, read_only=store.read_only)
                take_key_off_clipboard()
                try:
                    note = await self._close("Locking…", first=shutting_out)
                finally:
                    self.pages.ask_to_unlock(store.path, try_keyring=False, read_only=store.read_only)
                self.pages.unlock_page.tell(f"{why} {note}".strip())

    async def leave(self) -> None:
        async with self._interrupting():
            note = ""
            try:
                note = await self._close("Closing…", with_place=False)
            finally:
                self.pages.welcome(note)

    def may_quit(self) -> bool:
        """Not the first time, if that would lose typing."""
        if self._stranded and not self._has_warned:
            self._has_warned = True
            self.pages.welcome(_LAST_CHANCE)
            return False
        return True

    @asynccontextmanager
    async def put_away(self, sparing: QDialog | None = None) -> AsyncIterator[Unlocked | None]:
        """Closes the store, and every dialog but one. A lock waits for the block. `pages.open_with` reopens it."""
        async with self._turn:
            await self._close("Closed for a moment…", sparing=sparing)
            yield self.store

    def ask_for_new_passphrase(self, *, is_recovering: bool = False) -> None:
        if not (self.workbench and (store := self.store)):
            return

        async def change(current: str | None, new: str, progress: Progress) -> None:
            async with self.put_away(sparing=dialog):
                await self.pages.change_passphrase(store, current, new, progress)

        def open_again() -> None:
            if not self.workbench and self.store == store:
                self.pages.open_with(store)

        dialog = PassphraseDialog(self._window, store.key, change, is_recovering=is_recovering)
        dialog.rejected.connect(open_again)
        dialog.open()

    def is_in_sight(self) -> bool:
        """Whether the user's text may be shown: a store is open, or none has been."""
        return self.workbench is not None or not self._has_held

    def keep_typing(self) -> None:
        if self.typing:
            self._background.spawn(self.typing.keep_against_a_crash())

    def say_when_open(self, news: str) -> None:
        async def say() -> None:
            await self.pages.background.wait("open")
            if self.workbench:
                self.workbench.session.say(news)

        self._background.spawn(say())

    def _lock_if_idle(self, seconds: float) -> None:
        """Work that the user left running may finish first, unless it goes on and on."""
        minutes = self._settings.lock_after_minutes
        is_working = self._turn.locked() or (self.workbench and self.workbench.session.long_job)
        if minutes and seconds >= 60 * (minutes + (_PATIENCE_MINUTES if is_working else 0)):
            self.presence.start_over()
            self.lock_soon(f"Locked after {time_in_words(minutes)} without use.")

    async def _lock_on_leaving(self, cause: Cause) -> None:
        if not self._settings.lock_with_screen:
            return
        # A passphrase that has just been typed is about to open a store.
        if not self.store:
            await self.pages.background.wait("open")
        if self.store:
            locking = asyncio.ensure_future(self.lock(_LEFT[cause]))
            self._background.spawn(locking)
            await asyncio.wait([locking])

    @asynccontextmanager
    async def _interrupting(self) -> AsyncIterator[None]:
        """Stops a change of passphrase or an opening that is under way, and waits for it."""
        for dialog in self._window.findChildren(PassphraseDialog):
            dialog.reject()
        async with self._turn:
            await self.pages.stop_opening()
            yield

    async def _close(
        self,
        doing: str,
        *,
        first: Awaitable[str] | None = None,
        sparing: QDialog | None = None,
        with_place: bool = True,
    ) -> str:
        """The store goes out of sight at once, however long it takes to close. Returns what the user should know."""
        store = self.store
        workbench = self.workbench
        typing = self.typing
        self.workbench = None
        self.typing = None
        if workbench:
            stores.wait_at_most(workbench.session, _BUSY_SECONDS)
        dialogs = self._hide_all_but(sparing)
        if store:
            self.pages.show_busy(store, doing)
        if workbench:
            workbench.withdraw()
            workbench.destroyed.connect(self._forget_soon)
            self.changed.emit()
        notes = [_STOPPED] if workbench and workbench.session.long_job else []
        try:
            if first:
                notes.append(await first)
            if typing:
                notes.append(await typing.keep_on_closing(dialogs, with_place=with_place))
        finally:
            for dialog in filter(isValid, dialogs):
                dialog.reject()
            if workbench:
                await workbench.shut_down()
        return " ".join(filter(None, notes))

    def _hide_all_but(self, sparing: QDialog | None) -> list[QDialog]:
        """Hidden and not closed, so that their typing can be read and a save under way can end."""
        while (popup := QApplication.activePopupWidget()) and popup.close():
            pass
        QToolTip.hideText()
        dialogs = [each for each in self._window.findChildren(QDialog) if each.isVisible() and each is not sparing]
        for dialog in reversed(dialogs):
            dialog.hide()
        return dialogs

    def _forget_soon(self) -> None:
        QTimer.singleShot(0, self, self._forget)

    def _forget(self) -> None:
        from khive_desktop.gui.features.store.locking.forgetting import forget_the_store

        # Not if another store is on its way, which would lose its worker processes.
        if not (self.workbench or self.store or self.pages.is_opening):
            forget_the_store()
