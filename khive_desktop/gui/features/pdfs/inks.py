"""How highlights, the selection and matches are drawn over a page, which is white in either theme."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QTransform

from khive_desktop.gui.features.pdfs.sheets import as_rect
from khive_desktop.gui.kit import theme
from khive_desktop.model.highlights import Box, Highlight

SELECTION = QColor("#b3cdff")
MATCH = QColor("#ecc8f5")
CURRENT_MATCH = QColor("#ffab5e")

_STRENGTH = 0.5
_WAVE_POINTS = 2.0
_MOST_WAVES = 2000


def swatch(colour: str) -> QIcon:
    icon = QIcon()
    for side in (16, 32, 48):
        picture = QPixmap(side, side)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colour).darker(125), side / 16))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(side / 2, side / 2), side * 0.43, side * 0.43)
        icon.addPixmap(picture)
    return icon


def wash(painter: QPainter, rects: Iterable[QRectF], colour: QColor) -> None:
    """Like a marker's ink: the letters stay black, and where two lines overlap it is no darker."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for rect in rects:
        path.addRect(rect)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
    painter.fillPath(path, colour)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)


def _along(box: Box, height: float, is_upright: bool) -> QLineF:
    """A line through a line of text, at a part of its height. On a page that is turned, text runs up the sheet."""
    if is_upright:
        y = box.bottom + height * (box.top - box.bottom)
        return QLineF(box.left, y, box.right, y)
    x = box.right - height * (box.right - box.left)
    return QLineF(x, box.bottom, x, box.top)


def _wavy(line: QLineF) -> QPainterPath:
    path = QPainterPath(line.p1())
    count = min(max(round(line.length() / _WAVE_POINTS), 1), _MOST_WAVES)
    up = QPointF(-line.dy(), line.dx()) / max(line.length(), 1) * 1.4
    for step in range(1, count + 1):
        path.lineTo(line.pointAt(step / count) + up * (step % 2))
    return path


def draw_highlight(painter: QPainter, highlight: Highlight, page: int, transform: QTransform) -> None:
    boxes = [box for box in highlight.boxes if box.page == page]
    rects = [transform.mapRect(as_rect(box)) for box in boxes]
    colour = QColor(highlight.hex_colour)
    scale = abs(transform.determinant()) ** 0.5
    painter.setPen(QPen(colour.darker(115), max(1.1 * scale, 1.2)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if highlight.style == "highlight":
        # A pale colour, as other programs store theirs, would all but vanish.
        colour.setAlphaF(_STRENGTH if colour.lightnessF() < 0.75 else 1)
        wash(painter, rects, colour)
    elif highlight.style == "area":
        painter.drawRects(rects)
    elif highlight.style == "note":
        _draw_note(painter, rects[0], colour)
    else:
        for box in boxes:
            is_upright = box.top - box.bottom < 4 * (box.right - box.left) or len(highlight.quote) < 3
            line = _along(box, 0.45 if highlight.style == "strikeout" else 0.08, is_upright)
            if highlight.style == "squiggle":
                painter.drawPath(transform.map(_wavy(line)))
            else:
                painter.drawLine(transform.map(line))
    if highlight.comment and highlight.style != "note" and page == highlight.page:
        side = min(max(6 * scale, 8), 14)
        _draw_note(painter, QRectF(rects[0].left() - side * 0.7, rects[0].top() - side * 0.6, side, side), colour)


def _draw_note(painter: QPainter, rect: QRectF, colour: QColor) -> None:
    solid = QColor(colour.rgb())
    painter.setPen(QPen(solid.darker(170), 1))
    painter.setBrush(solid)
    painter.drawRoundedRect(rect, 2, 2)
    for height in (0.38, 0.64):
        y = rect.top() + rect.height() * height
        painter.drawLine(QLineF(rect.left() + rect.width() * 0.25, y, rect.right() - rect.width() * 0.25, y))


def draw_frame(painter: QPainter, rect: QRectF) -> None:
    """Round what is chosen."""
    painter.setPen(QPen(QColor(theme.LIGHT.accent), 1.5, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect.adjusted(-3, -3, 3, 3), 3, 3)
