"""The key to the colours and shapes, for the screen and for exported pictures."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.features.map.drawing.inks import faint_colour, note_colour
from khive_desktop.gui.features.map.drawing.plates import Line, wrapped
from khive_desktop.gui.features.map.drawing.primitives import NOTE_SHAPE, draw_shape
from khive_desktop.gui.kit.marks import hue, style_of_kind, word_style
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, Theme
from khive_desktop.gui.state.scene import Scene
from khive_desktop.model.records import relation_words

HEIGHT = 28
_MOST_ENTRIES = 12
_MARK = 15


@dataclass(frozen=True)
class Entry:
    shape: str
    colour: str
    line: Line


@dataclass(frozen=True)
class Legend:
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, scene: Scene, theme: Theme) -> Legend:
        rows: list[tuple[str, str, str]]
        words = scene.graph.vocabulary
        if scene.colouring == "kind":
            styles = ((kind, style_of_kind(kind, words)) for kind in scene.entity_kinds())
            rows = [
                (style.shape, style.colour(theme), kind if words.kind(kind) else relation_words(kind))
                for kind, style in styles
            ]
        elif scene.colouring == "community":
            rows = [
                ("circle", hue(number, theme), scene.leaders(number)[0])
                for number in scene.largest_communities(_MOST_ENTRIES)
            ]
        else:
            used = np.flatnonzero(np.bincount(scene.group[scene.group >= 0])).tolist()
            rows = [("circle", hue(number, theme), scene.group_name(number)) for number in used]
        rows = rows[:_MOST_ENTRIES]
        relations = (word for word in map(words.relation, scene.own_relations()) if word and word.colour)
        rows += [("line", word_style(word).colour(theme), word.name) for word in relations][:_MOST_ENTRIES]
        if scene.is_note.any():
            rows.append((NOTE_SHAPE, note_colour(theme), "note"))
        if scene.is_placeholder.any():
            rows.append(("circle", faint_colour(theme), "unresolved link"))
        entries = (Entry(shape, colour, wrapped(text, 11, theme.muted, 150, 1)[0]) for shape, colour, text in rows)
        return cls(tuple(entries))

    def paint(self, painter: QPainter, width: float) -> None:
        """In one row, of as many entries as fit."""
        left = float(GAP_L)
        for entry in self.entries:
            if left + _MARK + entry.line.width > width - GAP_M:
                break
            draw_shape(painter, complex(left + 5, HEIGHT / 2), 4.3, entry.shape, QColor(entry.colour))
            entry.line.paint(painter, left + _MARK, (HEIGHT - entry.line.height) // 2)
            left += _MARK + math.ceil(entry.line.width) + GAP_L
