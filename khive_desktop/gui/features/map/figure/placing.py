"""Finds a place for each of a figure's labels that hides no node: beside its own, or else at the end of a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.features.map.drawing.labels import Boxes, overlaps
from khive_desktop.gui.features.map.drawing.plates import Plate
from khive_desktop.gui.features.map.projection import Lengths, Spots
from khive_desktop.gui.state.camera import Pair

# Which way a label lies from its node, and how much worse that is than the best.
_SIDES = np.array([1j, -1j, 1, -1, 0.8 + 1j, -0.8 + 1j, 0.8 - 1j, -0.8 - 1j, 1 + 0.6j, -1 + 0.6j, 1 - 0.6j, -1 - 0.6j])
_DRAWBACKS = np.array([0, 0.1, 0.2, 0.3, *[0.9] * 8])
_HEADINGS = np.exp(2j * np.pi * np.arange(72) / 72)
_SHORTEST_LINE = 9.0
_LENGTHS = 40
_CELLS_ACROSS = 1200
_APART = 2.0
_MARGIN = 4.0
_TOO_NEAR = 6.0
_TRIED = 400
# In pixels of line that one would add to avoid each.
_COST_OF_CROSSING = 150.0
_COST_OF_NEIGHBOURS = 25.0
# A line through a node of this radius might seem to end there.
_LANDMARKS_FROM = 3.0
_MOST_LANDMARKS = 300


class Placed(NamedTuple):
    """`line` leads from the node's rim to the label, if that is not beside it."""

    plate: Plate
    box: tuple[float, ...]
    line: tuple[complex, complex] | None = None


class Placer:
    """`taken` are the boxes of the labels so far, and of whatever else they keep clear of."""

    def __init__(self, size: Pair, taken: Boxes) -> None:
        self.taken = taken
        self._size = size
        self._cell = max(1.0, max(size) / _CELLS_ACROSS)
        self._shape = int(size[1] / self._cell) + 1, int(size[0] / self._cell) + 1
        self._sums = np.zeros((self._shape[0] + 1, self._shape[1] + 1), np.int32)
        self._lines = np.empty((0, 2), complex)
        self._landmarks: Boxes = np.empty((0, 4))

    def keep_clear_of(self, batches: Iterable[tuple[Spots, Lengths]]) -> Iterator[None]:
        """Marks the cells that nodes touch, and sums them so that any box is tested in one step."""
        marked = np.zeros(self._shape, bool)
        for spots, radii in batches:
            discs = np.stack([spots.real - radii, spots.imag - radii, spots.real + radii, spots.imag + radii], axis=1)
            self._landmarks = np.vstack([self._landmarks, discs[radii > _LANDMARKS_FROM]])[:_MOST_LANDMARKS]
            cells = self._cells_of(discs)
            is_speck = (cells[:, 2:] - cells[:, :2] <= 2).all(axis=1) & (cells[:, 2:] > cells[:, :2]).all(axis=1)
            left, top, right, bottom = (cells[is_speck] - (0, 0, 1, 1)).T
            marked[top, left] = marked[top, right] = marked[bottom, left] = marked[bottom, right] = True
            for left, top, right, bottom in cells[~is_speck].tolist():
                marked[top:bottom, left:right] = True
            yield
        self._sums[1:, 1:] = marked.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def keep_off(self, starts: Spots, ends: Spots) -> None:
        """Lines that no label may lie on."""
        self._lines = np.vstack([self._lines, np.stack([starts, ends], axis=1)])

    def beside(self, plate: Plate, spot: complex, radius: float, drawbacks: Lengths) -> Placed | None:
        """`drawbacks` are from `drawbacks_by_side`. One that is close to other nodes too would be taken for theirs."""
        boxes = _boxes(plate, np.array([spot]), _SIDES, np.full(len(_SIDES), radius + 1.5 * self._cell))
        own = _grown(_around(spot), radius)
        neighbours = self._ink_in(_grown(boxes, _TOO_NEAR), but_for=own)
        cost = _DRAWBACKS + drawbacks + np.minimum(neighbours / 8, 4)
        cost[~self._are_free(boxes) | (self._ink_in(_grown(boxes, _TOO_NEAR / 2), but_for=own) > 0)] = np.inf
        return self._take(plate, boxes[cost.argmin()]) if np.isfinite(cost.min()) else None

    def called_out(self, plates: list[Plate], spot: complex, radius: float) -> Placed | None:
        """The one of its forms that has the best place. The earlier win a near tie."""
        options = [self._best_call(plate, spot, radius) for plate in plates]
        costs = [option[0] + _COST_OF_NEIGHBOURS * rank if option else np.inf for rank, option in enumerate(options)]
        if (option := options[best := int(np.argmin(costs))]) is None:
            return None
        _, box, line = option
        self._lines = np.vstack([self._lines, line])
        return self._take(plates[best], box)._replace(line=(complex(line[0]), complex(line[1])))

    def _best_call(self, plate: Plate, spot: complex, radius: float) -> tuple[float, Boxes, Spots] | None:
        """The cost, box and line of the nearest free place that a line reaches without running through a label."""
        lengths = np.geomspace(_SHORTEST_LINE, max(*self._size, 2 * _SHORTEST_LINE), _LENGTHS)
        length, heading = np.repeat(lengths, len(_HEADINGS)), np.tile(_HEADINGS, len(lengths))
        ends = spot + heading * (radius + length)
        # A line meets the middle of a label's side, unless it is steep.
        sides = np.clip(heading.real * 3, -1, 1) + 1j * np.sign(heading.imag) * (np.abs(heading.real) < 0.5)
        boxes = _boxes(plate, ends, sides, np.zeros(len(ends)))
        free = np.flatnonzero(self._are_free(boxes))[:_TRIED]
        lines = np.stack([spot + heading[free] * (radius + 1), ends[free]], axis=1)
        cost = length[free] + _COST_OF_CROSSING * _cross(lines, self._lines).sum(axis=1)
        cost += _COST_OF_NEIGHBOURS * np.minimum(self._ink_in(_grown(boxes[free], _TOO_NEAR)) / 20, 1)
        cost += _COST_OF_CROSSING / 3 * _run_through(lines, self._landmarks).sum(axis=1)
        cost[_run_through(lines, self.taken).any(axis=1)] = np.inf
        if not np.isfinite(cost.min(initial=np.inf)):
            return None
        return float(cost.min()), boxes[free[cost.argmin()]], lines[cost.argmin()]

    def is_free(self, box: Boxes, *, on_a_line: bool) -> bool:
        return bool(self._are_free(box[None], on_a_line=on_a_line)[0])

    def _take(self, plate: Plate, box: Boxes) -> Placed:
        self.taken = np.vstack([self.taken, box])
        return Placed(plate, tuple(box.tolist()))

    def _are_free(self, boxes: Boxes, *, on_a_line: bool = False) -> NDArray[np.bool_]:
        free = (boxes[:, :2] >= _MARGIN).all(axis=1) & (boxes[:, 2:] + _MARGIN <= self._size).all(axis=1)
        free &= self._ink_in(boxes) == 0
        left = _grown(boxes[free], _APART)
        free[free] = ~overlaps(left, self.taken).any(axis=1) & (
            on_a_line | ~_run_through(self._lines, left).any(axis=0)
        )
        return np.asarray(free)

    def _cells_of(self, boxes: Boxes) -> NDArray[np.intp]:
        cells = np.hstack([np.floor(boxes[:, :2] / self._cell), np.ceil(boxes[:, 2:] / self._cell)])
        return np.asarray(np.clip(cells, 0, self._shape[::-1] * 2), np.intp)

    def _ink_in(self, boxes: Boxes, but_for: Boxes | None = None) -> NDArray[np.int32]:
        """How many of each box's cells a node touches."""
        left, top, right, bottom = self._cells_of(boxes).T
        sums = self._sums
        ink = np.maximum(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left], 0)
        if but_for is not None:
            near = np.maximum(boxes[:, :2], but_for[:, :2])
            ink -= self._ink_in(np.hstack([near, np.maximum(np.minimum(boxes[:, 2:], but_for[:, 2:]), near)]))
        return np.asarray(ink)


def drawbacks_by_side(headings: Spots) -> Lengths:
    """For a node whose edges leave it so, how much of them a label would cover on each side."""
    facing = np.outer(headings, np.conj(_SIDES) / np.abs(_SIDES)).real
    return np.asarray(0.8 * np.minimum((np.maximum(facing, 0) ** 3).sum(axis=0), 2))


def _boxes(plate: Plate, spots: Spots, sides: Spots, gaps: Lengths) -> Boxes:
    """On whole pixels."""
    width, height = plate.size
    left = np.rint(spots.real + sides.real * gaps + (sides.real - 1) * width / 2)
    top = np.rint(spots.imag + sides.imag * gaps + (sides.imag - 1) * height / 2)
    return np.stack([left, top, left + width, top + height], axis=1)


def _around(spot: complex) -> Boxes:
    return np.array([[spot.real, spot.imag] * 2])


def _grown(boxes: Boxes, by: float) -> Boxes:
    return np.asarray(boxes + np.array([-by, -by, by, by]))


def _cross(lines: Spots, others: Spots) -> NDArray[np.bool_]:
    """A row for each of `lines`, and a column for each of `others`."""

    def straddle(first: Spots, second: Spots) -> NDArray[np.bool_]:
        start, along = first[:, :1], np.conj(first[:, 1:] - first[:, :1])
        return np.asarray((along * (second[:, 0] - start)).imag * (along * (second[:, 1] - start)).imag < 0)

    return np.asarray(straddle(lines, others) & straddle(others, lines).T)


def _run_through(lines: Spots, boxes: Boxes) -> NDArray[np.bool_]:
    """A line that runs through a box, or nearly to its middle, crosses one of its diagonals."""
    left, top, right, bottom = boxes.T
    falling = np.stack([left + 1j * top, right + 1j * bottom], axis=1)
    rising = np.stack([left + 1j * bottom, right + 1j * top], axis=1)
    return _cross(lines, falling) | _cross(lines, rising)
