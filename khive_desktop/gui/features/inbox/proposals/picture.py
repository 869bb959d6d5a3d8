"""Draws a sketch: what is proposed in dashes, among what is already there."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QFrame, QToolTip

from khive_desktop.gui.features.inbox.proposals.sketch import Arrow, Dot, Look, Sketch
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.widgets import as_tooltip

_PILL_HEIGHT = 24
_WIDEST_NAME = 132
_ICON = 14
_MARGIN = 10
_NAMED_UP_TO = 45
_LABELLED_UP_TO = 40


def _spread(centres: np.ndarray, sizes: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Pushes overlapping boxes apart, along the axis on which they overlap least, and keeps them inside `room`."""
    reach = (sizes[:, None] + sizes[None]) / 2 + (34, 30 if len(centres) < 25 else 8)
    nudge = np.sign(np.subtract.outer(np.arange(len(centres)), np.arange(len(centres))))[..., None] * 1e-3
    for _ in range(60):
        centres = np.clip(centres, sizes / 2 + _MARGIN, room - sizes / 2 - _MARGIN)
        offsets = centres[:, None] - centres[None] + nudge
        overlap = reach - np.abs(offsets)
        pushed = (overlap > 0).all(axis=2, keepdims=True) & (overlap == overlap.min(axis=2, keepdims=True))
        centres = centres + 0.4 * (pushed * np.sign(offsets) * overlap).sum(axis=1)
    return np.asarray(np.clip(centres, sizes / 2 + _MARGIN, room - sizes / 2 - _MARGIN))


def _on_border(box: QRectF, towards: QPointF) -> QPointF:
    way = towards - box.center()
    share = min((box.width() / 2 + 2) / max(abs(way.x()), 1e-6), (box.height() / 2 + 2) / max(abs(way.y()), 1e-6), 1)
    return box.center() + way * share


class SketchPicture(QFrame):
    """A left click gives `clicked` the dot or arrow under it; a right click gives `asked` a dot and where."""

    clicked = Signal(object)
    asked = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Picture of the change")
        self.sketch = Sketch()
        self.boxes: list[QRectF] = []

    def show_sketch(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self.setFixedHeight(min(150 + 19 * len(sketch.dots), 440))
        self.setVisible(len(sketch.dots) > 1)
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            hit = self._at(QPointF(event.pos()))
            QToolTip.showText(
                event.globalPos(),
                as_tooltip(f"{hit.name} ({hit.kind})" if isinstance(hit, Dot) else hit.label if hit else ""),
            )
            return True
        return super().event(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (hit := self._at(event.position())) is None:
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(hit)
        elif isinstance(hit, Dot):
            self.asked.emit(hit, event.globalPosition().toPoint())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            arrows = sorted(self.sketch.arrows, key=lambda arrow: arrow.look == "ghost")
            for arrow in arrows:
                self._paint_arrow(painter, arrow)
            taken = list(self.boxes)
            for arrow in reversed(arrows) if len(arrows) <= _LABELLED_UP_TO else ():
                self._paint_label(painter, arrow, taken)
            painter.setFont(self.font())
            for dot, box in zip(self.sketch.dots, self.boxes, strict=True):
                self._paint_dot(painter, dot, box)

    def _name(self, dot: Dot) -> str:
        if len(self.sketch.dots) > _NAMED_UP_TO:
            return ""
        widest = _WIDEST_NAME if len(self.sketch.dots) > 6 else 2 * _WIDEST_NAME
        widest = min(widest, self.width() // 3)
        return self.fontMetrics().elidedText(" ".join(dot.name[:200].split()), Qt.TextElideMode.ElideRight, widest)

    def _place(self) -> None:
        dots = self.sketch.dots
        xy = self.sketch.xy.astype(float)
        self.boxes = []
        if dots:
            widths = (self.fontMetrics().horizontalAdvance(name) + 10 if name else 0 for name in map(self._name, dots))
            sizes = np.array([(width + _PILL_HEIGHT, _PILL_HEIGHT) for width in widths], float)
            room = np.array([self.width(), self.height()], float)
            # The longest extent lies along the picture's width.
            centred = xy - xy.mean(axis=0)
            turned = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
            extent = np.ptp(turned, axis=0)
            unit = np.where(extent > 1e-3, (turned - turned.min(axis=0)) / np.maximum(extent, 1e-3) - 0.5, 0)
            centres = _spread(room / 2 + unit * (room - sizes.mean(axis=0) - 4 * _MARGIN), sizes, room)
            self.boxes = [
                QRectF(*corner, *size)
                for corner, size in zip((centres - sizes / 2).round().tolist(), sizes.tolist(), strict=True)
            ]
        self.update()

    def _line(self, arrow: Arrow) -> QLineF:
        start = self.boxes[arrow.source]
        end = self.boxes[arrow.target]
        line = QLineF(_on_border(start, end.center()), _on_border(end, start.center()))
        twins = [other for other in self.sketch.arrows if {other.source, other.target} == {arrow.source, arrow.target}]
        if len(twins) > 1 and line.length():
            normal = line.normalVector().unitVector()
            place = twins.index(arrow) - (len(twins) - 1) / 2
            line.translate((normal.p2() - normal.p1()) * 10 * place * (1 if arrow.source < arrow.target else -1))
        return line

    def _at(self, point: QPointF) -> Dot | Arrow | None:
        dots = (dot for dot, box in zip(self.sketch.dots, self.boxes, strict=True) if box.contains(point))
        arrows = (a for a in self.sketch.arrows if a.part and QLineF(self._line(a).center(), point).length() < 24)
        return next(dots, None) or next(arrows, None)

    def _pen(self, look: Look) -> QPen:
        colours = theme.current()
        colour = QColor(colours.accent if look == "ghost" else colours.muted)
        if look in ("near", "left_out"):
            colour.setAlphaF(0.4)
        pen = QPen(colour, 1.5 if look == "ghost" else 1)
        if look in ("ghost", "left_out"):
            pen.setDashPattern([3, 2.5])
        return pen

    def _paint_arrow(self, painter: QPainter, arrow: Arrow) -> None:
        line = self._line(arrow)
        pen = self._pen(arrow.look)
        painter.setPen(pen)
        painter.drawLine(line)
        heading = math.atan2(line.dy(), line.dx())
        barbs = (line.p2() - QPointF(math.cos(heading + turn), math.sin(heading + turn)) * 9 for turn in (0.4, -0.4))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(pen.color())
        painter.drawPolygon(QPolygonF([line.p2(), *barbs]))

    def _paint_label(self, painter: QPainter, arrow: Arrow, taken: list[QRectF]) -> None:
        font = self.font()
        colours = theme.current()
        font.setPointSizeF(0.82 * font.pointSizeF())
        painter.setFont(font)
        text = painter.fontMetrics().elidedText(arrow.label, Qt.TextElideMode.ElideRight, 110)
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 6, painter.fontMetrics().height())
        for share in (0.5, 0.35, 0.65) if text else ():
            box.moveCenter(self._line(arrow).pointAt(share))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.fillRect(box, QColor(colours.surface))
                painter.setPen(QColor(colours.accent if arrow.look == "ghost" else colours.muted))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                return

    def _paint_dot(self, painter: QPainter, dot: Dot, box: QRectF) -> None:
        colours = theme.current()
        font = self.font()
        painter.setPen(self._pen(dot.look))
        painter.setBrush(QColor({"ghost": colours.selection, "touched": colours.window}.get(dot.look, colours.surface)))
        painter.drawRoundedRect(box, _PILL_HEIGHT / 2, _PILL_HEIGHT / 2)
        painter.setOpacity({"near": 0.7, "left_out": 0.45}.get(dot.look, 1.0))
        icon = QRectF(box.left() + (6 if self._name(dot) else 5), box.center().y() - _ICON / 2, _ICON, _ICON)
        marks.kind_mark(dot.kind, self.sketch.words, is_note=dot.is_note).paint(painter, icon.toRect())
        font.setStrikeOut(dot.look == "left_out")
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        painter.drawText(box.adjusted(_PILL_HEIGHT + 1, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self._name(dot))
        painter.setOpacity(1.0)
