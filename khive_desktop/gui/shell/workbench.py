"""One open store in the window: the shell's own widgets, and the features that fill them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QWidget

from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.kit.widgets import bind_key, column
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.moving_about import moving_commands
from khive_desktop.gui.shell.palette import Palette
from khive_desktop.gui.shell.panels import Panels
from khive_desktop.gui.shell.places import Places
from khive_desktop.gui.shell.sidebar import Sidebar
from khive_desktop.gui.shell.slots import Offers, Requests
from khive_desktop.gui.shell.status import StatusBar
from khive_desktop.gui.shell.top_bar import TopBar
from khive_desktop.gui.state.saved_views import SavedViews
from khive_desktop.gui.state.session import Session
from khive_desktop.host.settings import Settings

F = TypeVar("F", bound=Feature)


class Workbench(QWidget):
    """Call `fill` before it is shown. `top_bar` is for the window to show beside its menus."""

    lock_requested = Signal()

    def __init__(self, session: Session, settings: Settings, run: Callable[[Command], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.session = session
        self.views = SavedViews(session)
        self.title = session.path.stem if session.path else "Sample"
        self.title += " (read-only)" if session.is_read_only else ""
        self.features: list[Feature] = []
        self.commands = CommandBook(run)
        self.requests = Requests(self)
        self.places = Places(session.view.trail)
        self.sidebar = Sidebar(self.places)
        self.panels = Panels(settings, self.sidebar, self.places)
        self.search = Palette(session, self, lambda: self.commands.offered, run)
        lock = self.lock_requested.emit if session.path else None
        self.top_bar = TopBar(self.search, self.places, session.view.trail, lock)
        self._settings = settings
        self._body = column(self.panels, gap=0)
        self._body.setStretchFactor(self.panels, 1)
        self.setLayout(self._body)

    async def fill(self, features: Sequence[type[Feature]]) -> None:
        """If that fails, or is cancelled, the store is closed."""
        try:
            await self.session.load()
            await self.views.load()
            await self._build(features)
        except BaseException:
            await self.shut_down()
            raise

    async def _build(self, features: Sequence[type[Feature]]) -> None:
        """A feature at a time, so that the window stays alive."""
        self.status = StatusBar(self.session)
        self._body.addWidget(self.status)
        shell = self._shell()
        # Or the first feature that looks at it would build it, on this thread. So would the commands.
        await self.session.view.scenes.catch_up()
        for feature in features:
            if self.session.has_pack(feature.pack):
                self.features.append(feature(shell))
                await self._let_the_window_breathe()
        await self.session.view.scenes.catch_up()
        search = Command("search", "Search or run a command", self.search.begin, "Edit", "find", ("Ctrl+K", "Ctrl+F"))
        added = [command for feature in self.features for command in feature.commands()]
        self.commands.declared = [search, *moving_commands(shell), *added]
        for started in self.features:
            started.start()
        await self._let_the_window_breathe()
        self.sidebar.list_places()
        self.places.tabs[0].open()
        self._connect()
        await self._let_the_window_breathe()

    async def _let_the_window_breathe(self) -> None:
        self.ensurePolished()
        await asyncio.sleep(0.001)

    def _shell(self) -> Shell:
        return Shell(
            session=self.session,
            views=self.views,
            parent=self,
            places=self.places,
            panels=self.panels,
            sidebar=self.sidebar,
            status=self.status,
            search=self.search,
            commands=self.commands,
            requests=self.requests,
            offers=Offers(),
            add_banner=self._add_banner,
            add_to_top_bar=self.top_bar.add,
        )

    def _connect(self) -> None:
        refresh = self.commands.refresh
        self.places.changed.connect(refresh)
        for event in (self.session.changed, self.views.switched, self.session.view.trail.changed):
            event.connect(refresh)
        self.search.chosen.connect(self.requests.follow_record)
        bind_key(self, "Shift+F10", keyboard.open_context_menu, within=True)
        self.setAcceptDrops(True)

    def _add_banner(self, banner: QWidget) -> None:
        self._body.insertWidget(self._body.indexOf(self.panels), banner)

    def feature(self, kind: type[F]) -> F:
        return next(each for each in self.features if isinstance(each, kind))

    def named_panes(self) -> dict[str, QWidget]:
        """All of them, which builds those that have not been shown yet."""
        panes: dict[str, QWidget] = {tab.title: tab.pane for tab in self.places.tabs}
        panes |= {drawer.title: drawer.pane for drawer in self.panels.drawers}
        return panes | {"Sidebar": self.sidebar, "Inspector": self.panels.inspector}

    def withdraw(self) -> None:
        """Goes out of sight, and lets go of the window's actions."""
        self.commands.adopt(None)
        self.hide()
        self.top_bar.hide()

    async def shut_down(self) -> None:
        """Keeps what was being typed and where the nodes are, and closes the store."""
        self.withdraw()
        self._settings.save()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        saved = [self.views.save()] if self.commands.declared else []
        for feature in self.features:
            feature.withdraw()
        try:
            await asyncio.gather(*(feature.shut_down() for feature in self.features))
        finally:
            await self.session.close(*saved)
            await asyncio.gather(*(feature.after_closing() for feature in self.features))
            self.top_bar.deleteLater()
            self.deleteLater()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.requests.import_files.emit(paths)
