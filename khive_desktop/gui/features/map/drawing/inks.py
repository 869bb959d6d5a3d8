"""The colours of a scene in a theme."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from khive_desktop.gui.kit.theme import Theme, kind_style
from khive_desktop.gui.state.scene import Scene

NEUTRAL, NOTE, ACCENT, FAINT, _FIRST_GROUP = range(5)

# Light and dark forms of each hue, in an order that keeps the first few far apart.
_HUES = (
    ("#3f76d9", "#6fa0f7"),
    ("#e0742a", "#f7a05f"),
    ("#1e9a86", "#45c7b0"),
    ("#d64a7e", "#f47fab"),
    ("#8e5ad0", "#b78ef2"),
    ("#689a24", "#9dcc55"),
    ("#b98a0c", "#e6c04a"),
    ("#1693bd", "#52c4ea"),
    ("#d5483f", "#f77d74"),
    ("#5a5fd6", "#9094fa"),
    ("#2c9c50", "#5fd183"),
    ("#bb4dbb", "#e285e2"),
    ("#a0693c", "#d3a178"),
    ("#4a8394", "#86b9c9"),
    ("#8f9217", "#c6c953"),
    ("#a85a72", "#d795a9"),
)


@dataclass(frozen=True)
class Inks:
    """Node `i` is drawn in `colours[of_node[i]]`. A selection too large for rings is shown by its ink."""

    theme: Theme
    colours: list[QColor]
    of_node: NDArray[np.uint8]
    crowd_selected: bool = False

    @classmethod
    def of(cls, scene: Scene, theme: Theme) -> Inks:
        if scene.colouring == "kind":
            groups = [kind_style(kind).colour(theme) for kind in scene.kind.values]
        else:
            groups = [hue(number, theme) for number in range(len(_HUES))]
        ink = np.where(scene.group < 0, NEUTRAL, scene.group % max(len(groups), 1) + _FIRST_GROUP).astype(np.uint8)
        ink[scene.is_note] = NOTE
        ink[scene.is_placeholder] = FAINT
        fixed = [neutral(theme), note_colour(theme), theme.accent, faint_colour(theme)]
        return cls(theme, [QColor(colour) for colour in fixed + groups], ink)


def hue(number: int, theme: Theme) -> str:
    return _HUES[number % len(_HUES)][theme.is_dark]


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
