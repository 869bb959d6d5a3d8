"""Edges: arrows where they are few, and a density of hairlines where they are many."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.features.map.drawing.inks import FAINT, NEUTRAL, NOTE, Inks, faded, mixed
from khive_desktop.gui.features.map.drawing.primitives import by_ink, draw_arrowheads, draw_lines, pen
from khive_desktop.gui.features.map.projection import ARROWS_FROM, Curves, Lengths, Projection, direction
from khive_desktop.gui.state.scene import Index

# Edges are banded by their length on screen, and a last band has those that only pass through. A band is as faint as
# it needs to be not to drown the picture, so long edges fade first.
_BAND_LIMITS = (14.0, 56.0, 220.0, 700.0)


class _Band(NamedTuple):
    """It may darken the share `cover` of the ground. Past `ink` pixels of line, more would show nothing new."""

    cover: float
    strongest: float
    ink: float


_BANDS = (
    _Band(0.10, 0.35, 450_000),
    _Band(0.10, 0.35, 400_000),
    _Band(0.08, 0.28, 400_000),
    _Band(0.05, 0.20, 300_000),
    _Band(0.03, 0.14, 200_000),
    _Band(0.01, 0.08, 120_000),
)
_INK_PER_LINE = 8
_INK_PER_SLICE = 120_000
_ARROW_INK = 130_000
_MOST_STROKED = 60
_EDGES_PER_SLICE = 100_000
# However many lines pile up, they stay this much paler than the nodes.
_DEEPEST = 0.5


def paint_edges(painter: QPainter, seen: Projection, inks: Inks) -> Iterator[None]:
    scene = seen.scene
    diagonal = abs(complex(*seen.size))
    banded: list[list[tuple[Index, Lengths]]] = [[] for _ in _BANDS]
    for first in range(0, len(scene.source), _EDGES_PER_SLICE):
        edges = seen.edges_crossing(slice(first, first + _EDGES_PER_SLICE))
        source = scene.source[edges]
        target = scene.target[edges]
        length = np.abs(seen.spots.take(source) - seen.spots.take(target))
        band = np.asarray(sum((length > limit).view(np.uint8) for limit in _BAND_LIMITS))
        band[~(seen.in_sight.take(source) | seen.in_sight.take(target))] = len(_BANDS) - 1
        for number, parts in enumerate(banded):
            chosen = np.flatnonzero(band == number)
            parts.append((edges[chosen], np.minimum(length[chosen], 0.6 * diagonal)))
        yield
    if not len(scene.source):
        return
    # Close up, an edge matters in itself, and not only as part of a density.
    ground = _ground(seen) * float(np.interp(seen.camera.scale, (8, 40), (1, 2)))
    firmest = float(np.interp(seen.camera.scale, (25, 70), (0.44, 0.54)))
    for parts, style in reversed(list(zip(banded, _BANDS, strict=True))):
        count = sum(len(edges) for edges, _ in parts)
        if not count:
            continue
        ink = max(sum(float(length.sum()) for _, length in parts), 1.0)
        alpha = style.cover * ground / ink
        is_few = ink + 40 * count < (_ARROW_INK / 8 if style is _BANDS[-1] else _ARROW_INK)
        if is_few and (seen.camera.scale >= ARROWS_FROM or len(scene.source) < 1000):
            edges = np.concatenate([edges for edges, _ in parts])
            yield from _paint_as_arrows(painter, seen, inks, edges, min(alpha, firmest, 0.1 + 2 * style.strongest))
        else:
            yield from _paint_as_density(painter, seen, inks, parts, alpha, style)
    paint_ties(painter, seen, np.arange(len(scene.tie_note))[:2000], faded(inks.colours[NOTE], 0.9), 1.2)


def thinning(painter: QPainter, seen: Projection) -> float:
    """How many hairlines go to a unit of width."""
    return 1 / seen.hairline if seen.hairline else painter.device().devicePixelRatio()


def _ground(seen: Projection) -> float:
    """How many pixels of the screen the graph spreads over."""
    x = seen.spots.real
    y = seen.spots.imag
    across = min(float(x.max()), seen.size[0]) - max(float(x.min()), 0)
    down = min(float(y.max()), seen.size[1]) - max(float(y.min()), 0)
    return max(across, 200) * max(down, 200)


def _edge_inks(seen: Projection, inks: Inks, edges: Index) -> NDArray[np.uint8]:
    scene = seen.scene
    source = inks.of_node.take(scene.source[edges])
    target = inks.of_node.take(scene.target[edges])
    is_tinted = (source == NOTE) | ((source == target) & (scene.colouring != "kind"))
    is_faint = (source == FAINT) | (target == FAINT)
    ink = np.where(is_faint, FAINT, np.where(is_tinted, source, NEUTRAL)).astype(np.uint8)
    if not inks.of_relation.any():
        return ink
    own = inks.of_relation.take(scene.graph.edges.own_relation.codes.take(scene.edge_rows[edges]))
    return np.where(own == NEUTRAL, ink, own)


def _paint_as_density(
    painter: QPainter, seen: Projection, inks: Inks, parts: list[tuple[Index, Lengths]], alpha: float, style: _Band
) -> Iterator[None]:
    scene = seen.scene
    sharpness = thinning(painter, seen)
    whole_cost = sum(float(length.sum()) * sharpness + len(length) * _INK_PER_LINE for _, length in parts)
    share = min(1.0, seen.patience * style.ink / max(whole_cost, 1.0))
    sample = []
    for edges, length in parts:
        kept = np.flatnonzero(scene.lot.take(edges) <= np.uint32(share * (2**32 - 1)))
        sample.append((edges[kept], length[kept] * sharpness + _INK_PER_LINE))
        yield
    edges, cost = map(np.concatenate, zip(*sample, strict=True))
    # A thin sample drawn at full strength would look like scratches, not like a density.
    alpha = min(alpha / share, style.strongest * (0.5 + 0.5 * share)) * sharpness
    yield
    for ink, chosen in by_ink(_edge_inks(seen, inks, edges)):
        between_groups = ink == NEUTRAL and scene.colouring != "kind"
        depth = 0.3 if between_groups else float(np.interp(seen.camera.scale, (1, 6), (0.75, _DEEPEST)))
        colour = faded(mixed(inks.theme.canvas, inks.colours[ink], depth), max(alpha / _DEEPEST, 0.03))
        for piece in np.array_split(edges[chosen], 1 + int(cost[chosen].sum()) // _INK_PER_SLICE):
            start = seen.spots.take(scene.source[piece])
            end = seen.spots.take(scene.target[piece])
            draw_lines(painter, start, end, pen(colour, seen.hairline))
            yield


def _paint_as_arrows(painter: QPainter, seen: Projection, inks: Inks, edges: Index, alpha: float) -> Iterator[None]:
    # Qt strokes a line wider than a pixel many times more slowly than a hairline.
    is_busy = len(edges) > _MOST_STROKED
    width = 1.0 if is_busy else float(np.interp(seen.camera.scale, (40, 140), (1.0, 1.4)))
    for ink, chosen in by_ink(_edge_inks(seen, inks, edges)):
        strength = alpha * (1.7 if ink == NOTE or (ink != NEUTRAL and ink in inks.of_relation) else 1)
        colour = faded(inks.colours[ink], strength)
        head = mixed(inks.theme.canvas, inks.colours[ink], min(1.0, 0.25 + (alpha if ink == NOTE else strength)))
        for piece in np.array_split(edges[chosen], 1 + len(chosen) // 200):
            paint_arrows(painter, seen, piece, colour, width, head)
            yield


def paint_arrows(
    painter: QPainter, seen: Projection, edges: Index, colour: QColor, width: float, head_colour: QColor
) -> None:
    """From rim to rim. The line from a note is dashed. Neither it nor a symmetric own relation has a head."""
    if not len(edges):
        return
    scene = seen.scene
    curves = seen.curves(edges)
    source = scene.source[edges]
    target = scene.target[edges]
    leaving = direction(2 * (curves.control - curves.start) + curves.girth)
    arriving = direction(2 * (curves.end - curves.control) + curves.girth)
    source_radius = seen.radii(source)
    target_radius = seen.radii(target)
    start = curves.start + leaving * source_radius
    tip = curves.end - arriving * (target_radius * 1.1 + 1.5)
    is_loop = source == target
    room = np.abs(np.where(is_loop, curves.control, curves.end) - curves.start) - source_radius - target_radius
    head = float(np.interp(seen.camera.scale, (ARROWS_FROM, 140), (5.0, 8.0))) + width
    is_annotation = scene.is_annotation[edges]
    headed = ~is_annotation & ~scene.is_mutual[edges] & (room > 1.5 * head) & (seen.camera.scale >= ARROWS_FROM / 2)
    end = tip - arriving * (headed * head * 0.7)
    control = np.where((scene.bend[edges] == 0) & ~is_loop, (start + end) / 2, curves.control)
    # A loop keeps its top where it is, since that is where it is labelled and picked.
    control = np.where(is_loop, 2 * curves.middle - (start + end) / 2, control)
    girth = curves.girth * 0.8
    for dashed in sorted(set(is_annotation.tolist())):
        chosen = (is_annotation == dashed) & (room > 2)
        first, last, _ = Curves(start[chosen], control[chosen], end[chosen], girth[chosen]).segments()
        draw_lines(painter, first, last, pen(colour, width, dashed=dashed))
    draw_arrowheads(painter, tip[headed], arriving[headed], head, head_colour)


def paint_ties(painter: QPainter, seen: Projection, ties: Index, colour: QColor, width: float) -> None:
    """From notes to the middle of the edges that they annotate."""
    if not len(ties) or seen.map_strength == 1:
        return
    knots = seen.curves(seen.scene.tie_edge[ties]).middle
    draw_lines(painter, seen.at(seen.scene.tie_note[ties]), knots, pen(colour, width, dashed=True))
    painter.setPen(pen(colour, width))
    painter.setBrush(colour)
    for knot in knots.tolist():
        painter.drawEllipse(QPointF(knot.real, knot.imag), 2.0, 2.0)
