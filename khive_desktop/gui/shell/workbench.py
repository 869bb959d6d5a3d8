"""The panes of one open store, side by side."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.features.agents.activity.feature import AgentsFeature
from khive_desktop.gui.features.agents.memories.feature import MemoriesFeature
from khive_desktop.gui.features.agents.messages.feature import MessagesFeature
from khive_desktop.gui.features.attachments.feature import AttachmentsFeature
from khive_desktop.gui.features.editing.editing import Editing
from khive_desktop.gui.features.editing.feature import canvas_commands, editing_commands, window_commands
from khive_desktop.gui.features.filters.panel import FilterPanel
from khive_desktop.gui.features.history.feature import HistoryFeature
from khive_desktop.gui.features.inbox.duplicates.feature import DuplicatesFeature
from khive_desktop.gui.features.inbox.health.feature import HealthFeature
from khive_desktop.gui.features.inbox.proposals.pane import ProposalsPane
from khive_desktop.gui.features.inspector.pane import Inspector
from khive_desktop.gui.features.library.query.feature import QueryFeature
from khive_desktop.gui.features.library.table.pane import TablePane
from khive_desktop.gui.features.map.empty import EmptyStorePage
from khive_desktop.gui.features.map.narration import narrate
from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.features.meaning.feature import MeaningFeature
from khive_desktop.gui.features.pages.feature import PagesFeature
from khive_desktop.gui.features.sources.folders.feature import FoldersFeature
from khive_desktop.gui.features.sources.repositories.feature import RepositoriesFeature
from khive_desktop.gui.features.store.backups.feature import BackupsFeature
from khive_desktop.gui.features.tasks.feature import TasksFeature
from khive_desktop.gui.features.views.panel import ViewsPanel
from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.widgets import STRETCH, bind_key, button, column, configured, holder, row
from khive_desktop.gui.shell.actions import Actions
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature
from khive_desktop.gui.shell.palette import Palette
from khive_desktop.gui.shell.panels import INSPECTOR, Panels
from khive_desktop.gui.shell.places import Tabs
from khive_desktop.gui.shell.status import StatusBar
from khive_desktop.gui.state.camera import Pair
from khive_desktop.gui.state.saved_views import SavedViews
from khive_desktop.gui.state.session import Session
from khive_desktop.host.settings import Settings
from khive_desktop.packs.desktop.transfer import is_markdown_folder
from khive_desktop.runtime.registry import Registry

_FEATURES: tuple[type[Feature], ...] = (
    PagesFeature,
    FoldersFeature,
    MeaningFeature,
    DuplicatesFeature,
    HistoryFeature,
    HealthFeature,
    AgentsFeature,
    QueryFeature,
    TasksFeature,
    MessagesFeature,
    MemoriesFeature,
    AttachmentsFeature,
    RepositoriesFeature,
    BackupsFeature,
)


class Workbench(QWidget):
    """`top_bar` is for the window to show beside its menus."""

    lock_requested = Signal()

    @classmethod
    async def of(
        cls, registry: Registry, settings: Settings, run: Callable[[Command], None], parent: QWidget
    ) -> Workbench:
        bench = cls(Session(registry), settings, parent)
        loading = asyncio.ensure_future(bench._load())
        try:
            await bench._in_turns(bench._build_without_graph())
            await loading
            await bench._in_turns(bench._build(run))
        except BaseException:
            loading.cancel()
            for started in bench.findChildren(GraphPane):
                started.shutdown()
            await asyncio.gather(*(feature.shut_down() for feature in bench.features))
            bench.deleteLater()
            await bench.session.close()
            raise
        return bench

    def __init__(self, session: Session, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.session, self.views, self._settings = session, SavedViews(session), settings
        self.title = session.store.path.stem if session.store.path else "Sample"
        self.title += " (read-only)" if session.store.read_only else ""
        self.editing = Editing(session, self)
        self._actions: Actions | None = None
        self.features: list[Feature] = []
        self.panels = Panels(settings)
        self._sidebar, self.tabs = column(), Tabs()
        self._body = column(configured(holder(row(self.tabs.bar)), role="top"), self.panels, gap=0)
        self._body.setStretch(1, 1)
        self.setLayout(self._body)
        self._graph_tab = QStackedWidget()
        self.add_tab(self._graph_tab, "Graph")
        self._left_pane = holder(self._sidebar)
        self.panels.addWidget(self._left_pane)
        self.panels.addWidget(self.tabs)

    async def _load(self) -> None:
        await self.session.load()
        await self.views.load()

    async def _in_turns(self, building: Iterator[None]) -> None:
        """A pane at a time, so that the window stays alive, and from the outside in: each move restyles a widget."""
        for _ in building:
            self.ensurePolished()
            await asyncio.sleep(0.001)

    def _build_without_graph(self) -> Iterator[None]:
        yield
        self.table = TablePane(self.session, self.editing)
        self.add_tab(self.table, "Table")
        yield
        self.proposals = ProposalsPane(self.session)
        self.add_tab(self.proposals, "Proposals", wide=True)
        yield
        self.inspector = Inspector(self.session, self.editing)
        self.panels.addWidget(self.inspector)
        self.panels.arrange()

    def _build(self, run: Callable[[Command], None]) -> Iterator[None]:
        session = self.session
        self.graph, self.empty_page = GraphPane(session.view, self._graph_tab), EmptyStorePage(self.editing)
        self.views.is_unsettled = lambda: bool(self.graph.arranger.laying_out)
        self._graph_tab.addWidget(self.graph)
        self._graph_tab.addWidget(self.empty_page)
        yield
        self.views_panel, self.filters = ViewsPanel(session, self.views), FilterPanel(session.view)
        self._sidebar.addWidget(self.views_panel)
        self._sidebar.addWidget(self.filters, 1)
        self.status = StatusBar(session)
        self._body.addWidget(self.status)
        yield
        self.search = Palette(session, self, lambda: self._actions.commands if self._actions else [], run)
        self.lock_button = button("Lock", self.lock_requested.emit, icon="lock-outline")
        self.top_bar = holder(top := row(self.search, STRETCH, self.lock_button))
        top.setStretch(0, 3)
        self.lock_button.setVisible(session.store.path is not None)
        for feature in _FEATURES:
            if session.has_pack(feature.pack):
                self.features.append(feature(self))
                yield
        # Built now, in a turn of its own, or the first look at the commands would build it.
        _ = session.view.scene
        yield
        added = [command for feature in self.features for command in feature.commands()]
        self._canvas_commands, editing = canvas_commands(self), editing_commands(self)
        self._editing_commands = [*editing, *(each for each in added if each.on_canvas or each.in_context)]
        self.commands = [*editing, *window_commands(self), *added, *self._canvas_commands]
        self._connect()
        yield

    def _connect(self) -> None:
        session, views = self.session, self.views
        self.graph.link_requested.connect(self.editing.offer_relations)
        self.graph.create_requested.connect(self.editing.create)
        self.graph.context_requested.connect(self._canvas_menu)
        self.graph.navigator.path_end_wanted.connect(self._ask_for_path_end)
        self.graph.message.connect(session.say)
        self.graph.commands_changed.connect(self._refresh_commands)
        self.table.context_requested.connect(self._table_menu)
        for pane in (self.search, self.table, self.proposals):
            pane.chosen.connect(self.show_on_canvas)
        self.inspector.chosen.connect(self._follow)
        self.inspector.path_wanted.connect(self._show_path)
        self.editing.created.connect(self._follow)
        self.tabs.currentChanged.connect(self._tab_changed)
        session.changed.subscribe(self._refresh)
        views.switched.subscribe(self._refresh_commands)
        narrate(self.graph.canvas, session.view)
        bind_key(self, "Shift+F10", keyboard.open_context_menu, within=True)
        self.setAcceptDrops(True)
        self._refresh()
        # So that the canvas has the keyboard from the moment that it shows.
        self.focus_tab()

    def adopt(self, actions: Actions) -> None:
        self._actions = actions
        actions.offer_keys_in(self.graph.canvas, [*self._editing_commands, *self._canvas_commands])
        for widget in (self.table.grid, self.empty_page):
            actions.offer_keys_in(widget, self._editing_commands)

    def add_tab(self, pane: QWidget, title: str, *, wide: bool = False) -> None:
        """For a pane that is needed from the start. `tabs.add` builds one when it is first shown."""
        _ = self.tabs.add(title, lambda: pane, wide=wide).pane

    def show_count(self, pane: QWidget, count: int) -> None:
        self.tabs.show_count(pane, count)

    def add_banner(self, banner: QWidget) -> None:
        self._body.insertWidget(self._body.indexOf(self.panels), banner)

    def add_to_sidebar(self, panel: QWidget) -> None:
        self._sidebar.insertWidget(self._sidebar.indexOf(self.filters), panel)

    def show_tab(self, place: int) -> None:
        self.tabs.each[place].open()

    def focus_tab(self) -> None:
        self.tabs.shown.pane.setFocus()

    def named_panes(self) -> dict[str, QWidget]:
        """All of them, which builds the tabs that have not been shown yet."""
        tabs = {f"{tab.title} tab": tab.pane for tab in self.tabs.each}
        return tabs | {"Sidebar": self._left_pane, "Inspector": self.inspector}

    def rename(self) -> None:
        self.panels.want(INSPECTOR, True)
        self.inspector.edit_name()

    def show_on_canvas(self, seq: int) -> None:
        self.show_tab(0)
        self.graph.jump_to(seq)
        self.graph.setFocus()

    def withdraw(self) -> None:
        """Goes out of sight, and lets go of the window's actions."""
        self._actions = None
        self.hide()
        self.top_bar.hide()

    async def shut_down(self) -> None:
        """Keeps what was being typed and where the nodes are, and closes the store."""
        self.withdraw()
        self.inspector.commit()
        self._settings.save()
        self.editing.close_dialogs()
        saved = self.views.save()
        self.graph.shutdown()
        try:
            await asyncio.gather(*(feature.shut_down() for feature in self.features))
        finally:
            await self.session.close(saved)
            await asyncio.gather(*(feature.after_closing() for feature in self.features))
            self.top_bar.deleteLater()
            self.deleteLater()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.take_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def take_files(self, paths: list[Path]) -> None:
        self.session.background.spawn(self._take_files(paths))

    def ask_to_import_folder(self) -> None:
        ask_for_folder(self, "Import a folder", lambda folder: self.take_files([folder]))

    async def _take_files(self, paths: list[Path]) -> None:
        if await asyncio.to_thread(is_markdown_folder, paths):
            next(each for each in self.features if isinstance(each, FoldersFeature)).panel.preview(paths[0])
        else:
            self.editing.import_files(paths)

    def _follow(self, seq: int) -> None:
        """Goes to a record without leaving the table, if that is where the user is."""
        if self.tabs.currentWidget() is self.table:
            self.session.view.select([seq])
        else:
            self.show_on_canvas(seq)

    def _show_path(self) -> None:
        self.show_tab(0)
        self.graph.navigator.show_path()

    def _ask_for_path_end(self) -> None:
        self.search.ask("Find a path to…", partial(self.graph.navigator.show_path, self.session.view.selection[0]))

    def _canvas_menu(self, at: QPoint, xy: Pair) -> None:
        if self._actions:
            self.editing.pointed_at = xy
            menu = self._actions.pop_up(at, [*self._editing_commands, *self._canvas_commands])
            menu.destroyed.connect(self.editing.stop_pointing)

    def _table_menu(self, at: QPoint) -> None:
        if self._actions:
            self._actions.pop_up(at, self._editing_commands)

    def _tab_changed(self) -> None:
        self.panels.give_way(self.tabs.shown.wide)
        # The arrow keys go along the bar for as long as it has the keyboard.
        if not self.tabs.bar.hasFocus():
            self.focus_tab()
        self._refresh_commands()

    def _refresh(self) -> None:
        self.show_count(self.proposals, self.session.standing.undecided_proposals)
        self._graph_tab.setCurrentWidget(page := self.graph if len(self.session.graph.nodes) else self.empty_page)
        self._graph_tab.setFocusProxy(page)
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        if self._actions:
            self._actions.refresh()
