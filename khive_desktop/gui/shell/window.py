"""The main window: the start pages, or the workbench of one open store."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenuBar, QSizePolicy, QStackedWidget

from khive_desktop.gui.features.store.locking.custody import Custody
from khive_desktop.gui.features.store.locking.presence import LOCK_KEYS
from khive_desktop.gui.features.store.security_preferences import SecurityPage
from khive_desktop.gui.features.store.start.pages import StartPages
from khive_desktop.gui.kit import keyboard, theme
from khive_desktop.gui.kit.widgets import STRETCH, configured, give_usual_size, holder, row
from khive_desktop.gui.platform.interpreter import spare_the_libraries
from khive_desktop.gui.shell.about import show_about
from khive_desktop.gui.shell.actions import Actions
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.general_preferences import THEMES, GeneralPage
from khive_desktop.gui.shell.preferences import PreferencesDialog
from khive_desktop.gui.shell.shortcuts import ShortcutsDialog
from khive_desktop.gui.state.background import Background
from khive_desktop.host.settings import Settings, ThemeChoice
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.gui.shell.feature import Feature
    from khive_desktop.gui.shell.workbench import Workbench
    from khive_desktop.runtime.registry import Registry


class Window(QMainWindow):
    """`closed` is set once the window is gone and its store is closed."""

    def __init__(self, features: Callable[[], Sequence[type[Feature]]], config_file: Path | None = None) -> None:
        super().__init__()
        self._features = features
        self.settings = Settings.load()
        self.closed = asyncio.Event()
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.pages = StartPages(self.settings, self._enter, config_file)
        self.background = Background(self._refuse)
        self.custody = Custody(self, self.pages, self.settings, self.background)
        self.pages.restore_requested.connect(self.ask_to_restore)
        self.custody.changed.connect(self._show_what_is_open)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.pages)
        self.setCentralWidget(self._stack)
        self.menus = QMenuBar()
        self.menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._top = row(self.menus, STRETCH, margin=theme.GAP_S)
        self.setMenuWidget(configured(holder(self._top), role="top"))
        self.commands = Actions([], self.run, self)
        self._declare()
        give_usual_size(self)
        self.restoreGeometry(QByteArray.fromBase64(self.settings.window.encode()))

    @property
    def workbench(self) -> Workbench | None:
        return self.custody.workbench

    def start(self, store: Path | None, *, sample: bool = False, read_only: bool = False) -> None:
        self.custody.watch_the_screen()
        if sample:
            self.pages.try_sample()
        else:
            self.pages.start(store, read_only=read_only)

    def run(self, command: Command) -> None:
        self.background.spawn(command.run())

    async def lock(self) -> None:
        await self.custody.lock()

    async def leave(self) -> None:
        """Closes the open store, if there is one, and shows the first page."""
        await self.custody.leave()

    def show_preferences(self, page: str = "") -> None:
        # Imported late, like all that needs the store's libraries.
        from khive_desktop.gui.features.store.backups.page import BackupsPage

        features = self.workbench.features if self.workbench else []
        added = [each for feature in features for each in feature.preferences()] or [BackupsPage()]
        general = GeneralPage(self.settings, self._choose_theme, self._forget_recent)
        store = self.custody.store if self.workbench else None
        security = SecurityPage(self.settings, store, self.custody.ask_for_new_passphrase)
        PreferencesDialog(self, [general, security, *added], page).open()

    def ask_to_restore(self) -> None:
        from khive_desktop.gui.features.store.backups.restoring import RestoreDialog

        store = self.custody.store
        if self.workbench:
            RestoreDialog(self, store.path if store else None).open()
        # Not while a store is on its way in or out.
        elif not (store or self.pages.is_opening):
            RestoreDialog(self, self.pages.store_in_sight).open()

    def showEvent(self, event: QShowEvent) -> None:
        self.custody.presence.watch(self.windowHandle())

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return keyboard.tab_on(self, forwards=forwards)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.window = self.saveGeometry().toBase64().toStdString()
        self.settings.save()
        self.background.spawn(self._finish())

    async def _finish(self) -> None:
        try:
            await self.leave()
            self.pages.background.cancel_all()
        finally:
            if self.custody.may_quit():
                self.custody.stop_watching()
                self.closed.set()
            else:
                self.show()

    def _refuse(self, error: KhiveError) -> None:
        (self.workbench.session if self.workbench else self.pages).refuse(error)

    async def _enter(self, registry: Registry) -> None:
        # Imported late, so that the first page does not wait for the canvas's libraries.
        from khive_desktop.gui.shell.workbench import Workbench
        from khive_desktop.gui.state.session import Session

        spare_the_libraries()
        workbench = Workbench(Session(registry), self.settings, self.run, self._stack)
        await workbench.fill(self._features())
        await self.custody.take(workbench)

    def _show_what_is_open(self) -> None:
        if workbench := self.workbench:
            self._top.addWidget(workbench.top_bar, 4)
        self._declare()
        self._stack.setCurrentIndex(self._stack.addWidget(workbench) if workbench else 0)

    def _declare(self) -> None:
        for action in self.commands.by_id.values():
            action.setShortcuts([])
        self.commands.deleteLater()
        workbench = self.workbench
        self.commands = Actions(
            [*self._own_commands(), *(workbench.commands.declared if workbench else ())], self.run, self
        )
        self.commands.fill(self.menus)
        if workbench:
            workbench.commands.adopt(self.commands)
        self.setWindowTitle(f"{workbench.title} – khive desktop" if workbench else "khive desktop")

    def _own_commands(self) -> list[Command]:
        custody = self.custody

        def is_open() -> bool:
            return self.workbench is not None

        def is_lockable() -> bool:
            return is_open() and custody.store is not None

        def is_changeable() -> bool:
            return is_open() and custody.store is not None and not custody.store.read_only

        def has_unsaved() -> bool:
            return bool(custody.keeper and custody.keeper.unsaved)

        def offer_unsaved() -> None:
            if custody.keeper:
                custody.keeper.offer()

        async def create() -> None:
            await self.leave()
            self.pages.ask_to_create()

        async def unlock(path: Path, read_only: bool = False) -> None:
            await self.leave()
            self.pages.ask_to_unlock(path, try_keyring=True, read_only=read_only)

        def browse(read_only: bool = False) -> None:
            self.pages.choose_store(lambda path: self.background.spawn(unlock(path, read_only)))

        def close() -> None:
            self.close()

        return [
            Command("store.new", "New store…", create, "File", "store", ("Ctrl+Shift+N",), "database-plus-outline"),
            Command("store.open", "Open store…", browse, "File", "store", ("Ctrl+O",), "folder-open-outline"),
            Command("store.read", "Open read-only…", partial(browse, True), "File", "store", icon="pencil-off-outline"),
            *(
                Command(f"store.recent.{place}", path.name, partial(unlock, path), "File/Open recent", "store")
                for place, path in enumerate(self.settings.existing_stores())
            ),
            Command(
                "backups.restore", "Restore a backup…", self.ask_to_restore, "File/Backups", "store", (), "history"
            ),
            Command("store.unsaved", "Unsaved typing…", offer_unsaved, "File", "leave", enabled=has_unsaved),
            Command(
                *("store.passphrase", "Change the passphrase…", custody.ask_for_new_passphrase, "File", "leave"),
                icon="key-outline",
                enabled=is_changeable,
            ),
            Command("store.lock", "Lock", self.lock, "File", "leave", (LOCK_KEYS,), "lock-outline", is_lockable),
            Command("store.close", "Close store", self.leave, "File", "leave", ("Ctrl+W",), enabled=is_open),
            Command("quit", "Quit", close, "File", "leave", ("Ctrl+Q",)),
            Command("preferences", "Preferences…", self.show_preferences, "Edit", "leave", ("Ctrl+,",), "cog-outline"),
            *map(self._theme_command, THEMES),
            Command("shortcuts", "Keyboard shortcuts", self._show_shortcuts, "Help", "", ("F1",), "keyboard-outline"),
            Command("about", "About khive desktop", partial(show_about, self), "Help", icon="information-outline"),
        ]

    def _show_shortcuts(self) -> None:
        ShortcutsDialog(self, self.commands.commands, self.workbench.named_panes() if self.workbench else {}).open()

    def _theme_command(self, choice: ThemeChoice) -> Command:
        def is_chosen() -> bool:
            return self.settings.theme == choice

        choose = partial(self._choose_theme, choice)
        return Command(f"theme.{choice}", THEMES[choice], choose, "View/Theme", "theme", checked=is_chosen)

    def _forget_recent(self) -> None:
        self.settings.recent_stores = []
        self.settings.save()
        self.pages.welcome_page.list_recent([])
        self._declare()

    def _choose_theme(self, choice: ThemeChoice) -> None:
        self.settings.theme = choice
        self.settings.save()
        self._apply_theme()

    def _apply_theme(self) -> None:
        app, choice = QApplication.instance(), self.settings.theme
        assert isinstance(app, QApplication)
        is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if choice == "system" else choice == "dark"
        theme.apply(app, theme.DARK if is_dark else theme.LIGHT)
