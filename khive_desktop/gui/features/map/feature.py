"""The Map: the canvas, or the ways to fill the store while that is empty."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.features.map.arrivals import Arrivals
from khive_desktop.gui.features.map.by_column import ByColumn
from khive_desktop.gui.features.map.canvas_files import CanvasFiles
from khive_desktop.gui.features.map.empty import EmptyStorePage
from khive_desktop.gui.features.map.figure.dialog import FigureDialog
from khive_desktop.gui.features.map.looks import looks_of
from khive_desktop.gui.features.map.narration import narrate
from khive_desktop.gui.features.map.own_positions import take_positions
from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.state.camera import Pair

_PANE = "map"


class MapFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._view = self.session.view
        self._stack = QStackedWidget()
        self.tab = shell.places.place("Map", "graph-outline").add_tab("Map", lambda: self._stack, keys="Ctrl+1")
        self.tab.obeys_filters = True
        # In its place first, since each move of a widget restyles all that is in it.
        self.pane = GraphPane(self._view, self.tab.pane)
        self.empty_page = EmptyStorePage(partial(shell.commands.run, "edit.create"))
        self._stack.addWidget(self.pane)
        self._stack.addWidget(self.empty_page)
        shell.views.is_unsettled = lambda: bool(self.pane.arranger.laying_out)
        shell.commands.offer_keys_in(self.pane.canvas, _PANE)
        shell.commands.offer_keys_in(self.empty_page)
        shell.offers.record_finders.append(self._record_at)
        shell.offers.map_looks = partial(looks_of, self._view)
        self._arrivals = Arrivals(self.session, self.pane)
        self._figure_choices: dict[str, object] = {}
        self._canvas_files = CanvasFiles(shell)
        self._by_column = ByColumn(self.session, self.pane)
        narrate(self.pane.canvas, self._view)
        self._connect()
        self._show_canvas_or_advice()

    def _connect(self) -> None:
        pane = self.pane
        requests = self.shell.requests
        pane.link_requested.connect(requests.link_records)
        pane.create_requested.connect(requests.create_entity)
        pane.context_requested.connect(self._offer_menu)
        pane.own_positions_requested.connect(self._keep_positions)
        pane.export_requested.connect(lambda: FigureDialog(pane, self.session, self._figure_choices).open())
        pane.message.connect(self.session.say)
        pane.commands_changed.connect(self.shell.commands.refresh)
        pane.navigator.path_end_wanted.connect(self._ask_for_path_end)
        pane.navigator.open_requested.connect(partial(self.shell.commands.run, "page.open"))
        requests.show_record.connect(partial(self._show_record, beside=True))
        requests.follow_record.connect(self._follow)
        requests.bring_into_sight.connect(self._bring_into_sight)
        requests.show_only.connect(self._show_only)
        requests.keep_positions.connect(self._keep_positions)
        requests.point_at.connect(pane.canvas.hover)
        requests.suggest_edges.connect(pane.canvas.show_suggested)
        self.session.changed.connect(self._show_canvas_or_advice)

    def start(self) -> None:
        for step in self.shell.offers.first_steps:
            self.empty_page.offer(step)
        self.shell.requests.offer_first_step.connect(self.empty_page.offer)

    def commands(self) -> list[Command]:
        """They bring the map into sight when they are run from a menu or the palette."""

        def run(command: Command) -> None:
            if not self.tab.is_shown:
                self.tab.open()
            command.run()

        of_pane = [replace(command, run=partial(run, command), only_in=_PANE) for command in self.pane.commands()]
        return of_pane + self._canvas_files.commands()

    def withdraw(self) -> None:
        self.pane.shutdown()

    def _show_canvas_or_advice(self) -> None:
        page = self.pane if len(self.session.graph.nodes) else self.empty_page
        self._stack.setCurrentWidget(page)
        self._stack.setFocusProxy(page)

    def _show_record(self, seq: int, *, beside: bool) -> None:
        with self._view.trail.one_step():
            self.tab.open(beside=beside)
            self.pane.jump_to(seq)

    def _bring_into_sight(self, seq: int) -> None:
        if self.tab.is_shown:
            self.pane.jump_to(seq)

    def _follow(self, seq: int) -> None:
        """Another list of records that is in sight, such as the table, shows the selection itself."""
        places = self.shell.places
        if any(tab.lists_records for tab in places.shown_tabs) and not self.tab.is_shown:
            self._view.trail.mark()
            self._view.select([seq])
        else:
            self._show_record(seq, beside=places.current.front.wide)

    def _show_only(self, seqs: set[int]) -> None:
        with self._view.trail.one_step():
            self.tab.open(beside=True)
            self._view.show_only(seqs)
        self._view.reveal(seqs)
        self._view.select([])
        self.pane.arranger.lay_out("force")

    def _keep_positions(self, given: Mapping[int, Pair] | None = None) -> None:
        self.session.background.spawn(take_positions(self.session, self.pane.arranger, given))

    def _record_at(self, widget: QWidget, at: QPoint) -> int | None:
        return self.pane.canvas.seq_at(complex(at.x(), at.y())) if widget is self.pane.mouse_target else None

    def _ask_for_path_end(self) -> None:
        self.shell.search.ask("Find a path to…", partial(self.pane.navigator.show_path, self._view.selection[0]))

    def _offer_menu(self, at: QPoint, xy: Pair) -> None:
        if menu := self.shell.commands.pop_up(at, _PANE):
            self._view.pointed_at = xy
            menu.destroyed.connect(self._stop_pointing)

    def _stop_pointing(self) -> None:
        self._view.pointed_at = None
