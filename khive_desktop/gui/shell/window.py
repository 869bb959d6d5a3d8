"""The main window: its menus, its theme, and either the workbench of one open store or the pages that lead to one."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenuBar, QSizePolicy, QStackedWidget, QWidget

from khive_desktop.gui.kit import keyboard, theme
from khive_desktop.gui.kit.widgets import STRETCH, configured, give_usual_size, holder, row
from khive_desktop.gui.platform.interpreter import spare_the_libraries
from khive_desktop.gui.shell.about import show_about
from khive_desktop.gui.shell.actions import Actions
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.general_preferences import THEMES, GeneralPage
from khive_desktop.gui.shell.preferences import PreferencesDialog, PreferencesPage
from khive_desktop.gui.shell.shortcuts import ShortcutsDialog
from khive_desktop.gui.state.background import Background
from khive_desktop.host.settings import Settings, ThemeChoice
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.gui.shell.feature import Feature
    from khive_desktop.gui.shell.workbench import Workbench
    from khive_desktop.gui.state.session import Session


class Opener(Protocol):
    """What opens stores in the window and closes them. Unlike a `Feature`, it lasts as long as the window."""

    @property
    def pages(self) -> QWidget:
        """Shown while no store is."""

    def commands(self) -> list[Command]: ...

    def preferences(self, general: PreferencesPage) -> list[PreferencesPage]:
        """It may also add sections to the first page."""

    def refuse(self, error: KhiveError) -> None:
        """Shows a refusal while no store is open."""

    async def leave(self) -> None:
        """Closes the open store, if there is one."""

    def finish(self) -> bool:
        """After `leave`, as the window closes. False brings the window back."""


class Window(QMainWindow):
    """Call `set_opener` before it is shown. `closed` is set once the window is gone and its store is closed."""

    opener: Opener

    def __init__(self, features: Callable[[], Sequence[type[Feature]]]) -> None:
        super().__init__()
        self._features = features
        self.settings = Settings.load()
        self.closed = asyncio.Event()
        self.workbench: Workbench | None = None
        self.background = Background(self._refuse)
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._stack = QStackedWidget()
        self.setCentralWidget(self._stack)
        self.menus = QMenuBar()
        self.menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._top = row(self.menus, STRETCH, margin=theme.GAP_S)
        self.setMenuWidget(configured(holder(self._top), role="top"))
        self.commands = Actions([], self.run, self)
        give_usual_size(self)
        self.restoreGeometry(QByteArray.fromBase64(self.settings.window.encode()))

    def set_opener(self, opener: Opener) -> None:
        self.opener = opener
        self._stack.addWidget(opener.pages)
        self.show_workbench(None)

    async def build_workbench(self, session: Session) -> Workbench:
        # Imported late, so that the first page does not wait for the map's libraries.
        from khive_desktop.gui.shell.workbench import Workbench

        spare_the_libraries()
        workbench = Workbench(session, self.settings, self.run, self._stack)
        workbench.requests.show_preferences.connect(self.show_preferences)
        await workbench.fill(self._features())
        return workbench

    def show_workbench(self, workbench: Workbench | None) -> None:
        """With none, the opener's pages show."""
        self.workbench = workbench
        if workbench:
            self._top.addWidget(workbench.top_bar, 4)
            self._stack.addWidget(workbench)
        self.declare_commands()
        self._stack.setCurrentWidget(workbench or self.opener.pages)
        self.setWindowTitle(f"{workbench.title} – khive desktop" if workbench else "khive desktop")

    def declare_commands(self) -> None:
        """Makes the menus and shortcuts anew."""
        for action in self.commands.by_id.values():
            action.setShortcuts([])
        self.commands.deleteLater()
        of_the_store = self.workbench.commands.declared if self.workbench else []
        self.commands = Actions([*self.opener.commands(), *self._own_commands(), *of_the_store], self.run, self)
        self.commands.fill(self.menus)
        if self.workbench:
            self.workbench.commands.adopt(self.commands)

    def run(self, command: Command) -> None:
        self.background.spawn(command.run())

    def show_preferences(self, page: str = "") -> None:
        general = GeneralPage(self.settings.theme, self._choose_theme)
        pages = [general, *self.opener.preferences(general)]
        for feature in self.workbench.features if self.workbench else []:
            pages += feature.preferences()
        PreferencesDialog(self, pages, page).open()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return keyboard.tab_on(self, forwards=forwards)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.window = self.saveGeometry().toBase64().toStdString()
        self.settings.save()
        self.background.spawn(self._finish())

    async def _finish(self) -> None:
        try:
            await self.opener.leave()
        finally:
            if self.opener.finish():
                self.closed.set()
            else:
                self.show()

    def _refuse(self, error: KhiveError) -> None:
        if self.workbench:
            self.workbench.session.refuse(error)
        else:
            self.opener.refuse(error)

    def _own_commands(self) -> list[Command]:
        return [
            Command("quit", "Quit", self._quit, "File", "leave", keys=("Ctrl+Q",)),
            Command(
                "preferences",
                "Preferences…",
                self.show_preferences,
                "Edit",
                "leave",
                keys=("Ctrl+,",),
                icon="cog-outline",
            ),
            *map(self._theme_command, THEMES),
            Command(
                "shortcuts", "Keyboard shortcuts", self._show_shortcuts, "Help", keys=("F1",), icon="keyboard-outline"
            ),
            Command("about", "About khive desktop", partial(show_about, self), "Help", icon="information-outline"),
        ]

    def _quit(self) -> None:
        self.close()

    def _show_shortcuts(self) -> None:
        panes = self.workbench.named_panes() if self.workbench else {}
        ShortcutsDialog(self, self.commands.commands, panes).open()

    def _theme_command(self, choice: ThemeChoice) -> Command:
        def is_chosen() -> bool:
            return self.settings.theme == choice

        choose = partial(self._choose_theme, choice)
        return Command(f"theme.{choice}", THEMES[choice], choose, "View/Theme", "theme", checked=is_chosen)

    def _choose_theme(self, choice: ThemeChoice) -> None:
        self.settings.theme = choice
        self.settings.save()
        self._apply_theme()

    def _apply_theme(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if self.settings.theme == "system":
            is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        else:
            is_dark = self.settings.theme == "dark"
        theme.apply(app, theme.DARK if is_dark else theme.LIGHT)
