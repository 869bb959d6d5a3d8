"""The key to the colours, shapes and sizes, for the screen and for figures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.features.map.drawing.inks import faint_colour, neutral, note_colour, shade_colours
from khive_desktop.gui.features.map.drawing.plates import Line, wrapped
from khive_desktop.gui.features.map.drawing.primitives import NOTE_SHAPE, draw_shape
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.kit.marks import hue, style_of_kind, word_style
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, Theme
from khive_desktop.gui.state.scene import Scene
from khive_desktop.model.records import relation_words

HEIGHT = 28
_ROW = 19
_MOST_ENTRIES = 12
_RADIUS = 4.3
_GAP_AFTER_MARK = 6
_WIDEST_ON_SCREEN = 150

# A shape, its colour, and what it stands for.
_Row = tuple[str, str, str]


@dataclass(frozen=True)
class Entry:
    """One with no `shape` is the heading of those after it. One with a `bulk` is as large as such a node."""

    shape: str
    colour: str
    line: Line
    bulk: float | None = None


class Placed(NamedTuple):
    entry: Entry
    left: float
    middle: float
    radius: float

    @property
    def text_left(self) -> float:
        return self.left + (2 * max(self.radius, _RADIUS) + _GAP_AFTER_MARK) * bool(self.entry.shape)

    @property
    def right(self) -> float:
        return self.text_left + math.ceil(self.entry.line.width)

    def paint(self, painter: QPainter) -> None:
        entry = self.entry
        if entry.shape:
            centre = complex(self.left + max(self.radius, _RADIUS), self.middle)
            draw_shape(painter, centre, self.radius, entry.shape, QColor(entry.colour))
        entry.line.paint(painter, round(self.text_left), round(self.middle - entry.line.height / 2))


@dataclass(frozen=True)
class Legend:
    entries: tuple[Entry, ...]
    sizes: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, scene: Scene, theme: Theme, *, figure_width: int = 0) -> Legend:
        """A figure's says all, and in full. The screen's leaves out what the menus say."""
        widest = max(figure_width - 4 * GAP_L, 40) if figure_width else _WIDEST_ON_SCREEN
        entry = partial(_entry, theme.text if figure_width else theme.muted, widest)
        rows = list(_colours(scene, theme))
        if shades := scene.styling.shades:
            rows.insert(0, ("", "", shades.title))
        elif figure_width and rows:
            rows.insert(0, ("", "", scene.colouring.capitalize()))
        words = scene.graph.vocabulary
        relations = (word for word in map(words.relation, scene.own_relations) if word and word.colour)
        rows += [("line", word_style(word).colour(theme), word.name) for word in relations][:_MOST_ENTRIES]
        if scene.is_note.any():
            rows.append((NOTE_SHAPE, note_colour(theme), "note"))
        if scene.is_placeholder.any():
            rows.append(("circle", faint_colour(theme), "unresolved link"))
        samples = []
        if (sizes := scene.styling.sizes) and sizes.samples and len(scene) and (figure_width or sizes.is_of_column):
            samples = [entry("", "", sizes.title)]
            samples += [entry("circle", neutral(theme), text, bulk) for text, bulk in sizes.samples]
        return cls(tuple(entry(*row) for row in rows), tuple(samples))

    @property
    def words(self) -> str:
        parts = filter(None, (self.entries, self.sizes))
        lines = (" ".join(each.line.text + ("," if each.shape else ":") for each in part) for part in parts)
        return "\n".join(line.rstrip(",") for line in lines)

    def paint_in_a_row(self, painter: QPainter, seen: Projection, width: float) -> None:
        """As many entries as fit. The sizes may take up to half of it."""
        sizes = _in_a_row(self.sizes, seen, 0, width)
        room = sizes[-1].right + GAP_L if sizes and len(sizes) == len(self.sizes) else 0
        room = room if room < width / 2 else 0
        colours = _in_a_row(self.entries, seen, GAP_L, width - GAP_M - room)
        start = colours[-1].right + 2 * GAP_L if colours else GAP_L
        for placed in colours + (_in_a_row(self.sizes, seen, start, math.inf) if room else []):
            placed.paint(painter)

    def in_rows(self, seen: Projection, width: float) -> tuple[list[Placed], float]:
        """All of its entries, and the height that they take."""
        placed: list[Placed] = []
        top = 0.0
        for part in (self.entries, self.sizes):
            rest = part
            while rest:
                row = _in_a_row(rest, seen, GAP_L, width - GAP_L, math.inf)
                row = row or _in_a_row(rest[:1], seen, GAP_L, math.inf, math.inf)
                height = max(_ROW, *(2 * each.radius + 4 for each in row))
                placed += [each._replace(middle=top + height / 2) for each in row]
                top += height
                rest = rest[len(row) :]
        return placed, top


def _entry(ink: str, widest: int, shape: str, colour: str, text: str, bulk: float | None = None) -> Entry:
    return Entry(shape, colour, wrapped(text, 11, ink, widest, 1, bold=not shape)[0], bulk)


def _in_a_row(
    entries: tuple[Entry, ...], seen: Projection, left: float, right: float, largest: float = HEIGHT / 2 - 2
) -> list[Placed]:
    """Sizes that would be too large shrink together."""
    radii = seen.radii_for(np.array([each.bulk or 0 for each in entries]))
    radii *= min(1, largest / radii.max(initial=1))
    row = []
    for entry, radius in zip(entries, radii.tolist(), strict=True):
        placed = Placed(entry, left, HEIGHT / 2, _RADIUS if entry.bulk is None else radius)
        if placed.right > right:
            break
        row.append(placed)
        left = placed.right + GAP_L
    return row


def _colours(scene: Scene, theme: Theme) -> Iterator[_Row]:
    words = scene.graph.vocabulary
    if scene.colouring == "kind":
        for kind in list(scene.entity_kinds)[:_MOST_ENTRIES]:
            style = style_of_kind(kind, words)
            yield style.shape, style.colour(theme), kind if words.kind(kind) else relation_words(kind)
    elif scene.colouring == "community":
        for number in scene.largest_communities(_MOST_ENTRIES):
            yield "circle", hue(number, theme), scene.leaders(number)[0]
    elif shades := scene.styling.shades:
        group = scene.group[~scene.is_note & ~scene.is_placeholder]
        colours = shade_colours(shades, theme)
        # A scale is shown whole, so that it holds still as the filters change.
        used = range(len(colours)) if shades.is_ordered else np.flatnonzero(np.bincount(group[group >= 0])).tolist()
        yield from (("circle", colours[number], shades.names[number]) for number in used)
        if (group < 0).any():
            yield "circle", faint_colour(theme), shades.rest
    else:
        for number in np.flatnonzero(np.bincount(scene.group[scene.group >= 0])).tolist()[:_MOST_ENTRIES]:
            yield "circle", hue(number, theme), scene.group_name(number)
        if (scene.group[~scene.is_note & ~scene.is_placeholder] < 0).any():
            yield "circle", neutral(theme), "other or none"
