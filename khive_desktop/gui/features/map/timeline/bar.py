"""The timeline: a range of one date column, which is a filter like any other, and which can play."""

import asyncio
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.map.timeline.slider import RangeSlider
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    ElidedLabel,
    button,
    column,
    follow_theme,
    icon_button,
    row,
    without_mnemonics,
)
from khive_desktop.gui.state.arrangement import LEFT_OUT
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.histogram import Bin, bins_of
from khive_desktop.gui.state.filters import Filters, Ready
from khive_desktop.gui.state.timeline import dates_of, without_range
from khive_desktop.gui.state.two_kinds import Ties
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Graph, Mask
from khive_desktop.model.records import shortened

#: A whole run takes about so long, as far as these limits of one step allow.
RUN_MS = 15_000
STEP_MS = (150, 900)
_MOST_BARS = 150


class Timeline(QWidget):
    """A step waits until the map `is_ready` for it, so a large graph plays slowly and skips nothing."""

    column_wanted = Signal()
    playing_changed = Signal()

    def __init__(self, view: GraphView, background: Background, is_ready: Callable[[], bool], parent: QWidget) -> None:
        super().__init__(parent)
        self._view = view
        self._background = background
        self._is_ready = is_ready
        self._counted: tuple[object, ...] = ()
        self._bins: list[Bin] = []
        self._slides = False
        self._steps = QTimer(self)
        self._steps.timeout.connect(self._step)
        self.slider = RangeSlider()
        self.slider.moved.connect(self._take_dragged)
        self.play_button = icon_button("Play", "play", self.play_or_pause)
        self.column_button = button("", self.column_wanted.emit, "link")
        self.column_button.setToolTip("Go by another date")
        self.range = ElidedLabel("strong")
        close = icon_button("Close the timeline", "close", lambda: view.time_by(""))
        top = row(self.play_button, self.column_button, self.range, close, gap=GAP_S)
        top.setStretchFactor(self.range, 1)
        self.setLayout(column(top, self.slider, gap=0))
        self.setContentsMargins(GAP_M, GAP_S, GAP_M, GAP_S)
        self.setAccessibleName("Timeline")
        follow_theme(self, self._show_playing)
        self.hide()

    @property
    def is_playing(self) -> bool:
        return self._steps.isActive()

    @property
    def can_play(self) -> bool:
        return len(self._bins) > 1

    def play_or_pause(self) -> None:
        """A range that starts at the first date grows, and any other slides. One that is at the end starts over."""
        if self.is_playing or not self.can_play:
            self.pause()
            return
        first, last = self.slider.first, self.slider.last
        if last == len(self._bins) - 1:
            self._set_range(0, last - first if first else 0, is_open=not first)
        self._slides = bool(self._view.filters.on_column(self._key).least)
        filled = len(self._bins) if self._slides else sum(each.size > 0 for each in self._bins)
        self._steps.start(int(np.clip(RUN_MS / filled, *STEP_MS)))
        self._show_playing()

    def pause(self) -> None:
        if self.is_playing:
            self._steps.stop()
            self._show_playing()

    def refresh(self) -> None:
        view, key = self._view, self._key
        self.setVisible(bool(key))
        if not key:
            self._counted, self._bins = (), []
            return
        others = without_range(view.filters, key)
        members = ~view.places.has(LEFT_OUT)
        given: tuple[object, ...] = (
            view.contents,
            key,
            view.graph,
            view.ties,
            others,
            *map(view.cells, [key, *others.column_keys]),
        )
        if given[:2] != self._counted[:2]:
            self._bins = []
            self.range.set_whole("")
            self.pause()
        given += (np.packbits(members).tobytes(),)
        if given != self._counted and self.isVisible():
            self._counted = given
            if view.cells(key) and not view.awaits_ties:
                self._background.latest(self, self._count(others, members))
        self._show_range()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, QColor(theme.current().border))

    @property
    def _key(self) -> str:
        return self._view.contents.time_key

    async def _count(self, others: Filters, members: Mask) -> None:
        view, key = self._view, self._key
        ties = view.ties if view.projected else None
        bins = await asyncio.to_thread(_bins_for, view.graph, dict(view.columns), key, others, members, ties)
        if key == self._key:
            self._bins = bins
            self._show_range()
            if not bins:
                self.range.set_whole("Nothing here has this date")
            self.playing_changed.emit()

    def _show_range(self) -> None:
        bins, slider = self._bins, self.slider
        chosen = self._view.filters.on_column(self._key)
        slider.show_range(bins, chosen)
        title = self._view.stylist.title_of(self._key) + " of edges" * keys.is_of_edges(self._key)
        self.column_button.setText(without_mnemonics(shortened(title, 24)) + "…")
        self.play_button.setEnabled(self.can_play)
        if bins:
            least, most = chosen.least or bins[0].least, chosen.most or bins[-1].most
            self.range.set_whole(least if least == most else f"{least} to {most}")
        slider.setAccessibleDescription(self.range.whole)

    def _show_playing(self) -> None:
        name = "Pause" if self.is_playing else "Play"
        self.play_button.setIcon(theme.icon(name.lower()))
        self.play_button.setToolTip(name)
        self.play_button.setAccessibleName(name)
        self.playing_changed.emit()

    def _take_dragged(self, first: int, last: int) -> None:
        self.pause()
        self._set_range(first, last, is_open=True)

    def _set_range(self, first: int, last: int, *, is_open: bool) -> None:
        """If it `is_open`, an end that reaches the first or last bar takes in what comes later."""
        bins = self._bins
        least = "" if is_open and first == 0 else bins[first].least
        most = "" if is_open and last == len(bins) - 1 else bins[last].most
        filters = self._view.filters.with_column(self._key, least=least, most=most, of_dates=bool(least or most))
        self._view.set_filters(filters)

    def _step(self) -> None:
        if not self._is_ready():
            return
        first, last, bins = self.slider.first, self.slider.last, self._bins
        later = [place for place in range(last + 1, len(bins)) if self._slides or bins[place].size]
        if later:
            self._set_range(first + self._slides, later[0], is_open=not self._slides)
        if len(later) < 2:
            self.pause()


def _bins_for(graph: Graph, ready: Ready, key: str, others: Filters, members: Mask, ties: Ties | None) -> list[Bin]:
    """Of what the view would show with no range. For a projection, of the records that it rests on."""
    if ties:
        edges = ties.passing(others, ready).edges
        nodes = np.zeros(len(graph.nodes), bool)
        nodes[graph.source[edges]] = nodes[graph.target[edges]] = True
    else:
        nodes = others.nodes(graph, ready) & members
        edges = others.edges(graph, ready) & nodes.take(graph.source) & nodes.take(graph.target)
    dates = dates_of(ready[key])[edges if keys.is_of_edges(key) else nodes]
    return bins_of(dates[~np.isnan(dates)], of_dates=True, most=_MOST_BARS)
