"""The map: the ground that each community holds, as outlines in world units."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.canvas.camera import Pair, Points, bounds
from khive_desktop.gui.canvas.scene import Community, Scene

_CELLS = 176
_MARGIN_CELLS = 14
_MOST_REGIONS = 48
_SMALLEST_ISLAND = 0.12

Field = NDArray[np.float32]


@dataclass(frozen=True)
class Region:
    """`heart` is where its name goes, and `area` is in square world units."""

    community: Community
    outlines: list[Points]
    heart: Pair
    area: float


def find_regions(scene: Scene) -> Generator[None, None, list[Region]]:
    """A community holds the ground where it is denser than any other. Yields between pieces of work."""
    numbers = scene.largest_communities(_MOST_REGIONS)
    if len(numbers) < 2:
        return []
    xy = scene.xy
    (left, top), (right, bottom) = bounds(xy)
    cell = max(right - left, bottom - top, 4.0) / (_CELLS - 2 * _MARGIN_CELLS)
    origin = np.array([left, top]) - _MARGIN_CELLS * cell
    column, row = (np.rint((xy[:, axis] - origin[axis]) / cell).astype(np.intp) for axis in (0, 1))
    cells = row * _CELLS + column
    blur = _blur(float(np.clip(0.9 / cell, 2.6, 6.0)))

    densities = np.empty((len(numbers), _CELLS, _CELLS), np.float32)
    best, second = np.zeros((2, _CELLS, _CELLS), np.float32)
    for density, number in zip(densities, numbers, strict=True):
        counted = np.bincount(cells[scene.community == number], minlength=_CELLS**2).reshape(_CELLS, _CELLS)
        density[:] = _blurred(_blurred(counted.astype(np.float32), blur).T, blur).T
        second = np.maximum(second, np.minimum(best, density))
        best = np.maximum(best, density)
        yield
    coast = 0.1 * float(np.median(best.ravel()[cells]))
    coast = min(coast, 0.16 * cell**2)

    regions = []
    for density, number in zip(densities, numbers, strict=True):
        rival = np.maximum(1.12 * np.where(density >= best, second, best), coast)
        lead = (density - rival) / (density + rival)
        outlines = _outlines(lead)
        areas = [_area(outline) for outline in outlines]
        if outlines and max(areas) > 6:
            kept = [
                o * cell + origin for o, a in zip(outlines, areas, strict=True) if a > _SMALLEST_ISLAND * max(areas)
            ]
            held = np.where(lead > 0, np.sqrt(density), 0).astype(np.float32)
            inland = _blurred(_blurred(held, _WIDE_BLUR).T, _WIDE_BLUR).T * (lead > 0)
            down, across = divmod(int(inland.argmax()), _CELLS)
            heart = (float(origin[0] + across * cell), float(origin[1] + down * cell))
            regions.append(Region(scene.describe_community(number), kept, heart, max(areas) * cell**2))
        yield
    return regions


def _blur(sigma: float) -> Field:
    offsets = np.arange(-int(2.8 * sigma), int(2.8 * sigma) + 1)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    return np.asarray(kernel / kernel.sum(), np.float32)


_WIDE_BLUR = _blur(4.0)


def _blurred(field: Field, kernel: Field) -> Field:
    reach = len(kernel) // 2
    padded = np.zeros((len(field) + 2 * reach, field.shape[1]), np.float32)
    padded[reach:-reach] = field
    return np.asarray(np.einsum("ijk,k->ij", np.lib.stride_tricks.sliding_window_view(padded, len(kernel), 0), kernel))


# Marching squares. A cell's corners are numbered clockwise from its top left, and side `i` runs from corner `i` to
# the next. An outline enters by each side that runs from inside to outside, and leaves by the next that runs back.
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def _outlines(field: Field) -> list[Points]:
    """The closed lines on which the field is zero, in cells. Those round a hole run the other way."""
    field = np.pad(field, 1, constant_values=-1)
    inside = field > 0
    count = inside[:-1, :-1].astype(np.uint8) + inside[:-1, 1:] + inside[1:, 1:] + inside[1:, :-1]
    following: dict[tuple[int, int, int, int], tuple[int, int, int, int]] = {}
    for y, x in np.argwhere((count > 0) & (count < 4)).tolist():
        corners = [(x + across, y + down) for across, down in _CORNERS]
        held = [bool(inside[down, across]) for across, down in corners]
        for side in range(4):
            if held[side] and not held[(side + 1) % 4]:
                back = next(corner % 4 for corner in range(side + 2, side + 5) if held[corner % 4])
                following[(*corners[side], *corners[(side + 1) % 4])] = (*corners[back], *corners[back - 1])
    outlines = []
    while following:
        crossing, ring = next(iter(following)), []
        while crossing in following:
            ring.append(crossing)
            crossing = following.pop(crossing)
        ends = np.array(ring)
        high, low = field[ends[:, 1], ends[:, 0]], field[ends[:, 3], ends[:, 2]]
        points = ends[:, :2] + (ends[:, 2:] - ends[:, :2]) * (high / (high - low))[:, None] - 1
        outlines.append((np.roll(points, 1, axis=0) + 2 * points + np.roll(points, -1, axis=0)) / 4)
    return outlines


def _area(outline: Points) -> float:
    """Negative for a hole."""
    x, y = outline.T
    return float((x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2)
