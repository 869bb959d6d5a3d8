"""What the user has chosen for a figure, and a view as it is seen on such a sheet."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from khive_desktop.gui.features.map.projection import Lengths, Projection
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.camera import Pair

MM_AN_INCH = 25.4
POINTS_AN_INCH = 72
#: A figure is laid out in units of which a label is so many high. On screen they are pixels, 96 to the inch.
LABEL_UNITS = 12
SCREEN_DPI = 96
SCREEN_POINTS = LABEL_UNITS * POINTS_AN_INCH / SCREEN_DPI

ON_WHITE = replace(theme.LIGHT, canvas="#ffffff")
_LARGEST_LANDMARK = 8.0
_FEW = 8


@dataclass(frozen=True)
class Sheet:
    """`width` and `height` are in millimetres, and `points` is the size of a label's type.

    `most_labels` is the number of nodes that are to be named, whatever it takes. With None, as many as sit well.
    """

    width: float
    height: float
    points: float = SCREEN_POINTS
    dpi: int = SCREEN_DPI
    is_dark: bool = False
    shows_all: bool = False
    most_labels: int | None = None
    has_legend: bool = True
    has_highlight: bool = True
    #: These alone may lie over nodes, since they name the ground that they lie on.
    has_region_titles: bool = False

    @classmethod
    def of_screen(cls, size: Pair) -> Sheet:
        return cls(size[0] * MM_AN_INCH / SCREEN_DPI, size[1] * MM_AN_INCH / SCREEN_DPI)

    @property
    def colours(self) -> theme.Theme:
        return theme.DARK if self.is_dark else ON_WHITE

    @property
    def units(self) -> Pair:
        return self._counted_at(POINTS_AN_INCH * LABEL_UNITS / self.points)

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self._counted_at(self.dpi)
        return round(width), round(height)

    def _counted_at(self, to_an_inch: float) -> Pair:
        return self.width * to_an_inch / MM_AN_INCH, self.height * to_an_inch / MM_AN_INCH


class Print(Projection):
    """Nobody can zoom into paper, so its leading nodes are larger, and it has more of its edges."""

    patience = 8.0
    is_for_print = True

    @cached_property
    def _largest(self) -> float:
        """Where many share the lead, as in a clique, they would cover each other."""
        return _LARGEST_LANDMARK * min(1.0, math.sqrt(_FEW / max(int((self.scene.bulk > 0.7).sum()), 1)))

    def radii_for(self, bulk: Lengths) -> Lengths:
        sizes = self.scene.styling.sizes
        # A degree's bulk is on a scale of logarithms, where many nodes are near the top.
        landmark = self._largest * bulk ** (1 if sizes and sizes.is_of_column else 3)
        least = min(0.3 * self.camera.scale, 2.0) * (1 + bulk)
        return np.asarray(np.maximum(super().radii_for(bulk), np.maximum(landmark, least)))
