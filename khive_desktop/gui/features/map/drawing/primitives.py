"""Lines, specks, arrowheads and node shapes, drawn from arrays."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPixmap, QPolygonF, QTransform

from khive_desktop.gui.features.map.projection import Lengths, Spots
from khive_desktop.gui.kit import glyphs
from khive_desktop.gui.kit.marks import ICON_SHAPE
from khive_desktop.gui.kit.theme import Shape
from khive_desktop.gui.state.scene import Index

NOTE_SHAPE = "note"
HAIRLINE = 0.0
RIM = 1.2
_SHAPED_FROM = 2.2
_RIMMED_FROM = 2.6
_SPRITE_SIZES_A_PIXEL = 4


@dataclass(frozen=True)
class Looks:
    """Node `i` is `shapes[shape[i]]` in `colours[ink[i]]`, with a `rim` that parts it from whatever lies behind."""

    shapes: list[str]
    shape: NDArray[np.integer]
    colours: list[QColor]
    ink: NDArray[np.uint8]
    rim: QColor
    rim_width: float


def point(spot: complex) -> QPointF:
    return QPointF(spot.real, spot.imag)


def pen(colour: QColor | str, width: float, *, dashed: bool = False) -> QPen:
    made = QPen(QBrush(QColor(colour)), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setDashPattern([3.5, 3.0])
    return made


def by_ink(inks: NDArray[np.uint8]) -> Iterator[tuple[int, Index]]:
    """Each ink in use, and where it occurs."""
    order = np.argsort(inks, kind="stable")
    ends = np.cumsum(np.bincount(inks))
    for ink, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if end > start:
            yield ink, order[start:end]


def draw_lines(painter: QPainter, start: Spots, end: Spots, with_pen: QPen) -> None:
    if len(start):
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        lines.resize(len(start))
        ends = lines.ndarray().view(np.complex128)
        ends[:, 0] = start
        ends[:, 1] = end
        painter.setPen(with_pen)
        painter.drawLines(*lines.drawargs())


def draw_specks(painter: QPainter, spots: Spots, colour: QColor) -> None:
    painter.setPen(QPen(colour, HAIRLINE))
    painter.drawPoints(polygon(spots))


def polygon(spots: Spots) -> QPolygonF:
    made: QPolygonF = pg.functions.create_qpolygonf(len(spots))
    pg.functions.ndarray_from_qpolygonf(made).view(np.complex128)[:, 0] = spots
    return made


def draw_arrowheads(painter: QPainter, tips: Spots, headings: Spots, length: float, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    outline = np.array([0, -1 + 0.42j, -0.78, -1 - 0.42j]) * length
    head = polygon(outline)
    corners = pg.functions.ndarray_from_qpolygonf(head).view(np.complex128)[:, 0]
    for placed in tips[:, None] + headings[:, None] * outline:
        corners[:] = placed
        painter.drawPolygon(head)


def draw_shape(painter: QPainter, spot: complex, radius: float, shape: str, colour: QColor) -> None:
    _fill(painter, spot, radius, shape if radius > _SHAPED_FROM else "circle", colour)


def _draw_rim(painter: QPainter, spot: complex, radius: float, shape: str, colour: QColor, width: float) -> None:
    if radius > _RIMMED_FROM:
        # An icon has holes, through which the edges that meet at its centre would show.
        _fill(painter, spot, radius + width, "circle" if shape.startswith(ICON_SHAPE) else shape, colour)


def _fill(painter: QPainter, spot: complex, radius: float, shape: str, colour: QColor) -> None:
    base = painter.transform()
    painter.setTransform(QTransform(radius, 0, 0, radius, spot.real, spot.imag) * base)
    painter.fillPath(shape_path(shape), colour)
    painter.setTransform(base)


def draw_nodes(painter: QPainter, spots: Spots, radii: Lengths, looks: Looks) -> None:
    rows = zip(spots.tolist(), radii.tolist(), looks.shape.tolist(), looks.ink.tolist(), strict=True)
    for spot, radius, shape, ink in rows:
        _draw_rim(painter, spot, radius, looks.shapes[shape], looks.rim, looks.rim_width)
        draw_shape(painter, spot, radius, looks.shapes[shape], looks.colours[ink])


def draw_rims(painter: QPainter, spots: Spots, radii: Lengths, looks: Looks) -> None:
    """At their full width, and without their nodes."""
    for spot, radius, shape in zip(spots.tolist(), radii.tolist(), looks.shape.tolist(), strict=True):
        _draw_rim(painter, spot, radius, looks.shapes[shape], looks.rim, RIM)


def draw_sprites(painter: QPainter, spots: Spots, radii: Lengths, looks: Looks) -> None:
    """`draw_nodes` for a crowd: copies of a few small pictures, each put on the nearest pixel of the device."""
    sharpness = painter.device().devicePixelRatio()
    size = np.rint(radii * _SPRITE_SIZES_A_PIXEL).astype(np.int64)
    shape = np.where(radii > _SHAPED_FROM, looks.shape, 0)
    _, firsts, look = np.unique((size << 24) + (shape << 8) + looks.ink, return_index=True, return_inverse=True)
    sprites = [
        _sprite(
            float(size[node]) / _SPRITE_SIZES_A_PIXEL,
            looks.shapes[shape[node]] if radii[node] > _SHAPED_FROM else "circle",
            looks.colours[looks.ink[node]].name(),
            looks.rim.name(),
            sharpness,
        )
        for node in firsts.tolist()
    ]
    corners = spots * sharpness - np.array([sprite.width() / 2 for sprite in sprites])[look] * (1 + 1j)
    corners = np.round(corners) / sharpness
    for corner, sprite in zip(polygon(corners).toList(), look.tolist(), strict=True):
        painter.drawPixmap(corner, sprites[sprite])


@lru_cache(maxsize=2048)
def _sprite(radius: float, shape: str, colour: str, rim: str, sharpness: float) -> QPixmap:
    side = 2 * math.ceil(1.42 * (radius + RIM) * sharpness) + 1
    made = QPixmap(side, side)
    made.setDevicePixelRatio(sharpness)
    made.fill(Qt.GlobalColor.transparent)
    with QPainter(made) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = (1 + 1j) * side / sharpness / 2
        _draw_rim(painter, middle, radius, shape, QColor(rim), RIM)
        draw_shape(painter, middle, radius, shape, QColor(colour))
    return made


@cache
def shape_path(shape: Shape | str) -> QPainterPath:
    """About the origin, and as heavy to the eye as a circle of radius 1."""
    if shape.startswith(ICON_SHAPE):
        return QTransform.fromScale(2.6, 2.6).map(glyphs.outline(shape.removeprefix(ICON_SHAPE)))
    path = QPainterPath()
    match shape:
        case "line":
            path.addRoundedRect(-1.3, -0.25, 2.6, 0.5, 0.25, 0.25)
        case "circle" | "ring":
            path.addEllipse(QPointF(), 1, 1)
            if shape == "ring":
                path.addEllipse(QPointF(), 0.5, 0.5)
        case "square":
            path.addRoundedRect(-0.9, -0.9, 1.8, 1.8, 0.3, 0.3)
        case "star":
            path = _rounded([corner * (1.36, 0.68)[i % 2] for i, corner in enumerate(_regular(10, 1))], 0.14)
        case "cross":
            arm = (-0.42 - 1.1j, 0.42 - 1.1j, 0.42 - 0.42j)
            path = _rounded([corner * 1j**turn for turn in range(4) for corner in arm], 0.22)
        case "note":
            path = _rounded([-0.85 - 0.85j, 0.85 - 0.85j, 0.85 + 0.25j, 0.25 + 0.85j, -0.85 + 0.85j], 0.12)
            path.addRect(-0.5, -0.45, 1.0, 0.2)
            path.addRect(-0.5, -0.03, 0.62, 0.2)
        case _:
            corners, reach = {"triangle": (3, 1.42), "diamond": (4, 1.28), "pentagon": (5, 1.14), "hexagon": (6, 1.1)}[
                shape
            ]
            path = _rounded(_regular(corners, reach), 0.15)
    return path


def _regular(corners: int, reach: float) -> list[complex]:
    return [cmath.rect(reach, math.tau * (corner / corners - 0.25)) for corner in range(corners)]


def _rounded(corners: list[complex], share: float) -> QPainterPath:
    path = QPainterPath(point(corners[-1] + (corners[0] - corners[-1]) * share))
    for index, corner in enumerate(corners):
        before = corners[index - 1]
        after = corners[(index + 1) % len(corners)]
        path.lineTo(point(corner + (before - corner) * share))
        path.quadTo(point(corner), point(corner + (after - corner) * share))
    path.closeSubpath()
    return path
