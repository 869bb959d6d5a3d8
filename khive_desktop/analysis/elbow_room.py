"""Spreads a small drawing over a screen, so that each node has room for its name."""

import numpy as np

from khive_desktop.analysis.arrays import Floats, Ints, Positions, as_points, as_positions
from khive_desktop.analysis.stress import off_edges

_LONGEST_STRETCH = 1.35
# Boxes that would cover more of the screen than this are shrunk to it, since pushing could not part them.
_FULLEST = 0.6
_ROUNDS = 80
# With more edges a node than this, nodes can't be kept off them.
_SPARSE = 4
_LEEWAY = 0.04


def with_elbow_room(
    xy: Positions, source: Ints, target: Ints, boxes: Floats, screen: tuple[float, float], largest_scale: float
) -> Positions:
    """`boxes` are each node's width and height in pixels, when the drawing fills `screen` or is at `largest_scale`."""
    extent = np.maximum(np.ptp(xy, axis=0), 1)
    fits = np.array(screen) / extent
    scale = min(fits.min(), largest_scale)
    middle = (xy.min(axis=0) + xy.max(axis=0)) / 2
    points = (xy - middle) * np.clip(fits / fits.min(), 1, _LONGEST_STRETCH)
    fullness = boxes.prod(axis=1).sum() / np.prod(screen)
    half = boxes / scale / 2 * min(1.0, (_FULLEST / fullness) ** 0.5)
    wanted = (half.T[:, :, None] + half.T[:, None, :]).astype(np.float32)
    limit = np.array(screen) / scale / 2 * (1 + _LEEWAY)
    for round_ in range(_ROUNDS):
        across = points.T.astype(np.float32)
        apart = (across[:, :, None] - across[:, None, :]) / wanted
        squared = apart * apart
        # Between a box and an ellipse, so that nodes slide past each other and don't jam in rows.
        distance = np.sqrt(np.sqrt((squared * squared).sum(axis=0))) + 1e-4
        step = 0.3 * (apart * wanted * np.maximum(1 / distance - 1, 0)).sum(axis=2).T
        if 2 * round_ > _ROUNDS and len(source) <= _SPARSE * len(xy):
            drawn = as_points(points)[None]
            length = np.abs(drawn[:, :, None] - drawn[:, None]) + 1e-3
            step += as_positions(off_edges(drawn, length, np.zeros_like(source), source, target)[0])
        points = np.clip(points + step, -limit, limit)
    return np.asarray(middle + points, np.float32)
