"""Leads from the first page to an open store."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.analysis import worker
from khive_desktop.gui.dialogs.files import ask_to_open
from khive_desktop.gui.start.secrets import STORE_FILES, CreatePage, PassphrasePage, RecoveryPage, UnlockPage
from khive_desktop.gui.start.welcome import WelcomePage
from khive_desktop.gui.tasks import Tasks
from khive_desktop.gui.widgets import sentence, show_text
from khive_desktop.host.config import load_config
from khive_desktop.host.settings import Settings, default_store
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry
    from khive_desktop.store.keys import StoreKey


async def _import_the_runtime() -> None:
    await asyncio.to_thread(import_module, "khive_desktop.gui.start.opening")


class StartPages(QStackedWidget):
    """`enter` is given each store that gets opened. It returns when the workbench is showing."""

    def __init__(
        self, settings: Settings, enter: Callable[[Registry], Awaitable[None]], config_file: Path | None
    ) -> None:
        super().__init__()
        self._settings, self._enter, self._config_file = settings, enter, config_file
        self.tasks = Tasks(self.refuse)
        self._made: tuple[Path, StoreKey] | None = None
        self._was_remembered = False
        self.welcome_page = WelcomePage(
            self.ask_to_create, lambda: self.choose_store(self._open), self.try_sample, self._open
        )
        self.create_page, self.recovery_page, self.unlock_page = CreatePage(), RecoveryPage(), UnlockPage()
        for page in (self.welcome_page, self.create_page, self.recovery_page, self.unlock_page):
            self.addWidget(page)
        self.create_page.submit.clicked.connect(lambda: self.tasks.latest("open", self._create()))
        self.unlock_page.submit.clicked.connect(lambda: self.tasks.latest("open", self._unlock()))
        self.recovery_page.proceed.clicked.connect(lambda: self.tasks.latest("open", self._open_new()))
        self.create_page.back.clicked.connect(self.welcome)
        self.unlock_page.back.clicked.connect(self.welcome)
        self.welcome()

    def start(self, store: Path | None, *, read_only: bool) -> None:
        """With no store named, it is the config file's, or else the one that was open last."""
        try:
            store = store or load_config(default_store(), self._config_file).main.file
        except KhiveError as error:
            self.refuse(error)
            return
        if store := store or next(iter(self._settings.existing_stores()), None):
            self.ask_to_unlock(store, try_keyring=True, read_only=read_only)

    def welcome(self) -> None:
        self.welcome_page.list_recent(self._settings.existing_stores())
        self._turn_to(self.welcome_page)

    def ask_to_create(self) -> None:
        first = default_store()
        names = (first if number == 1 else first.with_stem(f"{first.stem} {number}") for number in count(1))
        self.create_page.path.setText(str(next(path for path in names if not path.exists())))
        self._turn_to(self.create_page)
        self.tasks.latest("keyring", self._offer_keyring(self.create_page))

    def ask_to_unlock(self, store: Path, *, try_keyring: bool, read_only: bool = False) -> None:
        """After the user has locked a store, the keyring is not tried: it would open it again at once."""
        self.unlock_page.ask_for(store, read_only=read_only)
        self._turn_to(self.unlock_page)
        self.tasks.latest("keyring", self._look_at(store, try_keyring))

    def choose_store(self, then: Callable[[Path], None]) -> None:
        ask_to_open(self.window(), "Open a store", [STORE_FILES, "All files (*)"], lambda paths: then(paths[0]))

    def try_sample(self) -> None:
        self.tasks.latest("open", self._open_sample())

    def refuse(self, error: KhiveError) -> None:
        page = self.currentWidget()
        if isinstance(page, PassphrasePage):
            page.refuse(error)
        else:
            self.welcome()
            show_text(self.welcome_page.refusal, sentence(error.reason))

    async def shut_down(self) -> None:
        self.tasks.cancel_all()
        await asyncio.sleep(0)

    def _open(self, store: Path) -> None:
        self.ask_to_unlock(store, try_keyring=True)

    def _turn_to(self, page: QWidget) -> None:
        self.tasks.cancel("keyring")
        self._forget_secrets()
        show_text(self.welcome_page.refusal, "")
        self.setCurrentWidget(page)
        page.setFocus()

    def _forget_secrets(self) -> None:
        self._made = None
        for page in (self.create_page, self.unlock_page, self.recovery_page):
            page.reset()

    async def _offer_keyring(self, page: PassphrasePage) -> None:
        await _import_the_runtime()
        from khive_desktop.gui.start import opening

        page.set_keyring(await asyncio.to_thread(opening.keychain.why_unavailable))
        # While the user types, so that nothing is left to load once the key is accepted.
        await asyncio.to_thread(import_module, "khive_desktop.gui.workbench")

    async def _look_at(self, store: Path, try_keyring: bool) -> None:
        await _import_the_runtime()
        from khive_desktop.gui.start import opening

        key = await asyncio.to_thread(opening.remembered_key, store)
        self._was_remembered = key is not None
        self.unlock_page.remember.setChecked(self._was_remembered)
        if not await asyncio.to_thread(opening.is_writable, store):
            self.unlock_page.offer_only_reading()
        if key and try_keyring:
            self.unlock_page.set_busy("Unlocking…")
            self.tasks.latest("open", self._open_with(store, key, read_only=self.unlock_page.read_only.isChecked()))
        await self._offer_keyring(self.unlock_page)

    async def _create(self) -> None:
        page = self.create_page
        path = page.chosen_path()
        page.set_busy("Creating…")
        await _import_the_runtime()
        from khive_desktop.gui.start import opening

        key = await asyncio.to_thread(opening.create, path, page.passphrase.text())
        self._settings.note_opened(path)
        caution = (
            await asyncio.to_thread(opening.settle_keyring, key, remember=True) if page.remember.isChecked() else ""
        )
        self._turn_to(self.recovery_page)
        self._made = path, key
        self.recovery_page.show_key(key.recovery_key, caution)

    async def _open_new(self) -> None:
        if self._made:
            await self._open_with(*self._made)

    async def _unlock(self) -> None:
        page = self.unlock_page
        page.set_busy("Unlocking…")
        await _import_the_runtime()
        from khive_desktop.gui.start import opening

        key = await asyncio.to_thread(opening.find_key, page.store, page.passphrase.text())
        if page.remember.isChecked() != self._was_remembered:
            caution = await asyncio.to_thread(opening.settle_keyring, key, remember=page.remember.isChecked())
            if caution:
                page.remember.setChecked(self._was_remembered)
                raise KhiveError(f"{caution} Unlock again to go on without that.", field="passphrase")
        await self._open_with(page.store, key, read_only=page.read_only.isChecked(), passphrase=page.passphrase.text())

    async def _open_with(
        self, store: Path, key: StoreKey, *, read_only: bool = False, passphrase: str | None = None
    ) -> None:
        from khive_desktop.gui.start import opening

        registry = await asyncio.to_thread(
            opening.boot_for_window, store, key, self._config_file, read_only=read_only, passphrase=passphrase
        )
        self._settings.note_opened(store)
        await self._enter(registry)
        self._forget_secrets()

    async def _open_sample(self) -> None:
        worker.warm_up()
        await _import_the_runtime()
        from khive_desktop.gui.start import opening

        await self._enter(await asyncio.to_thread(opening.sample))
