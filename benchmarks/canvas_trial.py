"""One graph in the real pane, from its first layout to browsing it. Times are in milliseconds."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.graphs import graph_of
from benchmarks.measuring import memory_mib
from khive_desktop.analysis import worker
from khive_desktop.gui.app import application
from khive_desktop.gui.features.map.navigator import FLOOD
from khive_desktop.gui.features.map.pane import GraphPane
from khive_desktop.gui.kit import theme
from khive_desktop.gui.platform.interpreter import favour_the_window
from khive_desktop.gui.platform.loop import WindowLoop
from khive_desktop.gui.state.camera import Camera
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Graph

SIZE = (1600, 1000)
_NEAREST_SCALE = 100
_LEGS, _STEPS_PER_LEG = 6, 24
_FRAME_SECONDS = 1 / 60
_TICK_SECONDS = 0.002
_BETWEEN_CLICKS = 0.15
_EXPANSIONS = 40


@dataclass
class Trial:
    """`stalls` and `clicks` are from the layout. An expansion is timed until its nodes show, then their labels."""

    layout: float = 0
    stalls: list[float] = field(default_factory=list)
    clicks: list[float] = field(default_factory=list)
    saved_view: float = 0
    frames: list[float] = field(default_factory=list)
    sharp_frames: list[float] = field(default_factory=list)
    expansions: list[float] = field(default_factory=list)
    labelled_expansions: list[float] = field(default_factory=list)
    graph_item_frames: list[float] = field(default_factory=list)
    window_megabytes: float = 0
    worker_megabytes: float = 0


class Paints(QObject):
    """Times the paints of a widget. Each posts an event, which arrives once its pixels have gone to the screen."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._awaited: tuple[Callable[[], bool], asyncio.Future[float]] | None = None
        self._painted: list[asyncio.Future[float]] = []
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self._awaited and self._awaited[0]():
            self._painted.append(self._awaited[1])
            self._awaited = None
            QApplication.postEvent(self, QEvent(QEvent.Type.User), Qt.EventPriority.HighEventPriority.value)
        return False

    def customEvent(self, event: QEvent) -> None:
        if not (painted := self._painted.pop(0)).cancelled():
            painted.set_result(time.perf_counter())

    async def time(self, act: Callable[[], object], done: Callable[[], bool] = lambda: True) -> float:
        """Milliseconds from `act` until the first paint that begins with `done()` true is on screen."""
        began, painted = time.perf_counter(), asyncio.get_running_loop().create_future()
        self._awaited = done, painted
        act()
        return 1000 * (await painted - began)


def trial(name: str, *, baseline: bool) -> Trial:
    """It needs a process of its own, for the application and for a true peak of memory."""
    app = application()
    favour_the_window()
    theme.apply(app, theme.LIGHT)
    with asyncio.Runner(loop_factory=lambda: WindowLoop(app)) as runner:
        return runner.run(_measure(graph_of(name), baseline=baseline))


async def _measure(graph: Graph, *, baseline: bool) -> Trial:
    result, view = Trial(), GraphView()
    pane = GraphPane(view)
    pane.canvas.setFixedSize(*SIZE)
    pane.show()
    await pane.settled()
    paints = Paints(pane.mouse_target)

    await _lay_out(pane, paints, graph, result)
    result.worker_megabytes = await worker.run_in_worker(memory_mib)
    view.select([])
    state, xy = view.state(), view.places.xy.copy()
    view.set_graph(Graph.empty())
    view.restore(None)
    await pane.settled()

    def open_saved() -> None:
        view.set_graph(graph)
        view.restore(state)

    result.saved_view = await paints.time(open_saved, lambda: pane.canvas.renderer.is_sharp)
    await pane.settled()
    cameras = await pan_and_zoom(pane, paints, result)
    result.window_megabytes = memory_mib()
    await _expand(pane, paints, result)
    pane.shutdown()
    pane.close()
    worker.shutdown()
    if baseline:
        result.graph_item_frames = await _graph_item_frames(graph, xy, cameras[::6])
    return result


async def _lay_out(pane: GraphPane, paints: Paints, graph: Graph, result: Trial) -> None:
    """From handing the graph over until the picture is at rest, with a user who clicks all the while."""

    async def watch() -> None:
        while True:
            began = time.perf_counter()
            await asyncio.sleep(_TICK_SECONDS)
            result.stalls.append(1000 * (time.perf_counter() - began - _TICK_SECONDS))

    async def click() -> None:
        while True:
            due = time.perf_counter() + _BETWEEN_CLICKS
            await asyncio.sleep(_BETWEEN_CLICKS)
            if len(scene := pane.view.scene):
                at = pane.screen_point(int(scene.seq[len(result.clicks) % 20]))
                await paints.time(partial(QTest.mouseClick, pane.mouse_target, Qt.MouseButton.LeftButton, pos=at))
                result.clicks.append(1000 * (time.perf_counter() - due))

    watching, clicking = asyncio.create_task(watch()), asyncio.create_task(click())
    await asyncio.sleep(0)
    began = time.perf_counter()
    pane.view.set_graph(graph)
    await pane.settled()
    result.layout = 1000 * (time.perf_counter() - began)
    watching.cancel()
    clicking.cancel()


async def pan_and_zoom(pane: GraphPane, paints: Paints, result: Trial) -> list[Camera]:
    renderer, cameras = pane.canvas.renderer, []

    def is_sharp() -> bool:
        return renderer.frame.is_labelled and renderer.frame.order.seen.camera == pane.canvas.camera

    for leg in tour(pane):
        for step in leg:
            stepped = time.perf_counter()
            result.frames.append(await paints.time(step))
            cameras.append(pane.canvas.camera)
            await asyncio.sleep(_FRAME_SECONDS - result.frames[-1] / 1000)
        waited = 1000 * (time.perf_counter() - stepped)
        result.sharp_frames.append(waited + await paints.time(pane.mouse_target.update, is_sharp))
        await pane.settled()
    return cameras


def tour(pane: GraphPane) -> Iterator[Iterator[Callable[[], object]]]:
    """Legs of mouse events: in from the whole graph to a hub and out again, with a drag after each zoom."""
    send = partial(QApplication.sendEvent, pane.mouse_target)
    none, plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    middle, hub = Qt.MouseButton.MiddleButton, int(pane.view.scene.seq[0])
    notches = math.log(_NEAREST_SCALE / pane.canvas.camera.scale, 1.3) / (_LEGS * _STEPS_PER_LEG)

    def zoom(sign: int) -> Iterator[Callable[[], object]]:
        at, turn = QPointF(pane.screen_point(hub)), QPoint(0, round(120 * notches * sign))
        for _ in range(_STEPS_PER_LEG):
            yield partial(send, QWheelEvent(at, at, turn, turn, none, plain, Qt.ScrollPhase.ScrollUpdate, False))

    def drag() -> Iterator[Callable[[], object]]:
        def event(kind: QEvent.Type, step: int) -> QMouseEvent:
            angle = math.tau * step / _STEPS_PER_LEG
            at = QPointF(800 + 200 * math.sin(angle), 300 + 200 * (1 - math.cos(angle)))
            return QMouseEvent(kind, at, at, middle, middle, plain)

        send(event(QEvent.Type.MouseButtonPress, 0))
        for step in range(1, _STEPS_PER_LEG + 1):
            yield partial(send, event(QEvent.Type.MouseMove, step))
        send(event(QEvent.Type.MouseButtonRelease, 0))

    for sign in (1, -1):
        for _ in range(_LEGS):
            yield zoom(sign)
            yield drag()


async def _expand(pane: GraphPane, paints: Paints, result: Trial) -> None:
    """Walks outwards from one node, in a view that starts with it alone."""
    view, renderer, random = pane.view, pane.canvas.renderer, np.random.default_rng(0)
    expand = next(command.run for command in pane.commands() if command.id == "canvas.expand")

    def shows_scene() -> bool:
        # As the paint itself is about to.
        renderer.draw_if_cheap()
        return renderer.frame is not None and renderer.frame.order.seen.scene is view.scene

    view.show_only(view.scene.seq[len(view.scene) // 50 :][:1])
    for _ in range(_EXPANSIONS):
        hidden = view.scene.hidden_neighbours
        view.select([random.choice(view.scene.seq[(hidden > 0) & (hidden <= FLOOD)])])
        await pane.settled()
        began = time.perf_counter()
        result.expansions.append(await paints.time(expand, shows_scene))
        await paints.time(pane.mouse_target.update, lambda: renderer.frame.is_labelled)
        result.labelled_expansions.append(1000 * (time.perf_counter() - began))


async def _graph_item_frames(graph: Graph, xy: np.ndarray, cameras: list[Camera]) -> list[float]:
    """At its fastest: no labels, no antialiasing, one pen and one symbol."""
    window, box = pg.GraphicsView(), pg.ViewBox(invertY=True)
    window.setCentralItem(box)
    box.addItem(pg.GraphItem(pos=xy, adj=np.stack([graph.source, graph.target], axis=1), size=4, symbolPen=None))
    window.setFixedSize(*SIZE)
    paints, frames = Paints(window.viewport()), []
    await paints.time(window.show)
    for camera in cameras:
        shown = QRectF(QPointF(*camera.to_world((0, 0), SIZE)), QPointF(*camera.to_world(SIZE, SIZE)))
        frames.append(await paints.time(partial(_show_range, window, box, shown)))
    window.close()
    return frames


def _show_range(window: pg.GraphicsView, box: pg.ViewBox, shown: QRectF) -> None:
    box.setRange(shown, padding=0)
    window.viewport().update()
