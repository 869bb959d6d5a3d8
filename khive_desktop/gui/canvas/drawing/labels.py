"""Finds room for labels, so that none overlaps another and none flickers."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from khive_desktop.gui.canvas.camera import Camera, Pair
from khive_desktop.gui.canvas.drawing.plates import Plate, pixmap
from khive_desktop.gui.canvas.projection import Projection
from khive_desktop.gui.canvas.scene import Index

Role = Literal["region", "name", "card", "edge", "badge"]
Key = tuple[Role, int]
# One row for each box: left, top, right, bottom.
Boxes = NDArray[np.float64]

# A newcomer needs this much more room than a label that is already there, so a small move never swaps them.
_NEWCOMER_ROOM = 2.0
_INCUMBENT_ADVANTAGE = 2.5


@dataclass(frozen=True)
class Label:
    """A plate beside a point of the world. `side` says which way it leans: 0 is centred, 1 wholly to the right, 1j
    wholly below. It keeps `gap` pixels from the point, at the scale for which it was made."""

    key: Key
    plate: Plate
    world: complex
    scale: float
    gap: float = 0.0
    side: complex = 0j


@dataclass(frozen=True)
class Wish:
    """A label that wants a place on one of `sides`. One that `insists` may cover nodes, though never a label."""

    label: Label
    sides: tuple[complex, ...]
    priority: float
    node: int = -1
    insists: bool = False
    room: float = 0.0

    def insistent(self) -> Wish:
        return replace(self, insists=True)


def boxes_of(labels: Sequence[Label], camera: Camera, size: Pair, sides: Sequence[complex] | None = None) -> Boxes:
    side = np.array([label.side for label in labels] if sides is None else sides, complex)
    world = np.array([label.world for label in labels], complex)
    gap = np.array([label.gap * camera.scale / label.scale for label in labels])
    half = np.array([label.plate.size for label in labels], float).reshape(-1, 2) / 2
    anchor = (world - complex(camera.x, camera.y)) * camera.scale + complex(*size) / 2 + side * gap
    centre = np.stack([anchor.real + side.real * half[:, 0], anchor.imag + side.imag * half[:, 1]], axis=1)
    return np.hstack([centre - half, centre + half])


def overlaps(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """A row for each of `boxes`, and a column for each of `others`."""
    left, top, right, bottom = boxes.T[:, :, None]
    return np.asarray((left < others[:, 2]) & (right > others[:, 0]) & (top < others[:, 3]) & (bottom > others[:, 1]))


class Labeller:
    """Remembers where labels were, and keeps them there for as long as it can."""

    def __init__(self) -> None:
        self._sides: dict[Key, complex] = {}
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
        options = [(wish, side) for wish in wishes for side in wish.sides]
        boxes = boxes_of([wish.label for wish, _ in options], seen.camera, seen.size, [side for _, side in options])
        is_held = np.array([self._sides.get(wish.label.key) == side for wish, side in options], bool)
        room = np.array([wish.room for wish, _ in options]) * np.where(is_held, 0.5, 1) + _NEWCOMER_ROOM * ~is_held
        roomy = boxes + np.outer(room, [-1, -1, 1, 1])
        yield

        spots, radii = seen.at(nodes), seen.radii(nodes)
        discs = np.stack([spots.real - radii, spots.imag - radii, spots.real + radii, spots.imag + radii], axis=1)
        owner = np.array([wish.node for wish, _ in options])
        tight = boxes + np.outer(is_held, [1, 1, -1, -1])
        covered = (overlaps(tight, discs) & (owner[:, None] != nodes)).sum(axis=1).tolist()
        on_screen = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= seen.size).all(axis=1)
        blocked = ~(on_screen | is_held) | overlaps(roomy, boxes_of(taken, seen.camera, seen.size)).any(axis=1)
        left, top, right, bottom = np.ascontiguousarray(roomy.T)
        yield

        placed: dict[Key, Label] = {}
        first = 0
        for wish in wishes:
            own = range(first, first := first + len(wish.sides))
            free = [option for option in own if not blocked[option] and (wish.insists or not covered[option])]
            if wish.label.key in self._sides and moving:
                free = [option for option in free if is_held[option]]
            if free and wish.label.key not in placed:
                option = min(free, key=lambda option: (not is_held[option], covered[option]))
                placed[wish.label.key] = replace(wish.label, side=options[option][1])
                box = boxes[option].tolist()
                blocked |= (left < box[2]) & (right > box[0]) & (top < box[3]) & (bottom > box[1])
        sides = {key: label.side for key, label in placed.items()}
        if moving:
            self._resting |= self._sides.keys() - sides.keys()
        self._sides = sides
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
