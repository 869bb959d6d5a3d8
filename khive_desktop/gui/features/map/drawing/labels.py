"""Finds room for labels, so that none overlaps another and none flickers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from khive_desktop.gui.features.map.drawing.plates import BLEED, Plate, pixmap
from khive_desktop.gui.features.map.projection import Projection, Spots
from khive_desktop.gui.state.camera import Camera, Pair
from khive_desktop.gui.state.scene import Index

Role = Literal["region", "name", "card", "edge", "badge"]
Key = tuple[Role, int]
# One row for each box: left, top, right, bottom.
Boxes = NDArray[np.float64]

# A newcomer needs this much more room than a label that is already there, so a small move never swaps them.
_NEWCOMER_ROOM = 2.0
_INCUMBENT_ADVANTAGE = 2.5
_CLEAR_OF_NODES = 1.5
_TOO_NEAR = 9.0
_BAND = 24


class Label(NamedTuple):
    """A plate by a point of the world. `side` says which way it lies: 0 is centred, 1 to the right, 1j below.

    It keeps `gap` pixels from the point, at the scale for which it was made. That is measured to its near border if
    it `leans`, and else to its centre. Last it drops by `drop` pixels.
    """

    key: Key
    plate: Plate
    world: complex
    scale: float
    gap: float = 0.0
    side: complex = 0j
    leans: bool = True
    drop: float = 0.0


class Wish(NamedTuple):
    """A label that wants a place on one of `sides`, the one with the least of `drawbacks` if it can.

    One that `insists` may cover nodes, though never a label. `room` is how far it keeps from other labels.
    One that `follows` another takes the same side as that, or none.
    """

    label: Label
    sides: tuple[complex, ...]
    priority: float
    node: int = -1
    insists: bool = False
    room: float = 0.0
    drawbacks: Sequence[float] = ()
    follows: Key | None = None


def boxes_of(labels: Sequence[Label], camera: Camera, size: Pair) -> Boxes:
    return _boxes(labels, np.arange(len(labels)), np.array([label.side for label in labels], complex), camera, size)


def _boxes(labels: Sequence[Label], which: Index, side: Spots, camera: Camera, size: Pair) -> Boxes:
    rows = [
        (at.real, at.imag, gap / scale, leans, drop, *plate.size) for _, plate, at, scale, gap, _, leans, drop in labels
    ]
    x, y, gap, leans, drop, width, height = np.array(rows, float).reshape(-1, 7)[which].T
    gap = gap / np.maximum(np.abs(side), 1)
    left = (x + side.real * gap - camera.x) * camera.scale + (size[0] + (side.real * leans - 1) * width) / 2
    top = (y + side.imag * gap - camera.y) * camera.scale + (size[1] + (side.imag * leans - 1) * height) / 2 + drop
    return np.stack([left, top, left + width, top + height], axis=1)


def _grown(boxes: Boxes, by: NDArray[Any] | float) -> Boxes:
    return boxes + np.outer(by, [-1, -1, 1, 1])


def overlaps(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """A row for each of `boxes`, and a column for each of `others`."""
    left, top, right, bottom = np.ascontiguousarray(boxes.T, np.float32)[:, :, None]
    near, high, far, low = np.ascontiguousarray(others.T, np.float32)
    return np.asarray((left < far) & (right > near) & (top < low) & (bottom > high))


class Labeller:
    """Remembers where labels were, and keeps them there for as long as it can.

    `is_provisional` says that they were last placed during a move.
    """

    def __init__(self) -> None:
        self._sides: dict[Key, int] = {}
        self._resting: set[Key] = set()
        self.is_provisional = False

    def holders(self, role: Role) -> list[int]:
        return [seq for held, seq in self._sides if held == role]

    def place(
        self, wishes: list[Wish], seen: Projection, nodes: Index, *, moving: bool, taken: Sequence[Label] = ()
    ) -> Generator[None, None, list[Label]]:
        """Keeps clear of `nodes` and of `taken`. While the camera is `moving`, a label that loses its place rests."""
        self.is_provisional = moving
        if not moving:
            self._resting.clear()
        wishes = [wish for wish in wishes if wish.label.key not in self._resting]
        wishes.sort(key=lambda wish: -wish.priority * (_INCUMBENT_ADVANTAGE if wish.label.key in self._sides else 1))
        placed: list[Label] = []
        chosen: dict[Key, int] = {}
        if wishes:
            options = _Options(wishes, [self._sides.get(wish.label.key, -1) for wish in wishes], seen)
            yield
            options.rate(nodes, boxes_of(taken, seen.camera, seen.size), moving=moving)
            yield
            placed, chosen = options.choose()
        if moving:
            self._resting |= self._sides.keys() - chosen.keys()
        self._sides = chosen
        return placed


class _Options:
    """One row for each side of each wish. `held` is the side that each wish had before, or -1."""

    def __init__(self, wishes: list[Wish], held: list[int], seen: Projection) -> None:
        self._wishes = wishes
        self._seen = seen
        self._counts = np.array([len(wish.sides) for wish in wishes])
        self._starts = np.cumsum(self._counts) - self._counts
        self._wish = np.repeat(np.arange(len(wishes)), self._counts)
        sides = np.array([side for wish in wishes for side in wish.sides], complex)
        self._boxes = _boxes([wish.label for wish in wishes], self._wish, sides, seen.camera, seen.size)
        self._held = np.array(held)[self._wish]
        self._is_held = np.arange(len(sides)) - self._starts[self._wish] == self._held
        room = np.array([wish.room for wish in wishes])[self._wish]
        self._roomy = _grown(self._boxes, np.where(self._is_held, np.minimum(room / 2, room), room + _NEWCOMER_ROOM))
        self._cost = np.array([cost for wish in wishes for cost in wish.drawbacks or [0.0] * len(wish.sides)], float)

    def rate(self, nodes: Index, taken: Boxes, *, moving: bool) -> None:
        boxes = self._boxes
        is_held = self._is_held
        seen = self._seen
        covered, near = self._nodes_under(nodes)
        # A label that lies near another node could be read as that node's.
        self._cost += 10.0 * covered + near - (1000 if moving else 6) * is_held
        in_sight = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= seen.size).all(axis=1)
        in_sight &= ~overlaps(boxes, np.array(seen.covered).reshape(-1, 4)).any(axis=1)
        # A label may slide off the screen, but at rest it comes back if its node is still there.
        anchored = seen.on_screen(seen.project(np.array([wish.label.world for wish in self._wishes])))[self._wish]
        blocked = ~(in_sight | is_held & (moving | ~anchored)) | overlaps(self._roomy, taken).any(axis=1)
        blocked |= (covered > 0) & ~np.array([wish.insists for wish in self._wishes], bool)[self._wish]
        if moving:
            blocked |= (self._held >= 0) & ~is_held
        self._cost[blocked] = np.inf

    def _nodes_under(self, nodes: Index) -> tuple[Index, Index]:
        """For each option, how many of the other nodes it covers, and how many it comes near."""
        boxes = self._boxes
        spots = self._seen.at(nodes)
        radii = self._seen.radii(nodes)
        discs = _grown(np.stack([spots.real, spots.imag] * 2, axis=1), radii)
        # First the few discs within reach of each wish, then its options against those.
        low = np.minimum.reduceat(boxes[:, :2], self._starts)
        high = np.maximum.reduceat(boxes[:, 2:], self._starts)
        wish, disc = np.nonzero(overlaps(_grown(np.hstack([low, high]), _TOO_NEAR), discs))
        foreign = np.array([each.node for each in self._wishes])[wish] != nodes[disc]
        wish = wish[foreign]
        disc = disc[foreign]
        counts = self._counts[wish]
        option = np.arange(counts.sum()) + np.repeat(self._starts[wish] - np.cumsum(counts) + counts, counts)
        box = boxes.take(option, axis=0).T
        other = discs.take(np.repeat(disc, counts), axis=0).T
        gap = np.maximum(box[:2] - other[2:], other[:2] - box[2:]).max(axis=0)
        covers = gap < np.where(self._is_held[option], -1.0, _CLEAR_OF_NODES)
        return np.bincount(option[covers], minlength=len(boxes)), np.bincount(
            option[gap < _TOO_NEAR], minlength=len(boxes)
        )

    def choose(self) -> tuple[list[Label], dict[Key, int]]:
        """Each wish in turn takes its best free side. Placed boxes are filed by the bands of rows they touch."""
        ranked = np.lexsort((self._cost, self._wish))
        ranked = ranked[np.isfinite(self._cost[ranked])]
        wish_of = self._wish[ranked]
        rows = zip(wish_of.tolist(), (ranked - self._starts[wish_of]).tolist(), ranked.tolist(), strict=True)
        placed: list[Label] = []
        chosen: dict[Key, int] = {}
        bands: defaultdict[int, list[tuple[list[float], Key]]] = defaultdict(list)
        for number, side, option in rows:
            wish = self._wishes[number]
            key = wish.label.key
            leader = wish.follows
            if key in chosen or (leader and chosen.get(leader) != side):
                continue
            left, top, right, bottom = self._roomy[option].tolist()
            if not any(
                left < box[2] and right > box[0] and top < box[3] and bottom > box[1] and owner != leader
                for band in _bands(top, bottom)
                for box, owner in bands[band]
            ):
                box = self._boxes[option].tolist()
                for band in _bands(box[1], box[3]):
                    bands[band].append((box, key))
                placed.append(wish.label._replace(side=wish.sides[side]))
                chosen[key] = side
        return placed, chosen


def _bands(top: float, bottom: float) -> range:
    return range(int(top // _BAND), int(bottom // _BAND) + 1)


def without_overlaps(boxes: Boxes) -> list[int]:
    """Which of the boxes, in order of precedence, may stay."""
    clashing = np.tril(overlaps(_grown(boxes, -0.01), boxes), -1)
    stays = np.ones(len(boxes), bool)
    for index in np.flatnonzero(clashing.any(axis=1)).tolist():
        stays[index] = not (clashing[index] & stays).any()
    return np.flatnonzero(stays).tolist()


def stamp_labels(painter: QPainter, labels: Iterable[Label], boxes: Boxes) -> None:
    """From cached pixmaps, on whole pixels of the device."""
    sharpness = painter.device().devicePixelRatio()
    corners = (np.rint((boxes[:, :2] - BLEED) * sharpness) / sharpness).tolist()
    for label, (left, top) in zip(labels, corners, strict=True):
        painter.drawPixmap(QPointF(left, top), pixmap(label.plate, sharpness))
