"""The map: the ground that each community holds, as outlines in world units."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.camera import Pair, Points, bounds
from khive_desktop.gui.state.scene import Community, Scene

_CELLS = 200
_MARGIN_CELLS = 15
_MOST_REGIONS = 96
_SMALLEST_SHARE = 1 / 600
_SMALLEST_CELLS = 6
_SMALLEST_ISLAND = 0.12
# A region ends where its density falls to this share of what is typical of it, or is not this many times a rival's.
_COAST = 0.13
_NO_MANS_LAND = 1.15

Field = NDArray[np.float32]


@dataclass(frozen=True)
class Region:
    """`heart` is where its name goes, `area` is in square world units, and `bounds` are two corners round it."""

    community: Community
    outlines: list[Points]
    heart: Pair
    area: float
    bounds: tuple[Pair, Pair]


def find_regions(scene: Scene) -> Generator[None, None, list[Region]]:
    """A community holds the ground where it is denser than any other. Yields between pieces of work."""
    numbers = scene.largest_communities(_MOST_REGIONS, at_least=len(scene) * _SMALLEST_SHARE)
    if len(numbers) < 2:
        return []
    xy = scene.xy
    (left, top), (right, bottom) = bounds(xy)
    cell = max(right - left, bottom - top, 4.0) / (_CELLS - 2 * _MARGIN_CELLS)
    origin = np.array([left, top]) - _MARGIN_CELLS * cell
    yield
    column, row = (np.rint((xy[:, axis] - float(origin[axis])) / float(cell)).astype(np.intp) for axis in (0, 1))
    blur = _gaussian(float(np.clip(1.1 / cell, 2.4, 5.0)))

    patches = []
    best, second = np.zeros((2, _CELLS, _CELLS), np.float32)
    for number in numbers:
        yield
        members = scene.members_of(number)
        window = _span(row[members], len(blur) // 2), _span(column[members], len(blur) // 2)
        shape = best[window].shape
        cells = (row[members] - window[0].start) * shape[1] + column[members] - window[1].start
        density = _blurred(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape), blur)
        second[window] = np.maximum(second[window], np.minimum(best[window], density))
        best[window] = np.maximum(best[window], density)
        patches.append((number, window, density, float(np.median(density.ravel()[cells]))))

    regions = []
    for number, window, density, typical in patches:
        yield
        rival = np.maximum(
            _NO_MANS_LAND * np.where(density >= best[window], second[window], best[window]), _COAST * typical
        )
        lead = (density - rival) / (density + rival)
        outlines = _outlines(lead)
        areas = [_area(outline) for outline in outlines]
        if max(areas, default=0) > _SMALLEST_CELLS:
            corner = origin + cell * np.array([window[1].start, window[0].start])
            kept = [
                corner + cell * outline
                for outline, area in zip(outlines, areas, strict=True)
                if area > _SMALLEST_ISLAND * max(areas)
            ]
            inland = _blurred((lead > 0) * np.sqrt(density), _gaussian(4.0)) * (lead > 0)
            down, across = divmod(int(inland.argmax()), inland.shape[1])
            heart = (float(corner[0] + across * cell), float(corner[1] + down * cell))
            community = scene.describe_community(number)
            regions.append(Region(community, kept, heart, max(areas) * cell**2, bounds(np.concatenate(kept))))
    return regions + [_of_folded(scene, node, size) for node, size in scene.folded.items()]


def _of_folded(scene: Scene, node: int, size: int) -> Region:
    """It holds no ground, but is named from afar as it was before, just below its node."""
    x, y = scene.xy[node].tolist()
    reach = size**0.5 / 2
    community = Community(int(scene.community[node]), size, (scene.name(node),), ())
    return Region(community, [], (x, y + reach), size, ((x - reach, y - reach), (x + reach, y + 2 * reach)))


def _span(cells: NDArray[np.intp], reach: int) -> slice:
    return slice(int(cells.min()) - reach, int(cells.max()) + reach + 1)


def _gaussian(sigma: float) -> Field:
    offsets = np.arange(-int(2.6 * sigma), int(2.6 * sigma) + 1)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    return np.asarray(kernel / kernel.sum(), np.float32)


def _blurred(field: NDArray[Any], kernel: Field) -> Field:
    for _ in range(2):
        padded = np.zeros((len(field) + len(kernel) - 1, field.shape[1]), np.float32)
        padded[len(kernel) // 2 :][: len(field)] = field
        field = np.einsum("ijk,k->ij", np.lib.stride_tricks.sliding_window_view(padded, len(kernel), 0), kernel).T
    return field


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
        crossing = next(iter(following))
        ring = []
        while crossing in following:
            ring.append(crossing)
            crossing = following.pop(crossing)
        ends = np.array(ring)
        high = field[ends[:, 1], ends[:, 0]]
        low = field[ends[:, 3], ends[:, 2]]
        points = ends[:, :2] + (ends[:, 2:] - ends[:, :2]) * (high / (high - low))[:, None] - 1
        outlines.append((np.roll(points, 1, axis=0) + 2 * points + np.roll(points, -1, axis=0)) / 4)
    return outlines


def _area(outline: Points) -> float:
    """Negative for a hole."""
    x, y = outline.T
    return float((x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2)
