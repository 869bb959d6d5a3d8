"""Frame times of the real graph pane, against `pyqtgraph.GraphItem` in the same run. It needs a display.

python -m benchmarks.canvas [--growth] [--layouts FOLDER] [GRAPH ...]
"""

import argparse
import asyncio
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import orjson
import pyqtgraph as pg
import qasync
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.graphs import load
from khive_desktop.gui import theme
from khive_desktop.gui.canvas.arrangement import Arrangement
from khive_desktop.gui.canvas.camera import Camera
from khive_desktop.gui.canvas.layouts import lay_out_now
from khive_desktop.gui.canvas.navigator import FLOOD
from khive_desktop.gui.canvas.pane import GraphPane
from khive_desktop.gui.canvas.view_model import GraphView
from khive_desktop.model.graph import Coded, Edges, Graph, Nodes, ViewState
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate

SIZE = (1600, 1000)
_NEAREST_SCALE = 100
_LEGS, _STEPS_PER_LEG = 6, 24
_FRAME_SECONDS = 1 / 60
_EXPANSIONS = 20


class Paints(QObject):
    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._painted = asyncio.Event()
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._painted.set()
        return False

    async def time(self, act: Callable[[], object], done: Callable[[], bool] = lambda: True) -> float:
        """Milliseconds from `act` until a paint is on screen, with whatever else the loop did meanwhile."""
        began = time.perf_counter()
        self._painted.clear()
        act()
        await self._painted.wait()
        while not done():
            self._painted.clear()
            await self._painted.wait()
        return 1000 * (time.perf_counter() - began)


def graph_of(name: str) -> Graph:
    loaded = load(name)
    seq = np.arange(1, len(loaded.names) + 1) * SEQ_STRIDE
    nodes = Nodes(seq, Coded.of(loaded.kinds), np.array(loaded.names, object), Coded.of((tag,) for tag in loaded.tags))
    count, relation = len(loaded.source), Coded.of(loaded.relations)
    words = Coded(relation.codes, tuple(each.replace("_", " ") for each in relation.values))
    edge_seq = np.arange(count) * SEQ_STRIDE + Substrate.EDGE
    return Graph(
        nodes, Edges(edge_seq, seq[loaded.source], seq[loaded.target], relation, words, np.ones(count, np.float32))
    )


def laid_out(graph: Graph, kept: Path | None) -> ViewState:
    if kept and kept.exists():
        return Arrangement.from_json(orjson.loads(kept.read_bytes())).state()
    view = GraphView(graph)
    lay_out_now(view)
    if kept:
        kept.write_bytes(orjson.dumps(view.arrangement.to_json()))
    return view.state()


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


async def measure(name: str, layouts: Path | None, *, baseline: bool) -> dict[str, float]:
    graph = graph_of(name)
    state, view = laid_out(graph, layouts and layouts / f"{name}.json"), GraphView()
    pane = GraphPane(view)
    pane.canvas.setFixedSize(*SIZE)
    pane.show()
    await pane.settled()
    paints, renderer = Paints(pane.mouse_target), pane.canvas.renderer

    def open_saved() -> None:
        view.set_graph(graph)
        view.restore(state)

    figures = {"saved view to sharp frame": await paints.time(open_saved, lambda: renderer.is_sharp)}
    await pane.settled()

    frames, sharp, cameras = [], [], []
    for leg in tour(pane):
        for step in leg:
            stepped = time.perf_counter()
            frames.append(await paints.time(step))
            cameras.append(pane.canvas.camera)
            await asyncio.sleep(_FRAME_SECONDS - frames[-1] / 1000)
        if not renderer.is_sharp:
            await paints.time(lambda: None, lambda: renderer.is_sharp)
        sharp.append(1000 * (time.perf_counter() - stepped))
        await pane.settled()
    figures |= {"frame, median": np.median(frames), "frame, p95": np.percentile(frames, 95)}
    figures |= {"sharp after stopping, median": np.median(sharp), "sharp after stopping, longest": max(sharp)}
    xy = view.places.xy.copy()

    expansions = await _expansions(pane, paints)
    figures |= {"expand, median": np.median(expansions), "expand, longest": max(expansions)}
    pane.shutdown()
    pane.close()
    if baseline:
        theirs = await _graph_item_frames(graph, xy, cameras[::6])
        figures |= {"GraphItem frame, median": np.median(theirs), "GraphItem frame, p95": np.percentile(theirs, 95)}
    return figures


async def _expansions(pane: GraphPane, paints: Paints) -> list[float]:
    """From the command to the first sharp frame with the new nodes, walking outwards from one node."""
    view, random, times = pane.view, np.random.default_rng(0), []
    expand = next(command.run for command in pane.commands() if command.id == "canvas.expand")
    view.show_only(view.scene.seq[len(view.scene) // 50 :][:1])
    for _ in range(_EXPANSIONS):
        hidden = view.scene.hidden_neighbours
        view.select([random.choice(view.scene.seq[(hidden > 0) & (hidden <= FLOOD)])])
        await pane.settled()
        times.append(await paints.time(expand, partial(_shows_scene, pane)))
    return times


def _shows_scene(pane: GraphPane) -> bool:
    frame = pane.canvas.renderer.frame
    return frame is not None and frame.order.seen.scene is pane.view.scene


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


async def report(names: list[str], layouts: Path | None, *, growth: bool) -> None:
    for name in names:
        figures = await measure(name, layouts, baseline=True)
        print(f"\n{name}")
        for what, milliseconds in figures.items():
            print(f"  {what:32}{milliseconds:8.1f} ms")
        print(f"  {'p95 as a share of GraphItem':32}{figures['frame, p95'] / figures['GraphItem frame, p95']:8.2f}")
    if growth:
        small, large = [await measure(f"generated-{size}", layouts, baseline=False) for size in (100_000, 1_000_000)]
        print("\n100,000 nodes to 1,000,000")
        for what in small:
            print(f"  {what:32}{small[what]:8.1f} ms {large[what]:8.1f} ms {large[what] / small[what]:6.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help="by default wordnet and facebook-pages, unless --growth is given")
    parser.add_argument("--growth", action="store_true", help="compare generated graphs of two sizes")
    parser.add_argument("--layouts", type=Path, help="a folder that keeps layouts from one run to the next")
    options = parser.parse_args()
    names = options.graphs or ([] if options.growth else ["wordnet", "facebook-pages"])
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    theme.apply(app, theme.LIGHT)
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
        runner.run(report(names, options.layouts, growth=options.growth))


if __name__ == "__main__":
    main()
