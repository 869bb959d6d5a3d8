"""A scene as one camera sees it: where things are on screen, how large, and what is under a point.

Screen points are complex numbers, which numpy gathers, rotates and measures in one step each.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khive_desktop.gui.state.camera import Camera, Pair
from khive_desktop.gui.state.scene import MAP_FROM_NODES, Index, Scene
from khive_desktop.model.graph import Mask

Spots = NDArray[np.complexfloating[Any, Any]]
Lengths = NDArray[np.floating[Any]]

# Scales, in pixels to a world unit, at which each kind of detail comes in.
MAP_ONLY_BELOW = 6.0
MAP_GONE_AT = 16.0
ARROWS_FROM = 16.0
CARDS_FROM = 18.0
EDGE_LABELS_FROM = 72.0
FULL_CARDS_FROM = 84.0

# A node that is named is drawn at least this large, so that the name has something to belong to.
NAMED_RADIUS = 2.8

WASHED_FROM_NODES = 60
_WASH_FADES = (45.0, 80.0)
_BLEED = 20.0
_LANE = 26.0
_NODE_REACH = 4.0
_EDGE_REACH = 5.0
_CURVE_STEPS = np.linspace(0, 1, 13)
_LOOP_STEPS = np.linspace(0, 1, 25)
_LOOP_HEIGHT = 26.0
# In radians, from one loop of a node to the next.
_LOOP_TURN = 1.45


@dataclass(frozen=True)
class Curves:
    """Quadratic curves; a straight one has its control point half way.

    One that ends where it starts is opened into a loop by its `girth`, a cubic term that is 0 for all others.
    """

    start: Spots
    control: Spots
    end: Spots
    girth: Spots

    def at(self, t: Lengths) -> Spots:
        """A point on each, from 0 at its start to 1 at its end."""
        rest = 1 - t
        return np.asarray(
            self.start * rest**2 + (2 * self.control + self.girth * (rest - t)) * t * rest + self.end * t**2
        )

    @property
    def middle(self) -> Spots:
        return (self.start + 2 * self.control + self.end) / 4

    def segments(self) -> tuple[Spots, Spots, Index]:
        """Straight pieces: their starts, their ends, and the curve that each belongs to."""
        is_bent = np.abs(self.start + self.end - 2 * self.control) > 1
        straight = np.flatnonzero(~is_bent)
        bent = np.flatnonzero(is_bent)
        if not len(bent):
            return self.start, self.end, straight
        t = _LOOP_STEPS if self.girth.any() else _CURVE_STEPS
        points = Curves(*(part[bent, None] for part in (self.start, self.control, self.end, self.girth))).at(t)
        return (
            np.concatenate([self.start[straight], points[:, :-1].ravel()]),
            np.concatenate([self.end[straight], points[:, 1:].ravel()]),
            np.concatenate([straight, np.repeat(bent, len(t) - 1)]),
        )


class Projection:
    """`covered` are the boxes of the screen (left, top, right, bottom) that other widgets lie over."""

    #: The width of the thinnest line, where 0 is a pixel of the device; and how much more line a picture may take.
    hairline = 0.0
    patience = 1.0
    is_for_print = False

    def __init__(self, scene: Scene, camera: Camera, size: Pair, covered: Sequence[Sequence[float]] = ()) -> None:
        self.scene = scene
        self.camera = camera
        self.size = size
        self.covered = covered
        self._xy = scene.xy
        self._world = scene.xy.view(np.complex64).ravel()

    def is_of(self, scene: Scene, camera: Camera, size: Pair) -> bool:
        return scene is self.scene and scene.xy is self._xy and (camera, size) == (self.camera, self.size)

    @property
    def map_strength(self) -> float:
        """1 where the picture is a map of communities, 0 where it is nodes and edges."""
        return min(max((MAP_GONE_AT - self.camera.scale) / (MAP_GONE_AT - MAP_ONLY_BELOW), 0.0), 1.0)

    @property
    def region_strength(self) -> float:
        """A graph too small ever to be a map keeps a wash of its regions, which shows the eye what belongs together."""
        scene = self.scene
        is_washed = WASHED_FROM_NODES <= len(scene) < MAP_FROM_NODES and 2 * len(scene) > len(scene.graph.nodes)
        return max(self.map_strength, is_washed * float(np.interp(self.camera.scale, _WASH_FADES, (0.55, 0))))

    def project(self, world: Any) -> Any:
        camera = self.camera
        return (world - complex(camera.x, camera.y)) * camera.scale + complex(*self.size) / 2

    def unproject(self, spot: complex) -> complex:
        return complex(*self.camera.to_world((spot.real, spot.imag), self.size))

    def at(self, nodes: Index) -> Spots:
        spots: Spots = self.project(self._world.take(nodes))
        return spots

    def on_screen(self, spots: Spots) -> Mask:
        return (spots.real > 0) & (spots.real < self.size[0]) & (spots.imag > 0) & (spots.imag < self.size[1])

    def radii(self, nodes: Index) -> Lengths:
        return self.radii_for(np.where(self.scene.is_note[nodes], 0.3, self.scene.bulk[nodes]))

    def radii_for(self, bulk: Lengths) -> Lengths:
        scale = self.camera.scale
        plain = min(0.23 * scale, 0.66 * scale**0.5, 9.0)
        # Far out, the leading nodes stay in sight like the cities on a map.
        landmark = 2.6 * min(scale, 16.0) ** 0.35 * bulk**1.3
        if (sizes := self.scene.styling.sizes) and sizes.is_of_column:
            # The user means to compare them, so they differ more.
            return np.asarray(np.maximum(plain * (0.8 + 2.2 * bulk), 1.7 * landmark))
        return np.asarray(np.maximum(plain * (1 + 1.3 * bulk), landmark))

    @cached_property
    def spots(self) -> Spots:
        spots: Spots = self.project(self._world)
        return spots

    @cached_property
    def _beyond(self) -> NDArray[np.uint8]:
        """One bit for each side of the screen that a node lies beyond."""
        x = self.spots.real
        y = self.spots.imag
        (width, height) = self.size
        sides = (x < -_BLEED, x > width + _BLEED, y < -_BLEED, y > height + _BLEED)
        beyond = np.zeros(len(x), np.uint8)
        for bit, side in enumerate(sides):
            beyond += side.view(np.uint8) * np.uint8(1 << bit)
        return beyond

    @cached_property
    def in_sight(self) -> Mask:
        return np.asarray(self._beyond == 0)

    @cached_property
    def nodes(self) -> Index:
        """The nodes in sight, most important first."""
        return np.flatnonzero(self.in_sight)

    @property
    def holds_everything(self) -> bool:
        return len(self.nodes) == len(self.scene)

    def edges_crossing(self, among: slice = slice(0, None)) -> Index:
        """The edges that may cross the screen."""
        source = self.scene.source[among]
        target = self.scene.target[among]
        crossing: Index = np.flatnonzero(self._beyond.take(source) & self._beyond.take(target) == 0) + among.start
        return crossing

    def curves(self, edges: Index) -> Curves:
        """From centre to centre."""
        start = self.at(self.scene.source[edges])
        end = self.at(self.scene.target[edges])
        along = end - start
        swing = self.scene.bend[edges] * np.minimum(2 * _LANE, 0.4 * np.abs(along))
        control = (start + end) / 2 + 1j * direction(along) * swing
        girth = np.zeros_like(control)
        if len(loops := np.flatnonzero(self.scene.source[edges] == self.scene.target[edges])):
            nodes = self.scene.source[edges[loops]]
            height = self.radii(nodes) + min(_LOOP_HEIGHT, 0.6 * self.camera.scale)
            top = self._open_side[nodes] * np.exp(1j * _LOOP_TURN * self.scene.bend[edges[loops]]) * height
            control[loops] += 2 * top
            girth[loops] = -3.6j * top
        return Curves(start, control, end, girth)

    @cached_property
    def _open_side(self) -> Spots:
        """For each node that has a loop, a direction away from its other edges, and upwards, since names go below."""
        scene = self.scene
        edges = scene.edges_at(scene.source[scene.source == scene.target])
        heading = direction(self._world[scene.target[edges]] - self._world[scene.source[edges]])
        away = np.zeros(len(scene), np.complex64)
        np.add.at(away, scene.source[edges], -heading)
        np.add.at(away, scene.target[edges], heading)
        return direction(direction(away) - 1.01j)

    def node_at(self, spot: complex) -> int | None:
        """Specks too small to aim at are passed over, so that a drag across a map pans it."""
        x, y = self.spots.real, self.spots.imag
        near = np.flatnonzero((x > spot.real - 32) & (x < spot.real + 32))
        near = near[np.abs(y[near] - spot.imag) < 32]
        near = near[(np.abs(self.spots[near] - spot) < 32) & self.in_sight[near]]
        radii = self.radii(near)
        gap = np.abs(self.spots[near] - spot) - radii
        gap[(radii < 1.6) & (near >= 300)] = np.inf
        return int(near[gap.argmin()]) if len(near) and gap.min() <= _NODE_REACH else None

    def edge_at(self, spot: complex) -> int | None:
        if self.camera.scale < MAP_GONE_AT:
            return None
        edges = self.edges_crossing()
        if len(edges) > 2000:
            edges = edges[self.in_sight[self.scene.source[edges]] | self.in_sight[self.scene.target[edges]]]
        start, end, curve = self.curves(edges).segments()
        along = end - start
        share = np.clip(((spot - start) * along.conj()).real / np.maximum(np.abs(along) ** 2, 1e-9), 0, 1)
        gap = np.abs(start + share * along - spot)
        return int(edges[curve[gap.argmin()]]) if len(gap) and gap.min() <= _EDGE_REACH else None

    def nodes_within(self, corner: complex, opposite: complex) -> Index:
        (left, right) = sorted((corner.real, opposite.real))
        (top, bottom) = sorted((corner.imag, opposite.imag))
        x = self.spots.real
        y = self.spots.imag
        return np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))


def direction(along: Spots) -> Spots:
    return along / np.maximum(np.abs(along), 1e-6)
