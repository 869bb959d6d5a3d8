"""Everything but the text: regions, edges and nodes.

Painting is a generator that yields every few milliseconds, so the canvas can spread it between the user's events.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from khive_desktop.gui.features.map.drawing.edges import paint_edges, thinning
from khive_desktop.gui.features.map.drawing.inks import Inks, faded, neutral
from khive_desktop.gui.features.map.drawing.labels import Label
from khive_desktop.gui.features.map.drawing.primitives import (
    NOTE_SHAPE,
    RIM,
    Looks,
    by_ink,
    draw_lines,
    draw_nodes,
    draw_rims,
    draw_shape,
    draw_specks,
    draw_sprites,
    pen,
    polygon,
)
from khive_desktop.gui.features.map.projection import NAMED_RADIUS, Lengths, Projection, Spots
from khive_desktop.gui.features.map.regions import Region
from khive_desktop.gui.kit.marks import hue, style_of_kind
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.scene import MAP_FROM_NODES, Index

_MOST_SHAPES = 4500
_SMALLEST_SHAPE = 0.8
_SPRITES_FROM = 200
_MOST_SPECKS = 45_000
_SHAPES_PER_SLICE = 1500
_FACETS_SHOW_FROM = 200
_RIM_IN_PRINT = 0.3


def paint_picture(painter: QPainter, seen: Projection, inks: Inks, regions: list[Region]) -> Iterator[None]:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(0, 0, int(seen.size[0]) + 1, int(seen.size[1]) + 1, QColor(inks.theme.canvas))
    yield from paint_regions(painter, seen, inks.theme, regions)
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


def paint_regions(painter: QPainter, seen: Projection, theme: Theme, regions: list[Region]) -> Iterator[None]:
    for region in regions_in_sight(seen, regions):
        if strength := _region_strength(seen, region):
            _paint_region(painter, seen, region, theme, strength)
            yield


def paint_nodes(
    painter: QPainter, seen: Projection, inks: Inks, nodes: Index, smallest: float = _SMALLEST_SHAPE
) -> None:
    radii = np.maximum(seen.radii(nodes), smallest)
    looks = _looks(seen, inks, nodes)
    is_crowd = len(nodes) >= _SPRITES_FROM and not seen.is_for_print
    (draw_sprites if is_crowd else draw_nodes)(painter, seen.at(nodes), radii, looks)
    if seen.map_strength < 1:
        pinned = seen.scene.pinned[nodes]
        _paint_pins(painter, seen.at(nodes[pinned]), radii[pinned], inks.theme)


def paint_halos(painter: QPainter, seen: Projection, inks: Inks, nodes: Index) -> None:
    """In print these lie under all nodes, since the wide rims of a close stack would blot out all but its top."""
    draw_rims(painter, seen.at(nodes), seen.radii(nodes), _looks(seen, inks, nodes))


def _looks(seen: Projection, inks: Inks, nodes: Index) -> Looks:
    scene = seen.scene
    shapes = [*(style_of_kind(kind, scene.graph.vocabulary).shape for kind in scene.kind.values), NOTE_SHAPE]
    shape = np.where(scene.is_note[nodes], len(shapes) - 1, scene.kind.codes[nodes])
    rim = _RIM_IN_PRINT if seen.is_for_print else RIM
    return Looks(shapes, shape, inks.colours, inks.of_node[nodes], QColor(inks.theme.canvas), rim)


def _paint_pins(painter: QPainter, spots: Spots, radii: Lengths, theme: Theme) -> None:
    lean = -0.6 - 0.8j
    heads = spots + lean * (radii + 6)
    draw_lines(painter, spots + lean * radii * 0.3, heads, pen(theme.text, 1.3))
    for head in heads.tolist():
        draw_shape(painter, head, 3.0, "circle", QColor(theme.danger))


def paint_named_nodes(painter: QPainter, seen: Projection, inks: Inks, labels: list[Label]) -> None:
    """Lifts the nodes that have a name out of the specks around them."""
    nodes = seen.scene.nodes_of(label.key[1] for label in labels if label.key[0] == "name")
    paint_nodes(painter, seen, inks, nodes[seen.radii(nodes) < NAMED_RADIUS], NAMED_RADIUS)


def regions_in_sight(seen: Projection, regions: list[Region]) -> list[Region]:
    near = seen.unproject(0)
    far = seen.unproject(complex(*seen.size))
    return [
        region
        for region in regions
        for (left, top), (right, bottom) in [region.bounds]
        if left < far.real and right > near.real and top < far.imag and bottom > near.imag
    ]


def region_span(seen: Projection, region: Region) -> float:
    return math.sqrt(region.area) * seen.camera.scale


def region_colour(seen: Projection, region: Region, theme: Theme) -> str:
    """Regions go grey while colour means something else, unless shapes are large enough to say that too."""
    colouring = seen.scene.colouring
    is_tinted = colouring == "community" or (colouring == "kind" and len(seen.scene) < MAP_FROM_NODES)
    own = seen.scene.hue_of(region.community.number)
    return hue(own, theme) if is_tinted and own is not None else neutral(theme)


def _region_strength(seen: Projection, region: Region) -> float:
    """A region fades as the user comes so close that it would fill the screen."""
    return seen.region_strength * float(np.interp(region_span(seen, region), (450, 1300), (1, 0)))


def _paint_region(painter: QPainter, seen: Projection, region: Region, theme: Theme, strength: float) -> None:
    colour = region_colour(seen, region, theme)
    shores = []
    ground = QPainterPath()
    for outline in region.outlines:
        shore = seen.project(outline[:, 0] + 1j * outline[:, 1])
        if region_span(seen, region) > _FACETS_SHOW_FROM:
            shore = _with_corners_cut(shore)
        shores.append(polygon(np.append(shore, shore[0])))
        ground.addPolygon(shores[-1])
    # The shore hides the steps of so faint a fill, and smoothing them would double its cost.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillPath(ground, faded(colour, 0.13 * strength))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(faded(colour, 0.5 * strength**2 * thinning(painter, seen)), seen.hairline))
    for shore in shores:
        painter.drawPolyline(shore)


def _with_corners_cut(ring: Spots) -> Spots:
    onward = np.roll(ring, -1) - ring
    return np.stack([ring + onward / 4, ring + 3 * onward / 4], axis=1).ravel()
