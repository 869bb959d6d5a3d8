"""Leads from the first page to an open store."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.analysis import worker
from khive_desktop.gui.api.found import Found, look_around
from khive_desktop.gui.api.stores import Unlocked, configured_store
from khive_desktop.gui.features.store.start.preloading import import_the_runtime, import_the_workbench
from khive_desktop.gui.features.store.start.secrets import (
    STORE_FILES,
    CreatePage,
    PassphrasePage,
    RecoveryPage,
    UnlockPage,
)
from khive_desktop.gui.features.store.start.welcome import WelcomePage
from khive_desktop.gui.kit.file_dialogs import ask_to_open
from khive_desktop.gui.kit.widgets import sentence, show_text
from khive_desktop.gui.state.background import Background
from khive_desktop.host.settings import Settings, default_store
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import Outcome, Progress, Registry

_MOST_OFFERED = 3
_REPLACED = "The old passphrase and recovery key no longer open the store."


def _unused_store() -> Path:
    first = default_store()
    names = (first if number == 1 else first.with_stem(f"{first.stem} {number}") for number in count(1))
    return next(path for path in names if not path.exists())


class StartPages(QStackedWidget):
    """`enter` is given each store that gets opened. It returns when the workbench is showing.

    `unlocked` is the store that is open, or about to be.
    """

    #: A store has been opened, for writing, by its recovery key.
    recovered = Signal()
    restore_requested = Signal()
    #: The path of the vault or library for which the store that has just opened was made.
    source_chosen = Signal(object)

    def __init__(
        self, settings: Settings, enter: Callable[[Registry], Awaitable[None]], config_file: Path | None
    ) -> None:
        super().__init__()
        self._settings = settings
        self._enter = enter
        self._config_file = config_file
        self.background = Background(self.refuse)
        self.unlocked: Unlocked | None = None
        # By salt, what goes with a recovery key that the user has yet to say they have saved.
        self._keys_to_save: dict[bytes, tuple[str, str]] = {}
        # By salt, what a new store is to follow.
        self._sources: dict[bytes, Found] = {}
        self._was_remembered = False
        self.welcome_page = WelcomePage(
            create=lambda: self.ask_to_create(None),
            browse=lambda: self.choose_store(self._open),
            sample=self.try_sample,
            unlock=self._open,
            start_from=lambda source: self.ask_to_create(None, source),
        )
        self.create_page = CreatePage()
        self.recovery_page = RecoveryPage()
        self.unlock_page = UnlockPage()
        for page in (self.welcome_page, self.create_page, self.recovery_page, self.unlock_page):
            self.addWidget(page)
        self.create_page.submit.clicked.connect(lambda: self.background.latest("open", self._create()))
        self.unlock_page.submit.clicked.connect(lambda: self.background.latest("open", self._unlock()))
        self.unlock_page.without_log.clicked.connect(lambda: self.background.latest("open", self._do_without_log()))
        self.recovery_page.proceed.clicked.connect(self._open_new)
        self.create_page.path.textChanged.connect(lambda: self.background.latest("synced", self._warn_if_synced()))
        for offer in (self.welcome_page.restore, self.unlock_page.restore):
            offer.clicked.connect(self.restore_requested)
        self.create_page.back.clicked.connect(lambda _checked: self.welcome())
        self.unlock_page.back.clicked.connect(lambda _checked: self.welcome())
        self.welcome()

    @property
    def is_opening(self) -> bool:
        return self.background.is_running("open")

    @property
    def store_in_sight(self) -> Path | None:
        return self.unlock_page.store if self.currentWidget() is self.unlock_page else self._settings.lost_store()

    def start(self, store: Path | None, *, read_only: bool) -> None:
        """With no store named, it is the config file's, or else the one that was open last."""
        try:
            store = store or configured_store(self._config_file)
        except KhiveError as error:
            self.refuse(error)
            return
        last = None if self._settings.lost_store() else next(iter(self._settings.existing_stores()), None)
        if store and not read_only and self._is_yet_to_be(store):
            self.ask_to_create(store.absolute())
        elif store := store or last:
            self.ask_to_unlock(store, try_keyring=True, read_only=read_only)

    def welcome(self, note: str = "") -> None:
        self.welcome_page.list_recent(self._settings.existing_stores())
        self.welcome_page.show_lost(self._settings.lost_store())
        self._turn_to(self.welcome_page)
        show_text(self.welcome_page.refusal, note)
        self.background.latest("found", self._offer_what_is_found())

    def ask_to_create(self, named: Path | None = None, source: Found | None = None) -> None:
        """`named` is a store that the user asked for, and that is not there."""
        self.create_page.propose(named or _unused_store(), was_asked_for=named is not None, source=source)
        self._turn_to(self.create_page)
        self.background.latest("keyring", self._offer_keyring(self.create_page))

    def ask_to_unlock(self, store: Path, *, try_keyring: bool, read_only: bool = False) -> None:
        """After the user has locked a store, the keyring is not tried: it would open it again at once."""
        self.unlock_page.ask_for(store, read_only=read_only)
        self._turn_to(self.unlock_page)
        self.background.latest("keyring", self._look_at(store, try_keyring))

    def show_busy(self, store: Unlocked, doing: str) -> None:
        """The page behind work on a store that is closed for a moment."""
        self.unlock_page.ask_for(store.path, read_only=store.read_only)
        self._turn_to(self.unlock_page)
        self.unlock_page.set_busy(doing)
        self.unlocked = store

    def open_with(self, store: Unlocked) -> None:
        self.show_busy(store, "Opening…")
        self.background.latest("open", self._open_with(store))

    async def change_passphrase(self, store: Unlocked, current: str | None, new: str, progress: Progress) -> None:
        """Of a store that has been put away. It ends on the page with the new recovery key."""
        from khive_desktop.gui.api import opening

        change = partial(opening.change_passphrase, store.path, store.key, self._config_file, current, new, progress)
        outcome = await asyncio.to_thread(change)
        self._note_change(outcome, f"The passphrase is changed. {_REPLACED}")
        self._show_recovery_key(store._replace(key=outcome.key))

    def choose_store(self, then: Callable[[Path], None]) -> None:
        ask_to_open(self.window(), "Open a store", [STORE_FILES, "All files (*)"], lambda paths: then(paths[0]))

    def try_sample(self) -> None:
        self.background.latest("open", self._open_sample())

    def refuse(self, error: KhiveError) -> None:
        self.unlocked = None
        page = self.currentWidget()
        if isinstance(page, PassphrasePage):
            page.refuse(error)
        else:
            self.welcome(sentence(error.reason))

    async def stop_opening(self) -> None:
        """A store that was half open is closed again by the time this returns."""
        await self.background.cancel_and_wait("open")

    def _is_yet_to_be(self, store: Path) -> bool:
        """One that has been open before is lost, and its unlock page offers the backups."""
        return not os.path.lexists(store) and Path(os.path.realpath(store)) not in self._settings.recent_stores

    def _open(self, store: Path) -> None:
        self.ask_to_unlock(store, try_keyring=True)

    def _turn_to(self, page: QWidget) -> None:
        self.background.cancel("keyring")
        self.unlocked = None
        self._forget_secrets()
        self.setCurrentWidget(page)
        page.setFocus()

    def _forget_secrets(self) -> None:
        for page in (self.create_page, self.unlock_page, self.recovery_page):
            page.reset()

    async def _offer_what_is_found(self) -> None:
        """Not to someone who has a store, or has lost one: they would end up with two."""
        is_new_here = not (self._settings.existing_stores() or self._settings.lost_store())
        self.welcome_page.offer(await look_around(_MOST_OFFERED) if is_new_here else [])

    async def _offer_keyring(self, page: PassphrasePage) -> None:
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        page.set_keyring(await asyncio.to_thread(opening.why_no_keyring))
        await import_the_workbench()

    async def _look_at(self, store: Path, try_keyring: bool) -> None:
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        page = self.unlock_page
        self._was_remembered = False
        if not await asyncio.to_thread(opening.is_writable, store):
            page.offer_only_reading()
        found = await asyncio.to_thread(opening.look_in_keyring, store)
        self._was_remembered = found.is_held
        page.remember.setChecked(found.is_held)
        page.set_keyring(found.obstacle)
        # The user may have typed the passphrase while the keyring waited on its own prompt.
        if found.key and try_keyring and page.submit.isEnabled():
            page.set_busy("Unlocking…")
            self.background.latest("open", self._open_with(Unlocked(store, found.key, page.read_only.isChecked())))
        await import_the_workbench()

    async def _warn_if_synced(self) -> None:
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        typed = Path(os.path.expanduser(self.create_page.path.text().strip()))  # noqa: PTH111, ASYNC240 - never raises
        warning = await asyncio.to_thread(opening.sync_warning, typed, "The store would be")
        self.create_page.caution(warning or "")

    async def _create(self) -> None:
        page = self.create_page
        path = page.chosen_path()
        page.set_busy("Creating…")
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        key = await asyncio.to_thread(opening.create, path, page.passphrase.text())
        self._settings.note_opened(path)
        caution = ""
        if page.remember.isChecked():
            caution = await asyncio.to_thread(opening.settle_keyring, key, remember=True)
        self._keys_to_save[key.salt] = (caution, "")
        if page.source:
            self._sources[key.salt] = page.source
            worker.warm_up()
        self._show_recovery_key(Unlocked(path, key))

    def _note_change(self, outcome: Outcome, news: str) -> None:
        if outcome.backups and not outcome.cautions:
            news += " The automatic backups have followed."
        self._keys_to_save[outcome.key.salt] = (" ".join(outcome.cautions), news)

    def _show_recovery_key(self, store: Unlocked) -> None:
        self._turn_to(self.recovery_page)
        self.unlocked = store
        caution, news = self._keys_to_save[store.key.salt]
        self.recovery_page.show_key(store.key.recovery_key, caution, news=news)

    def _open_new(self) -> None:
        if store := self.unlocked:
            self._keys_to_save.pop(store.key.salt, None)
            self.open_with(store)

    async def _unlock(self) -> None:
        page = self.unlock_page
        page.set_busy("Unlocking…")
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        secret = page.passphrase.text()
        key = await asyncio.to_thread(opening.find_key, page.store, secret)
        if page.remember.isChecked() != self._was_remembered:
            caution = await asyncio.to_thread(opening.settle_keyring, key, remember=page.remember.isChecked())
            if caution:
                page.remember.setChecked(self._was_remembered)
                raise KhiveError(f"{caution} Unlock again to go on without that.", field="passphrase")
        await self._open_with(Unlocked(page.store, key, page.read_only.isChecked()), secret)
        if key == key.from_recovery_key(secret, key.salt) and self.unlocked and not self.unlocked.read_only:
            self.recovered.emit()

    async def _do_without_log(self) -> None:
        from khive_desktop.gui.api import opening

        page = self.unlock_page
        page.set_busy("Checking…")
        secret = page.passphrase.text()
        key = await asyncio.to_thread(opening.go_on_without_log, page.store, secret)
        await self._open_with(Unlocked(page.store, key, page.read_only.isChecked()), secret or None)

    async def _open_with(self, store: Unlocked, passphrase: str | None = None) -> None:
        from khive_desktop.gui.api import opening

        path, key, read_only = store
        if not read_only:
            finished = await asyncio.to_thread(opening.finish_change, path, key, self._config_file, passphrase)
            if finished and finished.is_new:
                self._note_change(finished, f"A change of passphrase was interrupted, and is now complete. {_REPLACED}")
        if key.salt in self._keys_to_save:
            self._show_recovery_key(store)
            return
        boot = partial(opening.open_unlocked, path, key, self._config_file, read_only=read_only, passphrase=passphrase)
        booting = asyncio.ensure_future(asyncio.to_thread(boot))
        try:
            registry = await asyncio.shield(booting)
        except asyncio.CancelledError:
            with suppress(KhiveError):
                await asyncio.to_thread((await booting).close)
            raise
        self._settings.note_opened(path)
        self.background.cancel("keyring")
        self.unlocked = store._replace(read_only=registry.runtime.store.read_only)
        await self._enter(registry)
        self._forget_secrets()
        if source := self._sources.pop(key.salt, None):
            self.source_chosen.emit(source.path)

    async def _open_sample(self) -> None:
        worker.warm_up()
        await import_the_runtime()
        from khive_desktop.gui.api import opening

        await self._enter(await asyncio.to_thread(opening.sample))
