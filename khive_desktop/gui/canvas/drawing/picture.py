"""Everything but the text: regions, edges and nodes.

Painting is a generator that yields every few milliseconds, so the canvas can spread it between the user's events.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from khive_desktop.gui.canvas.drawing.edges import paint_edges
from khive_desktop.gui.canvas.drawing.inks import Inks, faded, hue, neutral
from khive_desktop.gui.canvas.drawing.primitives import (
    NOTE_SHAPE,
    by_ink,
    draw_lines,
    draw_shapes,
    draw_specks,
    pen,
    polygon,
)
from khive_desktop.gui.canvas.projection import Lengths, Projection, Spots
from khive_desktop.gui.canvas.regions import Region
from khive_desktop.gui.canvas.scene import Index
from khive_desktop.gui.theme import Theme, kind_style

_MOST_SHAPES = 4500
_SMALLEST_SHAPE = 0.8
_MOST_SPECKS = 60_000
_SHAPES_PER_SLICE = 250


def paint_picture(painter: QPainter, seen: Projection, inks: Inks, regions: list[Region]) -> Iterator[None]:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(0, 0, int(seen.size[0]) + 1, int(seen.size[1]) + 1, QColor(inks.theme.canvas))
    for region in regions:
        if strength := region_strength(seen, region):
            _paint_region(painter, seen, region, inks.theme, strength)
            yield
    yield from paint_edges(painter, seen, inks)

    leading = seen.nodes[:_MOST_SHAPES]
    shaped = leading[(seen.radii(leading) >= _SMALLEST_SHAPE) | (len(seen.nodes) < _MOST_SHAPES / 4)]
    specks = seen.nodes[len(shaped) :]
    specks = specks[:: 1 + len(specks) // _MOST_SPECKS]
    strength = float(np.interp(seen.camera.scale, (0.5, 4), (0.5, 1.0)))
    for ink, chosen in by_ink(inks.of_node[specks]):
        draw_specks(painter, seen.spots[specks[chosen]], faded(inks.colours[ink], strength))
        yield
    for piece in np.array_split(shaped[::-1], 1 + len(shaped) // _SHAPES_PER_SLICE):
        paint_nodes(painter, seen, inks, piece)
        yield


def paint_nodes(
    painter: QPainter, seen: Projection, inks: Inks, nodes: Index, smallest: float = _SMALLEST_SHAPE
) -> None:
    scene = seen.scene
    shape_of_kind = [kind_style(kind).shape for kind in scene.kind.values]
    kinds = zip(scene.kind.codes[nodes].tolist(), scene.is_note[nodes].tolist(), strict=True)
    shapes = [NOTE_SHAPE if is_note else shape_of_kind[kind] for kind, is_note in kinds]
    colours = [inks.colours[ink] for ink in inks.of_node[nodes].tolist()]
    radii = np.maximum(seen.radii(nodes), smallest)
    draw_shapes(painter, seen.at(nodes), radii, shapes, colours, QColor(inks.theme.canvas))
    if seen.map_strength < 1:
        pinned = scene.pinned[nodes]
        _paint_pins(painter, seen.at(nodes[pinned]), radii[pinned], inks.theme)


def _paint_pins(painter: QPainter, spots: Spots, radii: Lengths, theme: Theme) -> None:
    lean = -0.6 - 0.8j
    heads = spots + lean * (radii + 6)
    draw_lines(painter, spots + lean * radii * 0.3, heads, pen(theme.text, 1.3))
    count = len(heads)
    draw_shapes(painter, heads, np.full(count, 3.0), ["circle"] * count, [QColor(theme.danger)] * count, None)


def region_colour(seen: Projection, region: Region, theme: Theme) -> str:
    """Regions go grey while colour means something else."""
    return hue(region.community.number, theme) if seen.scene.colouring == "community" else neutral(theme)


def region_strength(seen: Projection, region: Region) -> float:
    """A region fades as the user comes so close that it would fill the screen."""
    return seen.map_strength * float(np.interp(math.sqrt(region.area) * seen.camera.scale, (450, 1300), (1, 0)))


def _paint_region(painter: QPainter, seen: Projection, region: Region, theme: Theme, strength: float) -> None:
    colour, shores = region_colour(seen, region, theme), []
    ground = QPainterPath()
    for outline in region.outlines:
        shore = seen.project(outline[:, 0] + 1j * outline[:, 1])
        shores.append(polygon(np.append(shore, shore[0])))
        ground.addPolygon(shores[-1])
    painter.fillPath(ground, faded(colour, 0.13 * strength))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(faded(colour, 0.5 * strength * painter.device().devicePixelRatio()), 0))
    for shore in shores:
        painter.drawPolyline(shore)
