"""The Map's pane: the canvas with its toolbar, minimap, legend and notices."""

from __future__ import annotations

import asyncio
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from khive_desktop.gui.features.map.arranger import Arranger
from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.column_dialog import Purpose
from khive_desktop.gui.features.map.declarations import commands_of
from khive_desktop.gui.features.map.drawing.ground import forget_markings
from khive_desktop.gui.features.map.drawing.plates import forget_text
from khive_desktop.gui.features.map.gestures import Gestures
from khive_desktop.gui.features.map.legend_strip import LegendStrip
from khive_desktop.gui.features.map.markings.editor import MarkingEditor
from khive_desktop.gui.features.map.minimap import Minimap
from khive_desktop.gui.features.map.navigator import Navigator
from khive_desktop.gui.features.map.notice import Notice
from khive_desktop.gui.features.map.timeline.bar import Timeline
from khive_desktop.gui.features.map.toolbar import Toolbar
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import bind_key
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import NotFound
from khive_desktop.model.records import counted


class GraphPane(QWidget):
    """`commands_changed` says that some command may have become enabled, disabled or ticked."""

    link_requested = Signal(object, object, QPoint)
    create_requested = Signal(object)
    context_requested = Signal(QPoint, object)
    own_positions_requested = Signal()
    #: These need the store's columns, or its folders. The first carries a `Purpose`.
    column_requested = Signal(str)
    timeline_requested = Signal()
    time_layout_requested = Signal()
    export_requested = Signal()
    message = Signal(str)
    commands_changed = Signal()

    def __init__(self, view: GraphView, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.view = view
        self.canvas = Canvas(view, self)
        self.mouse_target: QWidget = self.canvas.viewport()
        self.arranger = Arranger(view)
        self.navigator = Navigator(self.canvas, self.arranger)
        self.minimap = Minimap(self.canvas, self)
        self.legend = LegendStrip(self.canvas, self)
        self.progress = Notice(self, busy=True)
        self.hint = Notice(self)
        self.arrived = Notice(self)
        self.put_away: set[QWidget] = set()
        self._background = Background(lambda error: self._say(error.reason))
        self.timeline = Timeline(view, self._background, self._is_drawn, self)
        gestures = Gestures(self.canvas)
        self.markings = MarkingEditor(self.canvas)
        self._commands = commands_of(self)
        self.toolbar = Toolbar(self._commands, self._run, self)
        self._lay_out_widgets()
        self.setFocusProxy(self.canvas)
        bind_key(self.canvas, "Backspace", view.trail.go_back, "Back", within=True)

        gestures.link_requested.connect(self.link_requested)
        gestures.create_requested.connect(self.create_requested)
        gestures.context_requested.connect(self.context_requested)
        gestures.expand_requested.connect(self.navigator.expand_or_open)
        self.canvas.renderer.finished.connect(self._offer_minimap)
        self.navigator.message.connect(self._say)
        self.timeline.column_wanted.connect(partial(self.ask_for_column, "Time"))
        self.timeline.playing_changed.connect(self.commands_changed)
        view.scene_changed.connect(self.timeline.refresh)
        view.scene_changed.connect(self._refresh)
        view.selection_changed.connect(self._refresh)
        self.arranger.changed.connect(self._layout_changed)
        self._layout_changed()
        self.timeline.refresh()

    def commands(self) -> list[Command]:
        return list(self._commands)

    def jump_to(self, seq: int) -> None:
        self.navigator.jump_to(seq)
        self._refresh()

    def screen_point(self, seq: int) -> QPoint:
        spot = self.canvas.spot_of(seq)
        if spot is None:
            raise NotFound(f"record {seq} is not in the view")
        return QPoint(round(spot.real), round(spot.imag))

    async def settled(self) -> None:
        while self.arranger.busy or self._background.busy or (self.isVisible() and not self.canvas.is_settled):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        self.mouse_target.repaint()

    def shutdown(self) -> None:
        self.view.scene_changed.disconnect(self._refresh)
        self.view.scene_changed.disconnect(self.timeline.refresh)
        self.view.selection_changed.disconnect(self._refresh)
        self.arranger.changed.disconnect(self._layout_changed)
        self.timeline.pause()
        self._background.cancel_all()
        self.arranger.shutdown()
        self.canvas.shutdown()
        forget_text()
        forget_markings()

    def undo_move(self) -> None:
        self.arranger.cancel()
        move = self.view.last_move
        self.view.undo_move()
        if move and len(move.seq) >= self.view.shown.sum():
            self.view.look(None)

    def take_own_positions(self) -> None:
        self.own_positions_requested.emit()

    def toggle(self, widget: QWidget) -> None:
        self.put_away ^= {widget}
        self._refresh()

    def ask_to_export(self) -> None:
        self.timeline.pause()
        self.export_requested.emit()

    def ask_for_column(self, purpose: Purpose) -> None:
        self.column_requested.emit(purpose)

    def toggle_timeline(self) -> None:
        if self.view.contents.time_key:
            self.view.time_by("")
        else:
            self.timeline_requested.emit()

    def ask_for_time_layout(self) -> None:
        self.time_layout_requested.emit()

    def _is_drawn(self) -> bool:
        return self.canvas.renderer.is_sharp and not self.arranger.laying_out

    def _say(self, message: str) -> None:
        self.message.emit(message)

    def _run(self, command: Command) -> None:
        command.run()
        self.canvas.setFocus()

    def _lay_out_widgets(self) -> None:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.toolbar)
        column.addWidget(self.canvas, 1)
        column.addWidget(self.legend)
        column.addWidget(self.timeline)
        floating = QGridLayout(self.canvas)
        align = Qt.AlignmentFlag
        floating.setContentsMargins(GAP_M, GAP_M, GAP_M, GAP_M)
        floating.addWidget(self.minimap, 0, 0, align.AlignRight | align.AlignBottom)
        floating.addWidget(self.progress, 0, 0, align.AlignHCenter | align.AlignTop)
        floating.addWidget(self.arrived, 0, 0, align.AlignHCenter | align.AlignTop)
        floating.addWidget(self.hint, 0, 0, align.AlignCenter)

    def _layout_changed(self) -> None:
        count = self.arranger.laying_out
        self.canvas.set_unfolding(bool(count))
        if count:
            self.progress.offer(f"Laying out {counted(count, 'node')}", "Cancel", self.arranger.cancel)
        else:
            self.progress.hide()
        if self.arranger.failure:
            self.message.emit(self.arranger.failure)
        self._refresh()

    def _refresh(self) -> None:
        view = self.view
        shown = int(np.count_nonzero(view.shown))
        total = len(view.graph.nodes)
        if shown or not total:
            self.hint.hide()
        elif view.filters:
            self.hint.offer("Nothing here passes the filters.", "Clear filters", lambda: view.set_filters(Filters()))
        else:
            self.hint.offer("This view is empty.", "Show everything", view.show_everything)
        self.canvas.floating = [] if self.minimap in self.put_away else [self.minimap]
        self._offer_minimap()
        self.legend.setVisible(self.legend not in self.put_away)
        self.legend.summarise(f"{shown:,} of {total:,} shown" if shown < total else "")
        self.toolbar.refresh()
        self.commands_changed.emit()

    def _offer_minimap(self) -> None:
        """It has nothing to add while the whole view is on screen."""
        frame = self.canvas.renderer.frame
        is_partial = frame is not None and not frame.order.seen.holds_everything
        self.minimap.setVisible(is_partial and self.minimap not in self.put_away)
