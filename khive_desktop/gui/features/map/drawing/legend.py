"""The key to the colours, shapes and sizes, for the screen and for figures."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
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
_MOST_ENTRIES = 48
_RADIUS = 4.3
_GAP_AFTER_MARK = 6
_WIDEST_ON_SCREEN = 150


class _Row(NamedTuple):
    shape: str
    colour: str
    text: str
    is_vital: bool = False
    stands_for: int = 0


@dataclass(frozen=True)
class Entry:
    """One with no `shape` is the heading of those after it. One with a `bulk` is as large as such a node.

    One that `is_vital`, such as an end of a scale, is the last to give way where there is no room for all.
    """

    shape: str
    colour: str
    line: Line
    bulk: float | None = None
    is_vital: bool = False
    #: How many are not listed, if it says so.
    stands_for: int = 0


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
            rows.insert(0, _Row("", "", shades.title, is_vital=True))
        elif figure_width and rows:
            rows.insert(0, _Row("", "", scene.colouring.capitalize()))
        words = scene.graph.vocabulary
        relations = [word for word in map(words.relation, scene.own_relations) if word and word.colour]
        rows += _capped((_Row("line", word_style(word).colour(theme), word.name) for word in relations), len(relations))
        if scene.is_note.any():
            rows.append(_Row(NOTE_SHAPE, note_colour(theme), "note"))
        if scene.is_placeholder.any():
            rows.append(_Row("circle", faint_colour(theme), "unresolved link"))
        samples = []
        if (sizes := scene.styling.sizes) and sizes.samples and len(scene) and (figure_width or sizes.is_of_column):
            samples = [entry(_Row("", "", sizes.title))]
            samples += [entry(_Row("circle", neutral(theme), text), bulk) for text, bulk in sizes.samples]
        return cls(tuple(map(entry, rows)), tuple(samples))

    @property
    def words(self) -> str:
        parts = filter(None, (self.entries, self.sizes))
        lines = (
            " ".join(each.line.text + ("," if each.shape or each.stands_for else ":") for each in part)
            for part in parts
        )
        return "\n".join(line.rstrip(",") for line in lines)

    def in_one_row(self, seen: Projection, width: float) -> tuple[list[Placed], int]:
        """The entries that fit, and how many do not. The sizes may take up to half of it."""
        sizes = _in_a_row(self.sizes, seen, 0, math.inf)
        room = sizes[-1].right + 2 * GAP_L if sizes else 0
        room = room if room < width / 2 else 0
        placed = _squeezed(self.entries, seen, width - GAP_M - room)
        if room:
            placed += _in_a_row(self.sizes, seen, placed[-1].right + 2 * GAP_L if placed else GAP_L, math.inf)
        wanted = sum(bool(each.shape) + each.stands_for for each in self.entries + self.sizes)
        return placed, wanted - sum(bool(each.entry.shape) for each in placed)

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


def _entry(ink: str, widest: int, row: _Row, bulk: float | None = None) -> Entry:
    line = wrapped(row.text, 11, ink, widest, 1, bold=not (row.shape or row.stands_for))[0]
    return Entry(row.shape, row.colour, line, bulk, row.is_vital, row.stands_for)


def _squeezed(entries: Sequence[Entry], seen: Projection, right: float) -> list[Placed]:
    """The vital ones, and as many of the first as fit with them, all in their order."""
    by_need = sorted(range(len(entries)), key=lambda place: not entries[place].is_vital)
    fitting = len(_in_a_row([entries[place] for place in by_need], seen, GAP_L, right))
    return _in_a_row([entries[place] for place in sorted(by_need[:fitting])], seen, GAP_L, math.inf)


def _in_a_row(
    entries: Sequence[Entry], seen: Projection, left: float, right: float, largest: float = HEIGHT / 2 - 2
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


def _capped(rows: Iterable[_Row], count: int) -> list[_Row]:
    """A last row counts those that are too many; there are `count` in all."""
    listed = list(islice(rows, _MOST_ENTRIES))
    rest = count - len(listed)
    return [*listed, _Row("", "", f"and {rest:,} more", stands_for=rest)] if rest else listed


def _colours(scene: Scene, theme: Theme) -> Iterator[_Row]:
    if scene.colouring == "kind":
        yield from _capped(_kinds(scene, theme), len(scene.entity_kinds))
        return
    group = scene.group[~scene.is_note & ~scene.is_placeholder]
    rest = _Row("circle", neutral(theme), "other or none", is_vital=True)
    if scene.colouring == "community":
        yield from _communities(scene, theme)
    elif shades := scene.styling.shades:
        colours = shade_colours(shades, theme)
        # A scale is shown whole, so that it holds still as the filters change.
        used = range(len(colours)) if shades.is_ordered else np.flatnonzero(np.bincount(group[group >= 0])).tolist()
        ends = (0, len(colours) - 1) if shades.is_ordered else ()
        yield from (_Row("circle", colours[number], shades.names[number], number in ends) for number in used)
        rest = rest._replace(colour=faint_colour(theme), text=shades.rest)
    else:
        for number in np.flatnonzero(np.bincount(scene.group[scene.group >= 0])).tolist():
            yield _Row("circle", hue(number, theme), scene.group_name(number))
    if (group < 0).any():
        yield rest


def _kinds(scene: Scene, theme: Theme) -> Iterator[_Row]:
    words = scene.graph.vocabulary
    for kind in scene.entity_kinds:
        style = style_of_kind(kind, words)
        yield _Row(style.shape, style.colour(theme), kind if words.kind(kind) else relation_words(kind))


def _communities(scene: Scene, theme: Theme) -> list[_Row]:
    hues = [(number, own) for number in scene.largest_communities() if (own := scene.hue_of(number)) is not None]
    return _capped((_Row("circle", hue(own, theme), scene.leaders(number)[0]) for number, own in hues), len(hues))
