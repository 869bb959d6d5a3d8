"""The colours of a scene in a theme."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from khive_desktop.gui.kit.marks import HUES, hue, style_of_kind, word_style
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.scene import Scene
from khive_desktop.gui.state.styling import Shades

NEUTRAL, NOTE, ACCENT, FAINT, _FIRST_GROUP = range(5)

# An ink is one byte. Past so many colours, they repeat.
_MOST_COLOURS = 120
# Parts of viridis, for a light ground and for a dark one.
_RAMPS = (
    ("#d2d21b", "#7ad151", "#2ab07f", "#21918c", "#31688e", "#443983", "#440154"),
    ("#5a4fa2", "#3b6ea5", "#26909a", "#22a884", "#54c568", "#a5db36", "#fde725"),
)


@dataclass(frozen=True)
class Inks:
    """Node `i` is drawn in `colours[of_node[i]]`. A selection too large for rings is shown by its ink."""

    theme: Theme
    colours: list[QColor]
    of_node: NDArray[np.uint8]
    #: For each value of `own_relation`, its ink, or `NEUTRAL` if it has no colour.
    of_relation: NDArray[np.uint8]
    crowd_selected: bool = False

    @classmethod
    def of(cls, scene: Scene, theme: Theme) -> Inks:
        words = scene.graph.vocabulary
        if scene.colouring == "kind":
            groups = [style_of_kind(kind, words).colour(theme) for kind in scene.kind.values[:_MOST_COLOURS]]
        elif shades := scene.styling.shades:
            groups = shade_colours(shades, theme)
        else:
            groups = [hue(number, theme) for number in range(len(HUES))]
        ink = np.where(scene.group < 0, NEUTRAL, scene.group % max(len(groups), 1) + _FIRST_GROUP).astype(np.uint8)
        if scene.styling.shades:
            ink[scene.group < 0] = FAINT
        ink[scene.is_note] = NOTE
        ink[scene.is_placeholder] = FAINT
        fixed = [neutral(theme), note_colour(theme), theme.accent, faint_colour(theme)]
        colours = fixed + groups
        own_relations = scene.graph.edges.own_relation.values
        of_relation = np.full(len(own_relations), NEUTRAL, np.uint8)
        coloured = [
            (code, word) for code, word in enumerate(map(words.relation, own_relations)) if word and word.colour
        ]
        for code, word in coloured[:_MOST_COLOURS]:
            of_relation[code] = len(colours)
            colours.append(word_style(word).colour(theme))
        return cls(theme, [QColor(colour) for colour in colours], ink, of_relation)


def shade_colours(shades: Shades, theme: Theme) -> list[str]:
    """A scale runs from weak to strong against the ground, and so reads in grey print too."""
    if not shades.is_ordered:
        return [hue(number, theme) for number in range(len(shades.names))]
    ramp = _RAMPS[theme.is_dark]
    places = np.linspace(len(ramp) - 1, 0, len(shades.names))[::-1].tolist()
    return [mixed(ramp[int(place)], ramp[math.ceil(place)], place % 1).name() for place in places]


def neutral(theme: Theme) -> str:
    return mixed(theme.muted, theme.canvas, 0.2).name()


def faint_colour(theme: Theme) -> str:
    return mixed(theme.muted, theme.canvas, 0.65).name()


def note_colour(theme: Theme) -> str:
    return mixed(theme.note_border, theme.caution, 0.3).name()


def faded(colour: QColor | str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(min(alpha, 1.0))
    return result


def mixed(colour: QColor | str, other: QColor | str, share_of_other: float) -> QColor:
    first = QColor(colour)
    second = QColor(other)
    channels = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    return QColor(*(round(a + (b - a) * share_of_other) for a, b in channels))
