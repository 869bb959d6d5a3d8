"""The key to the colours and shapes, for the screen and for exported pictures."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.canvas.drawing.inks import hue, note_colour
from khive_desktop.gui.canvas.drawing.plates import Line, wrapped
from khive_desktop.gui.canvas.drawing.primitives import NOTE_SHAPE, draw_shapes, pen
from khive_desktop.gui.canvas.scene import Scene
from khive_desktop.gui.canvas.words import spoken
from khive_desktop.gui.theme import Theme, kind_style

_MOST_ROWS = 12
_ROW, _PADDING, _MARK = 17, 8, 16


@dataclass(frozen=True)
class Entry:
    shape: str
    colour: str
    line: Line


@dataclass(frozen=True)
class Legend:
    entries: tuple[Entry, ...]
    theme: Theme

    @classmethod
    def of(cls, scene: Scene, theme: Theme) -> Legend:
        rows: list[tuple[str, str, str]]
        if scene.colouring == "kind":
            styles = ((kind, kind_style(kind)) for kind in scene.entity_kinds())
            rows = [(style.shape, style.colour(theme), spoken(kind)) for kind, style in styles]
        elif scene.colouring == "community":
            rows = [("circle", hue(number, theme), scene.leaders(number)[0]) for number in scene.largest_communities(8)]
        else:
            used = np.flatnonzero(np.bincount(scene.group[scene.group >= 0])).tolist()
            rows = [("circle", hue(number, theme), scene.tags[number]) for number in used]
        rows = rows[:_MOST_ROWS] + [(NOTE_SHAPE, note_colour(theme), "note")] * bool(scene.is_note.any())
        return cls(
            tuple(Entry(shape, colour, wrapped(text, 11, theme.muted, 140, 1)[0]) for shape, colour, text in rows),
            theme,
        )

    @property
    def size(self) -> tuple[int, int]:
        widest = max((entry.line.width for entry in self.entries), default=0)
        return math.ceil(widest) + _MARK + 2 * _PADDING + 4, len(self.entries) * _ROW + 2 * _PADDING - 2

    def paint(self, painter: QPainter) -> None:
        if not self.entries:
            return
        painter.setPen(pen(self.theme.border, 1))
        painter.setBrush(QColor(self.theme.surface))
        painter.drawRoundedRect(QRectF(0.5, 0.5, self.size[0] - 1, self.size[1] - 1), 8, 8)
        for row, entry in enumerate(self.entries):
            top = _PADDING + row * _ROW + 1
            mark = np.array([complex(_PADDING + 6, top + 6.5)])
            draw_shapes(painter, mark, np.array([4.3]), [entry.shape], [QColor(entry.colour)], None)
            entry.line.paint(painter, _PADDING + _MARK + 1, top)
