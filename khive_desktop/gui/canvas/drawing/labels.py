"""Finds room for labels, so that none overlaps another and none flickers."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from khive_desktop.gui.canvas.camera import Camera, Pair
from khive_desktop.gui.canvas.drawing.plates import Plate, pixmap
from khive_desktop.gui.canvas.projection import Projection, Spots
from khive_desktop.gui.canvas.scene import Index

Role = Literal["region", "name", "card", "edge", "badge"]
Key = tuple[Role, int]
# One row for each box: left, top, right, bottom.
Boxes = NDArray[np.float64]

# A newcomer needs this much more room than a label that is already there, so a small move never swaps them.
_NEWCOMER_ROOM = 2.0
_INCUMBENT_ADVANTAGE = 2.5
_TOO_NEAR = 9.0


@dataclass(frozen=True)
class Label:
    """A plate by a point of the world. `side` says which way it lies: 0 is centred, 1 to the right, 1j below.

    It keeps `gap` pixels from the point, at the scale for which it was made. That is measured to its near border if
    it `leans`, and else to its centre.
    """

    key: Key
    plate: Plate
    world: complex
    scale: float
    gap: float = 0.0
    side: complex = 0j
    leans: bool = True


@dataclass(frozen=True)
class Wish:
    """A label that wants a place on one of `sides`, the one with the least of `drawbacks` if it can.

    One that `insists` may cover nodes, though never a label. `room` is how far it keeps from other labels.
    """

    label: Label
    sides: tuple[complex, ...]
    priority: float
    node: int = -1
    insists: bool = False
    room: float = 0.0
    drawbacks: Sequence[float] = ()

    def insistent(self) -> Wish:
        return replace(self, insists=True)


def boxes_of(labels: Sequence[Label], camera: Camera, size: Pair) -> Boxes:
    return _boxes(labels, np.arange(len(labels)), np.array([label.side for label in labels], complex), camera, size)


def _boxes(labels: Sequence[Label], which: Index, side: Spots, camera: Camera, size: Pair) -> Boxes:
    rows = [(each.world.real, each.world.imag, each.gap / each.scale, each.leans, *each.plate.size) for each in labels]
    x, y, gap, leans, width, height = np.array(rows, float).reshape(-1, 6)[which].T
    left = (x + side.real * gap - camera.x) * camera.scale + (size[0] + (side.real * leans - 1) * width) / 2
    top = (y + side.imag * gap - camera.y) * camera.scale + (size[1] + (side.imag * leans - 1) * height) / 2
    return np.stack([left, top, left + width, top + height], axis=1)


def _grown(boxes: Boxes, by: NDArray[Any] | float) -> Boxes:
    return boxes + np.outer(by, [-1, -1, 1, 1])


def overlaps(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """A row for each of `boxes`, and a column for each of `others`."""
    left, top, right, bottom = np.ascontiguousarray(boxes.T, np.float32)[:, :, None]
    near, high, far, low = np.ascontiguousarray(others.T, np.float32)
    return np.asarray((left < far) & (right > near) & (top < low) & (bottom > high))


class Labeller:
    """Remembers where labels were, and keeps them there for as long as it can."""

    def __init__(self) -> None:
        self._sides: dict[Key, int] = {}
        self._resting: set[Key] = set()

    @property
    def has_resting(self) -> bool:
        return bool(self._resting)

    def place(
        self, wishes: list[Wish], seen: Projection, nodes: Index, *, moving: bool, taken: Sequence[Label] = ()
    ) -> Generator[None, None, list[Label]]:
        """Keeps clear of `nodes` and of `taken`. While the camera is `moving`, a label that loses its place rests."""
        if not moving:
            self._resting.clear()
        wishes = [wish for wish in wishes if wish.label.key not in self._resting]
        wishes.sort(key=lambda wish: -wish.priority * (_INCUMBENT_ADVANTAGE if wish.label.key in self._sides else 1))
        counts = [len(wish.sides) for wish in wishes]
        starts = np.cumsum([0, *counts])
        which = np.repeat(np.arange(len(wishes)), counts)
        sides = np.array([side for wish in wishes for side in wish.sides], complex)
        boxes = _boxes([wish.label for wish in wishes], which, sides, seen.camera, seen.size)
        held = np.array([self._sides.get(wish.label.key, -1) for wish in wishes], int)
        is_held = np.arange(len(which)) - starts[which] == held[which]
        room = np.array([wish.room for wish in wishes])[which]
        roomy = _grown(boxes, np.where(is_held, np.minimum(room / 2, room), room + _NEWCOMER_ROOM))
        yield

        spots, radii = seen.at(nodes), seen.radii(nodes)
        discs = np.stack([spots.real - radii, spots.imag - radii, spots.real + radii, spots.imag + radii], axis=1)
        option, disc = np.nonzero(overlaps(_grown(boxes, _TOO_NEAR), discs))
        foreign = np.array([wish.node for wish in wishes], int)[which[option]] != nodes[disc]
        option, disc = option[foreign], disc[foreign]
        tight = _grown(boxes[option], np.where(is_held[option], -1.0, 0.5))
        covers = ((tight[:, :2] < discs[disc, 2:]) & (tight[:, 2:] > discs[disc, :2])).all(axis=1)
        covered = np.bincount(option[covers], minlength=len(which))
        # A label that lies near another node could be read as that node's.
        cost = 10.0 * covered + np.bincount(option, minlength=len(which)) - 1000 * is_held
        cost += [drawback for wish in wishes for drawback in wish.drawbacks or [0] * len(wish.sides)]
        on_screen = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= seen.size).all(axis=1)
        blocked = ~(on_screen | is_held) | overlaps(roomy, boxes_of(taken, seen.camera, seen.size)).any(axis=1)
        blocked |= (covered > 0) & ~np.array([wish.insists for wish in wishes], bool)[which]
        if moving:
            blocked |= (held[which] >= 0) & ~is_held
        cost[blocked] = np.inf
        left, top, right, bottom = np.ascontiguousarray(roomy.T)
        yield

        placed: dict[Key, Label] = {}
        chosen: dict[Key, int] = {}
        for wish, start in zip(wishes, starts.tolist(), strict=False):
            side = int(cost[start : start + len(wish.sides)].argmin())
            if cost[start + side] < np.inf and wish.label.key not in placed:
                placed[wish.label.key], chosen[wish.label.key] = replace(wish.label, side=wish.sides[side]), side
                box = boxes[start + side].tolist()
                cost[(left < box[2]) & (right > box[0]) & (top < box[3]) & (bottom > box[1])] = np.inf
        if moving:
            self._resting |= self._sides.keys() - chosen.keys()
        self._sides = chosen
        return list(placed.values())


def without_overlaps(boxes: Boxes) -> list[int]:
    """Which of the boxes, in order of precedence, may stay."""
    clashing = np.tril(overlaps(boxes, boxes), -1)
    stays = np.ones(len(boxes), bool)
    for index in np.flatnonzero(clashing.any(axis=1)).tolist():
        stays[index] = not (clashing[index] & stays).any()
    return np.flatnonzero(stays).tolist()


def stamp_labels(painter: QPainter, labels: Iterable[Label], boxes: Boxes) -> None:
    """From cached pixmaps, on whole pixels of the device."""
    sharpness = painter.device().devicePixelRatio()
    corners = (np.rint(boxes[:, :2] * sharpness) / sharpness).tolist()
    for label, (left, top) in zip(labels, corners, strict=True):
        painter.drawPixmap(QPointF(left, top), pixmap(label.plate, sharpness))
