"""What is drawn afresh over the picture: the selection, the hovered neighbourhood, pins and handles."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.features.map.drawing.edges import paint_arrows, paint_ties
from khive_desktop.gui.features.map.drawing.inks import NOTE, Inks, faded, mixed
from khive_desktop.gui.features.map.drawing.labels import Label, Labeller, boxes_of
from khive_desktop.gui.features.map.drawing.picture import paint_nodes
from khive_desktop.gui.features.map.drawing.primitives import HAIRLINE, draw_arrowheads, draw_lines, pen, point
from khive_desktop.gui.features.map.drawing.wording import card_wishes, edge_wishes, name_wishes
from khive_desktop.gui.features.map.projection import CARDS_FROM, MAP_GONE_AT, Projection, direction
from khive_desktop.gui.features.map.slices import finish
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.scene import Index, Scene

HANDLE_RADIUS = 7.0
MOST_RINGS = 200
_MOST_ARROWS = 80
_MOST_HAIRLINES = 900
_MOST_NAMED = 40


@dataclass(frozen=True)
class Emphasis:
    """Some nodes and edges, `core`, together with what touches them."""

    core: Index
    core_edges: Index
    edges: Index
    ties: Index
    nodes: Index

    @classmethod
    def of(cls, scene: Scene, core: Index, core_edges: Index, *, spreads: bool) -> Emphasis:
        edges = np.union1d(core_edges, scene.edges_at(core)) if spreads and len(core) else core_edges
        ties = np.flatnonzero(np.isin(scene.tie_note, core) | np.isin(scene.tie_edge, core_edges))
        edges = np.union1d(edges, scene.tie_edge[ties])
        edges = edges[np.argsort(scene.source[edges] + scene.target[edges], kind="stable")][:_MOST_HAIRLINES]
        nodes = np.unique(np.concatenate([core, scene.source[edges], scene.target[edges], scene.tie_note[ties]]))
        return cls(core, core_edges, edges, ties, nodes)

    def keys(self, scene: Scene) -> set[int]:
        return {*scene.seq[self.nodes].tolist(), *scene.graph.edges.seq[scene.edge_rows[self.edges]].tolist()}


def paint_emphasis(painter: QPainter, seen: Projection, inks: Inks, emphasis: Emphasis, colour: QColor) -> None:
    scene = seen.scene
    edges = emphasis.edges
    if len(edges) > _MOST_ARROWS:
        alpha = float(np.interp(len(edges), (_MOST_ARROWS, _MOST_HAIRLINES), (0.6, 0.16)))
        hairline = pen(faded(colour, alpha * painter.device().devicePixelRatio()), HAIRLINE)
        draw_lines(painter, seen.at(scene.source[edges]), seen.at(scene.target[edges]), hairline)
    else:
        is_annotation = scene.is_annotation[edges]
        paint_arrows(painter, seen, edges[~is_annotation], faded(colour, 0.85), 1.5, colour)
        paint_arrows(painter, seen, edges[is_annotation], inks.colours[NOTE], 1.5, colour)
    paint_ties(painter, seen, emphasis.ties, inks.colours[NOTE], 1.5)
    paint_arrows(painter, seen, emphasis.core_edges[:MOST_RINGS], colour, 2.6, colour)
    paint_nodes(painter, seen, inks, emphasis.nodes[:300][::-1], smallest=2.0)


def emphasised_labels(
    seen: Projection, theme: Theme, emphasis: Emphasis, present: list[Label], *, wholly: bool
) -> list[Label]:
    """The labels of the core and, if `wholly`, of what touches it. Those already `present` stay as they are."""
    scene = seen.scene
    core = emphasis.core[:_MOST_NAMED]
    core_edges = emphasis.core_edges[:_MOST_NAMED]
    named = np.concatenate([core, np.setdiff1d(emphasis.nodes, core)[:_MOST_NAMED]]) if wholly else core
    opened = core[scene.is_note[core]][:1] if len(core) == 1 else core[:0]
    keys = emphasis.keys(scene) if wholly else {*scene.seq[core].tolist(), *map(scene.edge_seq, core_edges.tolist())}
    kept = [label for label in present if label.key[0] != "region" and label.key[1] in keys]
    if len(opened):
        kept = [label for label in kept if label.key[1] != scene.seq[opened[0]]]
    wishes = [
        *card_wishes(seen, theme, opened, full=True),
        *name_wishes(seen, theme, named[~scene.is_note[named]]),
        *edge_wishes(seen, theme, core_edges, theme.text, even_plain=True),
    ]
    if wholly and seen.camera.scale >= CARDS_FROM and len(emphasis.edges) <= _MOST_NAMED:
        wishes += edge_wishes(seen, theme, emphasis.edges, theme.muted)
    have = {label.key for label in kept}
    leading = set(core.tolist())
    wishes = [
        wish._replace(insists=True) if wish.node in leading or (wish.node < 0 and len(core_edges)) else wish
        for wish in wishes
        if wish.label.key not in have
    ]
    names = finish(Labeller().place([wish for wish in wishes if wish.node in leading], seen, named, moving=False))
    clear_of_ring = (
        dict(zip(scene.seq[core].tolist(), ring_radii(seen, core).tolist(), strict=True)) if not wholly else {}
    )
    first = [_stood_off(label, clear_of_ring, seen) for label in names + kept]
    rest = [wish for wish in wishes if wish.node not in leading]
    return first + finish(Labeller().place(rest, seen, named, moving=False, taken=first))


def clear_of_handle(seen: Projection, labels: list[Label], node: int) -> list[Label]:
    ring = {int(seen.scene.seq[node]): float(ring_radii(seen, np.array([node]))[0])}
    return [_stood_off(label, ring, seen) if label.side == 1 else label for label in labels]


def _stood_off(label: Label, rings: dict[int, float], seen: Projection) -> Label:
    role, seq = label.key
    if role != "name" or seq not in rings:
        return label
    handle = (2 * HANDLE_RADIUS + 2) * (label.side == 1 and len(rings) == 1)
    return label._replace(gap=rings[seq] + 1 + handle, scale=seen.camera.scale)


def paint_rings(painter: QPainter, seen: Projection, nodes: Index, theme: Theme) -> None:
    painter.setPen(pen(theme.accent, 2))
    painter.setBrush(faded(theme.accent, 0.14))
    for spot, radius in zip(seen.at(nodes).tolist(), ring_radii(seen, nodes).tolist(), strict=True):
        painter.drawEllipse(point(spot), radius, radius)


def ring_radii(seen: Projection, nodes: Index) -> np.ndarray:
    return seen.radii(nodes) * 1.3 + 3


def outline_cards(painter: QPainter, seen: Projection, cards: list[Label], theme: Theme) -> None:
    painter.setPen(pen(theme.accent, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for left, top, right, bottom in np.rint(boxes_of(cards, seen.camera, seen.size)).tolist():
        painter.drawRoundedRect(QRectF(left, top, right - left, bottom - top), 6, 6)


def handle_spot(seen: Projection, node: int) -> complex | None:
    """Where a link is dragged from. A map is too coarse for that, and a note links by annotating."""
    if seen.camera.scale < MAP_GONE_AT / 2 or seen.scene.is_note[node]:
        return None
    nodes = np.array([node])
    return complex(seen.at(nodes)[0] + ring_radii(seen, nodes)[0] + HANDLE_RADIUS + 1)


def paint_handle(painter: QPainter, spot: complex, theme: Theme) -> None:
    painter.setPen(pen(theme.canvas, 1.5))
    painter.setBrush(QColor(theme.accent))
    painter.drawEllipse(point(spot), HANDLE_RADIUS, HANDLE_RADIUS)
    painter.setPen(pen(theme.on_accent, 1.4))
    strokes = ((-3.5, 3), (3.3 + 0.3j, 0.2 - 2.8j), (3.3 - 0.3j, 0.2 + 2.8j))
    painter.drawLines([QLineF(point(spot + start), point(spot + end)) for start, end in strokes])


def paint_rubber_arrow(painter: QPainter, start: complex, end: complex, theme: Theme, *, landed: bool) -> None:
    tip = np.array([end])
    heading = direction(tip - start)
    draw_lines(painter, np.array([start]), tip - 8 * heading, pen(theme.accent, 2, dashed=not landed))
    draw_arrowheads(painter, tip, heading, 12, QColor(theme.accent))


def paint_box(painter: QPainter, corner: complex, opposite: complex, theme: Theme) -> None:
    painter.setPen(pen(mixed(theme.accent, theme.canvas, 0.2), 1))
    painter.setBrush(faded(theme.accent, 0.1))
    painter.drawRect(QRectF(point(corner), point(opposite)).normalized())
