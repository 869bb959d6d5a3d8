"""A thumbnail of everything shown, with the screen's place in it. Clicking or dragging in it moves the camera."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.drawing.inks import faded
from khive_desktop.gui.features.map.drawing.primitives import by_ink, draw_specks, pen, point, polygon
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.state.camera import Camera, bounds

_SIZE = (152, 108)
_MARGIN = 8
_MOST_DOTS = 800
_MOST_SPECKS = 12_000


class Minimap(QWidget):
    def __init__(self, canvas: Canvas, parent: QWidget) -> None:
        super().__init__(parent)
        self._canvas = canvas
        self._thumbnail: tuple[Projection, QPixmap] | None = None
        self._drawn: tuple[object, ...] = ()
        self.setFixedSize(*_SIZE)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Minimap")
        canvas.renderer.finished.connect(self.update, check_nargs=False)

    def _refresh(self) -> None:
        frame = self._canvas.renderer.frame
        if frame is None or not len(scene := frame.order.seen.scene):
            return
        inks = frame.order.inks
        sharpness = frame.order.sharpness
        if self._drawn and self._drawn[0] is scene.xy and self._drawn[1] is inks:
            return
        self._drawn = (scene.xy, inks)
        (left, top), (right, bottom) = bounds(scene.xy)
        scale = min((_SIZE[0] - 2 * _MARGIN) / max(right - left, 4), (_SIZE[1] - 2 * _MARGIN) / max(bottom - top, 4))
        seen = Projection(scene, Camera((left + right) / 2, (top + bottom) / 2, scale), _SIZE)
        picture = QPixmap(self.size() * sharpness)
        picture.setDevicePixelRatio(sharpness)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(inks.theme.border, 1))
            painter.setBrush(QColor(inks.theme.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            nodes = np.arange(0, len(scene), 1 + len(scene) // _MOST_SPECKS)
            for ink, chosen in by_ink(inks.of_node[nodes]):
                if len(nodes) > _MOST_DOTS:
                    draw_specks(painter, seen.at(nodes[chosen]), faded(inks.colours[ink], 0.6 * sharpness))
                else:
                    dot = pen(inks.colours[ink], 2.6)
                    dot.setCapStyle(Qt.PenCapStyle.RoundCap)
                    painter.setPen(dot)
                    painter.drawPoints(polygon(seen.at(nodes[chosen])))
        self._thumbnail = seen, picture

    def paintEvent(self, event: QPaintEvent) -> None:
        self._refresh()
        if self._thumbnail is None:
            return
        (seen, picture) = self._thumbnail
        large = self._canvas.seen
        accent = self._canvas.inks.theme.accent
        corner, opposite = (point(seen.project(large.unproject(spot))) for spot in (0, complex(*large.size)))
        screen = QRectF(corner, opposite)
        if (short := 5 - screen.height()) > 0:
            screen.adjust(-short / 2, -short / 2, short / 2, short / 2)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(accent, 1.2))
            painter.setBrush(faded(accent, 0.08))
            inside = QRectF(self.rect()).adjusted(3, 3, -3, -3)
            if not screen.contains(inside.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)):
                painter.drawRoundedRect(screen.intersected(inside), 2, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._thumbnail:
            world = self._thumbnail[0].unproject(complex(event.position().x(), event.position().y()))
            self._canvas.look(Camera(world.real, world.imag, self._canvas.goal.scale), 0)
