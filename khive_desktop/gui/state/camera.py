"""Which part of the world is on screen. In world units, neighbouring nodes are about 1 apart."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.floating[Any]]
Pair = tuple[float, float]

MIN_SCALE = 0.02
MAX_SCALE = 900.0
READABLE_SCALE = 120.0
LARGEST_FIT = 150.0
# Labels and cards reach further sideways than up and down.
_FIT_MARGIN = (64.0, 40.0)


@dataclass(frozen=True)
class Camera:
    """`x` and `y` are the world's point at the centre of the screen; `scale` is pixels to a world unit."""

    x: float = 0.0
    y: float = 0.0
    scale: float = READABLE_SCALE

    @classmethod
    def fitting(cls, xy: Points, size: Pair) -> Camera:
        if not len(xy):
            return cls()
        (left, top), (right, bottom) = bounds(xy)
        across, down = usable(size)
        scale = min(across / max(right - left, 1e-6), down / max(bottom - top, 1e-6), LARGEST_FIT)
        return cls((left + right) / 2, (top + bottom) / 2, max(scale, MIN_SCALE))

    def to_screen(self, xy: Points, size: Pair) -> Points:
        screen = np.empty_like(xy)
        # Column by column, since numpy broadcasts slowly along an axis of two.
        screen[..., 0] = (xy[..., 0] - self.x) * self.scale + size[0] / 2
        screen[..., 1] = (xy[..., 1] - self.y) * self.scale + size[1] / 2
        return screen

    def to_world(self, point: Pair, size: Pair) -> Pair:
        return self.x + (point[0] - size[0] / 2) / self.scale, self.y + (point[1] - size[1] / 2) / self.scale

    def panned(self, right: float, down: float) -> Camera:
        """The picture moves by that many pixels."""
        return Camera(self.x - right / self.scale, self.y - down / self.scale, self.scale)

    def zoomed(self, factor: float, about: Pair, size: Pair) -> Camera:
        """What is under the screen point `about` stays there."""
        scale = min(max(self.scale * factor, MIN_SCALE), MAX_SCALE)
        x, y = self.to_world(about, size)
        return Camera(x + (self.x - x) * self.scale / scale, y + (self.y - y) * self.scale / scale, scale)

    def towards(self, goal: Camera, progress: float) -> Camera:
        """A step of a flight: the scale changes geometrically, about the one point that both views hold still."""
        scale = self.scale * math.pow(goal.scale / self.scale, progress)
        if not math.isclose(self.scale, goal.scale, rel_tol=1e-3):
            progress = (1 / scale - 1 / self.scale) / (1 / goal.scale - 1 / self.scale)
        return Camera(self.x + (goal.x - self.x) * progress, self.y + (goal.y - self.y) * progress, scale)


def usable(size: Pair) -> Pair:
    """The part of a screen that the nodes fill when they are fitted to it."""
    across, down = (max(side - 2 * margin, side * 0.7) for side, margin in zip(size, _FIT_MARGIN, strict=True))
    return across, down


def bounds(xy: Points) -> tuple[Pair, Pair]:
    """The top left and the bottom right corner."""
    x = xy[:, 0]
    y = xy[:, 1]
    return (float(x.min()), float(y.min())), (float(x.max()), float(y.max()))
