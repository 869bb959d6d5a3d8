"""Suggested links, as dashed arrows under the labels."""

from collections.abc import Collection
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QPainter

from khive_desktop.gui.features.map.drawing.overlay import ring_radii
from khive_desktop.gui.features.map.drawing.primitives import draw_arrowheads, draw_lines, pen
from khive_desktop.gui.features.map.layers import Layer
from khive_desktop.gui.features.map.projection import direction

_HEAD = 8


class SuggestedLayer(Layer):
    """`pairs` are the seqs of a source and a target. One is drawn if both are shown."""

    pairs: Collection[tuple[int, int]] = frozenset()

    def paint(self, painter: QPainter, *_: Any) -> None:
        seen = self.seen
        shown = [ends for pair in self.pairs if len(ends := seen.scene.nodes_of(pair)) == 2]
        if not shown:
            return
        sources, targets = np.array(shown).T
        heading = direction(seen.at(targets) - seen.at(sources))
        starts = seen.at(sources) + heading * ring_radii(seen, sources)
        tips = seen.at(targets) - heading * ring_radii(seen, targets)
        colour = self.inks.theme.caution
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_lines(painter, starts, tips - _HEAD * heading, pen(colour, 1.5, dashed=True))
        draw_arrowheads(painter, tips, heading, _HEAD, QColor(colour))
