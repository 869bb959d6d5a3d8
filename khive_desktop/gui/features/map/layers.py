"""The pyqtgraph items of the canvas: the picture, which the view box moves, and all that is drawn over it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QRegion

from khive_desktop.gui.features.map.drawing import ground, overlay
from khive_desktop.gui.features.map.drawing.inks import Inks, faded
from khive_desktop.gui.features.map.drawing.labels import Boxes, Key, Label, boxes_of, stamp_labels, without_overlaps
from khive_desktop.gui.features.map.drawing.overlay import Emphasis
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.features.map.renderer import Frame, Renderer
from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.scene import MAP_FROM_NODES, Index

_VEIL = 0.68
_SELECTION_VEIL = 0.5
# Among fewer edges a selection's own stand out unaided.
_TANGLED_FROM_EDGES = 150


@dataclass
class Pointing:
    """What the pointer is on or doing. `hovered` and `link_from` are seqs; `link_to` and `box` are on screen."""

    hovered: int | None = None
    dragging: bool = False
    link_from: int | None = None
    link_to: complex = 0j
    box: tuple[complex, complex] | None = None


class Layer(pg.GraphicsObject):  # type: ignore[misc]
    """An item that covers whatever the view box shows."""

    seen: Projection
    inks: Inks

    def __init__(self, renderer: Renderer) -> None:
        super().__init__()
        self._renderer = renderer

    def boundingRect(self) -> QRectF:
        shown: QRectF = self.viewRect() or QRectF()
        return shown

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()


class PictureLayer(Layer):
    def paint(self, painter: QPainter, *_: Any) -> None:
        frame = self._renderer.frame
        backdrop = self._renderer.backdrop
        seen = self.seen
        to_screen = painter.transform()
        painter.resetTransform()
        if frame and (frame.order.seen.camera, frame.order.seen.size) == (seen.camera, seen.size):
            painter.drawImage(QPointF(), frame.image)
            return
        bare = QRegion(0, 0, int(seen.size[0]), int(seen.size[1]))
        for each in (frame, backdrop):
            if each and not bare.isEmpty() and (each is frame or _shows_the_same(each, frame)):
                covered = to_screen.mapRect(_world_rect(each))
                painter.setClipRegion(bare)
                painter.drawImage(covered, each.image)
                bare -= QRegion(covered.toRect().adjusted(1, 1, -1, -1))
        painter.setClipRegion(bare)
        painter.fillRect(bare.boundingRect(), QColor(self.inks.theme.canvas))
        painter.setClipping(False)


def _world_rect(frame: Frame) -> QRectF:
    seen = frame.order.seen
    corner = seen.unproject(0)
    opposite = seen.unproject(complex(*seen.size))
    return QRectF(QPointF(corner.real, corner.imag), QPointF(opposite.real, opposite.imag))


def _shows_the_same(backdrop: Frame, frame: Frame | None) -> bool:
    return frame is not None and backdrop.order.inks is frame.order.inks


class OverlayLayer(Layer):
    """`labels` are those last drawn. `veil` goes from 0 to 1 as the rest of the graph fades behind a hovered node."""

    selection: Emphasis
    arrangement: Arrangement
    lit: Emphasis | None = None
    handle_node: int | None = None
    veil = 0.0

    def __init__(self, renderer: Renderer, pointing: Pointing) -> None:
        super().__init__(renderer)
        self.labels: list[Label] = []
        self._pointing = pointing

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        seen = self.seen
        inks = self.inks
        theme = self.inks.theme
        selection = self.selection
        lit = self.lit
        present = self._renderer.frame.labels if self._renderer.frame else []
        is_few = 0 < len(selection.core) + len(selection.core_edges) <= overlay.MOST_RINGS
        chosen = overlay.emphasised_labels(seen, theme, selection, present, wholly=False) if is_few else []
        scene = seen.scene
        is_tangled = len(scene.source) >= max(_TANGLED_FROM_EDGES, 2 * len(scene)) and len(scene) < MAP_FROM_NODES
        stands_out = is_few and is_tangled and len(selection.edges) > 0
        if stands_out:
            chosen += overlay.emphasised_labels(seen, theme, selection, chosen + present, wholly=True)
        front = overlay.emphasised_labels(seen, theme, lit, chosen + present, wholly=True) if lit else []
        if self.handle_node is not None:
            front = overlay.clear_of_handle(seen, front, self.handle_node)
        by_key: dict[Key, Label] = {}
        for label in front + chosen + present:
            by_key.setdefault(label.key, label)
        ordered = list(by_key.values())
        boxes = boxes_of(ordered, seen.camera, seen.size)
        staying = without_overlaps(boxes)
        self.labels = [ordered[index] for index in staying]
        boxes = boxes[staying]
        in_front = int(np.searchsorted(staying, len({label.key for label in front})))

        ground.paint_lines(painter, seen, self.arrangement, theme)
        behind = np.arange(in_front, len(self.labels))
        if stands_out:
            keys = selection.keys(seen.scene)
            is_near = np.array([self.labels[index].key[1] in keys for index in behind], bool)
            self._stamp(painter, behind[~is_near], boxes)
            painter.fillRect(QRectF(0, 0, *seen.size), faded(theme.canvas, _SELECTION_VEIL * (1 - self.veil)))
            behind = behind[is_near]
        if is_few:
            overlay.paint_emphasis(painter, seen, inks, selection, QColor(theme.accent))
            overlay.paint_rings(painter, seen, selection.core, theme)
        self._stamp(painter, behind, boxes)
        if self.veil:
            painter.fillRect(QRectF(0, 0, *seen.size), faded(theme.canvas, _VEIL * self.veil))
        if lit:
            overlay.paint_emphasis(painter, seen, inks, lit, QColor(theme.accent))
            overlay.paint_rings(painter, seen, np.intersect1d(lit.nodes, selection.core[: overlay.MOST_RINGS]), theme)
            stamp_labels(painter, self.labels[:in_front], boxes[:in_front])
        if len(selection.core):
            cards = [label for label in self.labels if label.key[0] == "card"]
            is_selected = np.isin([card.key[1] for card in cards], seen.scene.seq[selection.core])
            overlay.outline_cards(
                painter, seen, [card for card, on in zip(cards, is_selected, strict=True) if on], theme
            )
        ground.paint_words(painter, seen, self.arrangement, theme)
        ground.paint_axis(painter, seen, self.arrangement, theme)
        ground.paint_grips(painter, seen, self.arrangement.markings, theme)
        self._paint_gesture(painter)

    def _stamp(self, painter: QPainter, which: Index, boxes: Boxes) -> None:
        stamp_labels(painter, [self.labels[index] for index in which], boxes[which])

    def _paint_gesture(self, painter: QPainter) -> None:
        seen = self.seen
        theme = self.inks.theme
        pointing = self._pointing
        if pointing.box:
            overlay.paint_box(painter, *pointing.box, theme)
        elif pointing.link_from is not None and len(source := seen.scene.nodes_of([pointing.link_from])):
            target = seen.scene.nodes_of([] if pointing.hovered is None else [pointing.hovered])
            start = complex(seen.at(source)[0])
            end = pointing.link_to
            overlay.paint_rings(painter, seen, np.concatenate([source, target]), theme)
            if len(target):
                end = complex(seen.at(target)[0])
                end -= (end - start) / max(abs(end - start), 1) * overlay.ring_radii(seen, target)[0]
            start += (end - start) / max(abs(end - start), 1) * overlay.ring_radii(seen, source)[0]
            overlay.paint_rubber_arrow(painter, start, end, theme, landed=bool(len(target)))
        elif self.handle_node is not None and (spot := overlay.handle_spot(seen, self.handle_node)) is not None:
            overlay.paint_handle(painter, spot, theme)
