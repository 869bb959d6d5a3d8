"""A view laid out on a sheet, ready to be painted on any device."""

from __future__ import annotations

import copy
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter

from khive_desktop.gui.features.map.drawing import ground, legend
from khive_desktop.gui.features.map.drawing.edges import paint_arrows, paint_edges
from khive_desktop.gui.features.map.drawing.inks import Inks, faded
from khive_desktop.gui.features.map.drawing.overlay import MOST_RINGS, ring_radii
from khive_desktop.gui.features.map.drawing.picture import paint_halos, paint_nodes, paint_regions
from khive_desktop.gui.features.map.drawing.plates import wrapped
from khive_desktop.gui.features.map.drawing.primitives import by_ink, pen, point, polygon
from khive_desktop.gui.features.map.figure.naming import Naming
from khive_desktop.gui.features.map.figure.sheet import Print, Sheet
from khive_desktop.gui.features.map.regions import Region, find_regions
from khive_desktop.gui.kit.marks import HUES
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.camera import Camera, Pair
from khive_desktop.gui.state.scene import Index, Scene
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput

_HAIRLINE = 0.4
_SHAPED_FROM = 2.2
_SMALLEST_DOT = 0.45
_MOST_DOTS = 200_000
_DOTS_PER_SLICE = 1500
_SHAPES_PER_SLICE = 150
_FITTINGS = 3
_MOST_KEYED = 12


@dataclass(frozen=True)
class Figure:
    """It has its own copy of the view, which may change while this is painted. The `core` is highlighted."""

    sheet: Sheet
    seen: Print
    arrangement: Arrangement
    regions: list[Region]
    core: Index
    core_edges: Index
    naming: Naming
    key: list[legend.Placed]

    def paint(self, painter: QPainter) -> Iterator[None]:
        """In the sheet's units."""
        seen, colours = copy.copy(self.seen), self.sheet.colours
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        seen.hairline = 0 if is_raster else _HAIRLINE
        inks = Inks.of(seen.scene, colours)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, *self.sheet.units).adjusted(0, 0, 1, 1), QColor(colours.canvas))
        yield from paint_regions(painter, seen, colours, self.regions)
        ground.paint_lines(painter, seen, self.arrangement, colours)
        yield from paint_edges(painter, seen, inks)
        ground.paint_words(painter, seen, self.arrangement, colours)
        yield from self._paint_nodes(painter, inks)
        self._paint_lines_to_labels(painter)
        named = np.array(sorted(self.naming.named, reverse=True), np.intp)
        paint_nodes(painter, seen, inks, named)
        self._paint_highlight(painter, inks)
        for plate, (left, top, *_), _ in (*self.naming.others, *self.naming.named.values()):
            painter.translate(left, top)
            plate.paint(painter)
            painter.translate(-left, -top)
            yield
        ground.paint_axis(painter, seen, self.arrangement, colours)
        self._paint_key(painter)

    def _paint_nodes(self, painter: QPainter, inks: Inks) -> Iterator[None]:
        """Those too small to have a shape are dots, which take far less of a file."""
        seen = self.seen
        radii = np.maximum(seen.radii(seen.nodes), _SMALLEST_DOT)
        is_dot = radii <= _SHAPED_FROM
        dots = np.flatnonzero(is_dot)[:: 1 + int(is_dot.sum()) // _MOST_DOTS]
        for ink, chosen in by_ink(inks.of_node[seen.nodes[dots]]):
            for piece in np.array_split(dots[chosen], 1 + len(chosen) // _DOTS_PER_SLICE):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(inks.colours[ink])
                for at, radius in zip(polygon(seen.at(seen.nodes[piece])).toList(), radii[piece].tolist(), strict=True):
                    painter.drawEllipse(at, radius, radius)
                yield
        shaped = seen.nodes[~is_dot][::-1]
        for paint in (paint_halos, paint_nodes):
            for piece in np.array_split(shaped, 1 + len(shaped) // _SHAPES_PER_SLICE):
                paint(painter, seen, inks, piece)
                yield

    def _paint_highlight(self, painter: QPainter, inks: Inks) -> None:
        """In the colour of text, which no node has, and which stands out in grey print too."""
        seen, colours = self.seen, self.sheet.colours
        paint_arrows(painter, seen, self.core_edges, faded(colours.canvas, 0.8), 4.4, faded(colours.canvas, 0))
        paint_arrows(painter, seen, self.core_edges, QColor(colours.text), 2.2, QColor(colours.text))
        painter.setPen(pen(colours.text, 1.6))
        painter.setBrush(QColor(colours.canvas))
        for spot, radius in zip(seen.at(self.core).tolist(), ring_radii(seen, self.core).tolist(), strict=True):
            painter.drawEllipse(point(spot), radius, radius)
        paint_nodes(painter, seen, inks, self.core)

    def _paint_lines_to_labels(self, painter: QPainter) -> None:
        colours = self.sheet.colours
        lines = [QLineF(*map(point, each.line)) for each in self.naming.named.values() if each.line]
        for stroke in (pen(faded(colours.canvas, 0.7), 2), pen(colours.text, 0.6)) if lines else ():
            painter.setPen(stroke)
            painter.drawLines(lines)

    def _paint_key(self, painter: QPainter) -> None:
        if self.key:
            below = QPointF(0, self.seen.size[1])
            corner = QPointF(*self.sheet.units) + QPointF(1, 1)
            painter.fillRect(QRectF(below, corner), QColor(self.sheet.colours.canvas))
            painter.translate(below)
            for placed in self.key:
                placed.paint(painter)
            painter.translate(-below)


def compose(view: GraphView, sheet: Sheet) -> Generator[None, None, Figure]:
    scene = copy.copy(view.scene)
    scene.pinned = np.zeros(len(scene), bool)
    if sheet.has_legend and scene.colouring == "community":
        scene.colour_only(_distinct_hues(scene.largest_communities(_MOST_KEYED)))
    arrangement = copy.copy(view.arrangement)
    marked = [*view.selection, *view.selected_ties] if sheet.has_highlight else []
    core, core_edges = scene.nodes_of(marked), scene.edges_of(marked)
    if max(len(core), len(core_edges)) > MOST_RINGS:
        core, core_edges = core[:0], core_edges[:0]
    seen, key = _fitted(view, scene, sheet, has_path=len(core_edges) > 0)
    yield
    # A region that is neither named nor keyed would be a riddle.
    wants_regions = sheet.has_region_titles or scene.colouring == "community"
    has_regions = wants_regions and seen.region_strength and arrangement.by_force
    regions = (yield from find_regions(scene)) if has_regions else []
    seen.covered = ground.text_boxes(seen, arrangement, sheet.colours)
    naming = Naming(seen, sheet, core, core_edges)
    yield from naming.work(regions)
    return Figure(sheet, seen, arrangement, regions, core, core_edges, naming, key)


def _distinct_hues(communities: list[int]) -> dict[int, int]:
    """A colour in a legend must mean one thing. Each keeps its hue of the screen, unless an earlier one has that."""
    owners: dict[int, int] = {}
    for number in communities:
        owners.setdefault(number % len(HUES), number)
    free = [hue for hue in range(len(HUES)) if hue not in owners]
    displaced = [number for number in communities if number not in owners.values()]
    return {number: hue for hue, number in owners.items()} | dict(zip(displaced, free, strict=False))


def _fitted(view: GraphView, scene: Scene, sheet: Sheet, *, has_path: bool) -> tuple[Print, list[legend.Placed]]:
    """The legend's height depends on the size of the nodes, and that on the room which the legend leaves."""
    (width, height), colours = sheet.units, sheet.colours
    key = legend.Legend.of(scene, colours, figure_width=round(width)) if sheet.has_legend else legend.Legend(())
    if has_path and sheet.has_legend:
        path = legend.Entry("line", colours.text, wrapped("path", 11, colours.text, 80, 1)[0])
        key = legend.Legend((*key.entries, path), key.sizes)
    taken = 0.0
    for _ in range(_FITTINGS):
        size = width, height - taken
        seen = Print(scene, _camera(view, scene, sheet, size), size)
        placed, needed = key.in_rows(seen, width)
        taken = max(taken, needed + GAP_M * bool(placed))
        if taken > 0.6 * height:
            raise InvalidInput("the legend leaves no room for the graph; choose a larger size, or smaller text")
    return seen, placed


def _is_fitted(view: GraphView, camera: Camera) -> bool:
    """Then the screen's shape need not leave its margins on a sheet of another."""
    is_close = camera.scale > 0.9 * Camera.fitting(view.extent, view.viewport).scale
    spots = camera.to_screen(view.extent, view.viewport)
    return is_close and bool(((spots >= 0) & (spots <= view.viewport)).all())


def _camera(view: GraphView, scene: Scene, sheet: Sheet, size: Pair) -> Camera:
    if view.camera and not sheet.shows_all and not _is_fitted(view, view.camera):
        shrinking = min(size[0] / view.viewport[0], size[1] / view.viewport[1])
        return Camera(view.camera.x, view.camera.y, view.camera.scale * shrinking)
    points = view.extent
    camera = Camera.fitting(points, size)
    for _ in range(_FITTINGS if view.arrangement.markings else 0):
        seen = Print(scene, camera, size)
        boxes = (ground.text_box(seen, each, sheet.colours) for each in view.arrangement.markings)
        corners = [camera.to_world(at.toTuple(), size) for box in boxes for at in (box.topLeft(), box.bottomRight())]
        camera = Camera.fitting(np.vstack([points, corners]), size)
    return camera
