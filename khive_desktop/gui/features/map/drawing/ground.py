"""What a view has besides its records: frames, free text, and an axis of time. Their words keep their size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from khive_desktop.gui.features.map.drawing.inks import faded, mixed
from khive_desktop.gui.features.map.drawing.plates import Caption, Line, whole_lines, wrapped
from khive_desktop.gui.features.map.drawing.primitives import pen, point
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.kit.marks import HUES
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.columns.histogram import ticks_between
from khive_desktop.model.markings import Marking
from khive_desktop.model.time_axis import TimeAxis

AXIS_HEIGHT = 22
GRIP = 12
_TEXT_WIDTH = 240
_TICK_ROOM = 26
_LETTER = 6
_DIVISIONS = np.array([4, 8, 16, 32, 64, 128])
_ON_DARK = dict(HUES.values())


def frame_box(seen: Projection, marking: Marking) -> QRectF:
    corner = seen.project(complex(marking.x, marking.y))
    return QRectF(point(corner), QSizeF(marking.width, marking.height) * seen.camera.scale)


def text_box(seen: Projection, marking: Marking, theme: Theme) -> QRectF:
    """A frame's title stands on its top left corner."""
    box = QRectF(frame_box(seen, marking).topLeft(), QSizeF(*_plate(marking, theme).size))
    return box.translated(0, -box.height() - 2) if marking.is_frame else box


def grip_box(seen: Projection, marking: Marking) -> QRectF:
    return QRectF(frame_box(seen, marking).bottomRight() - QPointF(GRIP, GRIP), QSizeF(GRIP + 4, GRIP + 4))


def text_boxes(seen: Projection, arrangement: Arrangement, theme: Theme) -> list[tuple[float, ...]]:
    """Labels keep clear of these."""
    boxes = [text_box(seen, each, theme) for each in arrangement.markings if each.text]
    if arrangement.axis:
        boxes.append(_axis_box(seen))
    return [(box.left(), box.top(), box.right(), box.bottom()) for box in boxes]


def paint_lines(painter: QPainter, seen: Projection, arrangement: Arrangement, theme: Theme) -> None:
    if arrangement.axis:
        painter.setPen(pen(faded(theme.muted, 0.16), 1))
        for x, _ in _ticks(seen, arrangement.axis, theme):
            painter.drawLine(QLineF(x, 0, x, _axis_box(seen).top()))
    # Qt is slow to draw a shape that is far larger than the screen.
    near = QRectF(0, 0, *seen.size).adjusted(-20, -20, 20, 20)
    for marking in arrangement.markings:
        if marking.is_frame and not (box := frame_box(seen, marking) & near).isEmpty():
            colour = _colour(marking, theme) or theme.muted
            painter.setPen(pen(faded(colour, 0.75), 1))
            painter.setBrush(faded(colour, 0.05))
            painter.drawRoundedRect(box, 5, 5)


def paint_words(painter: QPainter, seen: Projection, arrangement: Arrangement, theme: Theme) -> None:
    for marking in arrangement.markings:
        if (box := text_box(seen, marking, theme)).intersects(QRectF(0, 0, *seen.size)):
            corner = box.topLeft().toPoint()
            painter.translate(corner)
            _plate(marking, theme).paint(painter)
            painter.translate(-corner)


def paint_axis(painter: QPainter, seen: Projection, arrangement: Arrangement, theme: Theme) -> None:
    if arrangement.axis:
        box = _axis_box(seen)
        painter.fillRect(box, faded(theme.canvas, 0.9))
        painter.setPen(pen(theme.faint, 1))
        painter.drawLine(QLineF(box.topLeft(), box.topRight()))
        for x, line in _ticks(seen, arrangement.axis, theme):
            painter.setPen(pen(theme.faint, 1))
            painter.drawLine(QLineF(x, box.top(), x, box.top() + 4))
            if line.width / 2 < x < seen.size[0] - line.width / 2:
                line.paint(painter, round(x - line.width / 2), box.top() + 6)


def paint_grips(painter: QPainter, seen: Projection, markings: Sequence[Marking], theme: Theme) -> None:
    for marking in markings:
        if marking.is_frame:
            corner = frame_box(seen, marking).bottomRight() - QPointF(3, 3)
            painter.setPen(pen(_colour(marking, theme) or theme.muted, 1))
            painter.drawLines([QLineF(corner - QPointF(step, 0), corner - QPointF(0, step)) for step in (4, 8)])


def forget_markings() -> None:
    _plate.cache_clear()


def _colour(marking: Marking, theme: Theme) -> str:
    return _ON_DARK.get(marking.colour, marking.colour) if theme.is_dark else marking.colour


@lru_cache(maxsize=1024)
def _plate(marking: Marking, theme: Theme) -> Caption:
    ink = mixed(_colour(marking, theme) or theme.text, theme.text, 0.35).name()
    lines = whole_lines(marking.text, 13, ink, _TEXT_WIDTH, bold=marking.is_frame)
    return Caption(lines, theme.canvas, hazy=True, is_centred=False)


def _axis_box(seen: Projection) -> QRectF:
    return QRectF(0, seen.size[1] - AXIS_HEIGHT, seen.size[0], AXIS_HEIGHT)


def _ticks(seen: Projection, axis: TimeAxis, theme: Theme) -> Iterator[tuple[float, Line]]:
    """The roundest dates that have room, which is more of them where the axis is stretched."""
    first, last = np.interp([seen.unproject(x).real for x in (0, seen.size[0])], axis.xs, axis.dates).tolist()
    first, last = max(first - axis.grain, axis.dates[0]), min(last, axis.dates[-1] - axis.grain)
    ticks = [] if axis.undated is None else [(seen.project(axis.undated).real, "no date")]
    for least in (last - first) / _DIVISIONS:
        for date, text in ticks_between(first, last, max(float(least), axis.grain)):
            left, width = axis.slots_of(date)
            x = seen.project(left + width / 2).real
            if all(abs(x - other) > _TICK_ROOM + _LETTER * max(len(text), len(said)) for other, said in ticks):
                ticks.append((x, text))
    for x, text in ticks:
        yield float(np.floor(x)) + 0.5, wrapped(text, 11, theme.muted, 200, 1)[0]
