"""The widget that shows a view: its camera, its frames, and what is under the pointer."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QGraphicsView, QWidget

from khive_desktop.gui.features.map.drawing import ground
from khive_desktop.gui.features.map.drawing.inks import ACCENT, Inks
from khive_desktop.gui.features.map.drawing.labels import boxes_of
from khive_desktop.gui.features.map.drawing.overlay import HANDLE_RADIUS, MOST_RINGS, Emphasis, handle_spot
from khive_desktop.gui.features.map.layers import OverlayLayer, PictureLayer, Pointing
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.features.map.renderer import Order, Renderer
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.camera import READABLE_SCALE, Camera, Pair, Points
from khive_desktop.gui.state.scene import Scene
from khive_desktop.gui.state.view_model import GraphView

_FLIGHT_MS = 260
_VEIL_MS = 160
_COMFORT_MARGIN = 60
_FARTHEST_JUMP = 40.0
# A change of width by this share, in one go, is a split or the like and not a drag.
_SUDDEN_RESIZE = 0.3


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """The view's camera is the goal; `camera` is where the screen is on its way. Labels avoid what is `floating`."""

    camera_moved = Signal()

    def __init__(self, view: GraphView, parent: QWidget | None = None) -> None:
        super().__init__(parent, useOpenGL=False, background=None)
        self.view = view
        self.camera = view.camera or Camera()
        self.pointing = Pointing()
        self.floating: list[QWidget] = []
        self._is_unfolding = False
        self._is_painting = False
        self._seen: Projection | None = None
        self.renderer = Renderer(self._order, self)
        self._picture = PictureLayer(self.renderer)
        self._overlay = OverlayLayer(self.renderer, self.pointing)
        self._box = pg.ViewBox(invertY=True, enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._box.setFlag(self._box.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.setCentralItem(self._box)
        for layer in (self._picture, self._overlay):
            self._box.addItem(layer, ignoreBounds=True)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Graph")

        self._inks: tuple[Scene, Inks] | None = None
        self._emphases: dict[str, tuple[object, Emphasis]] = {}
        self._last_scene: Scene | None = None
        self._fitted: Camera | None = None
        self._leg = (self.camera, self.camera)
        self._flight_ms = _FLIGHT_MS
        self._flight = self._animation(self._fly)
        self._fade = self._animation(self._set_veil)
        self.renderer.finished.connect(self._frame_finished)
        view.scene_changed.connect(self._scene_changed)
        view.camera_changed.connect(self._pursue)
        view.selection_changed.connect(self._selection_changed)
        view.switched.connect(self._switched)
        self._contents = view.contents

    @property
    def extent(self) -> Pair:
        return max(self.viewport().width(), 1), max(self.viewport().height(), 1)

    @property
    def goal(self) -> Camera:
        return self.view.camera or Camera.fitting(self.view.extent, self.extent)

    @property
    def seen(self) -> Projection:
        """Kept, since working out where a million nodes fall takes longer than a frame."""
        scene, seen = self.view.drawn, self._seen
        if seen is None or not seen.is_of(scene, self.camera, self.extent):
            seen = self._seen = Projection(scene, self.camera, self.extent)
        return seen

    @property
    def inks(self) -> Inks:
        scene = self.view.drawn
        current = theme.current()
        if self._inks is None or self._inks[0] is not scene or self._inks[1].theme is not current:
            inks = Inks.of(scene, current)
            if len(self.view.selection) > MOST_RINGS:
                inks = replace(inks, of_node=inks.of_node.copy(), crowd_selected=True)
                inks.of_node[scene.nodes_of(self.view.selected)] = ACCENT
            self._inks = scene, inks
        return self._inks[1]

    @property
    def labels(self) -> dict[tuple[str, int], QRectF]:
        """The labels on screen, by role and seq."""
        labels = self._overlay.labels
        boxes = boxes_of(labels, self.camera, self.extent).tolist()
        return {each.key: QRectF(x, y, x2 - x, y2 - y) for each, (x, y, x2, y2) in zip(labels, boxes, strict=True)}

    @property
    def is_settled(self) -> bool:
        running = QVariantAnimation.State.Running
        is_moving = running in (self._flight.state(), self._fade.state())
        return not (self.renderer.pending or is_moving or (self.isVisible() and self.view.scenes.is_behind))

    def shutdown(self) -> None:
        self.view.scene_changed.disconnect(self._scene_changed)
        self.view.camera_changed.disconnect(self._pursue)
        self.view.selection_changed.disconnect(self._selection_changed)
        self.view.switched.disconnect(self._switched)
        self._flight.stop()
        self._fade.stop()
        self.renderer.stop()

    def look(self, camera: Camera, milliseconds: int = _FLIGHT_MS) -> None:
        self._flight_ms = milliseconds
        self.view.look(camera)
        self._flight_ms = _FLIGHT_MS

    def zoom(self, factor: float, about: Pair | None = None, milliseconds: int = _FLIGHT_MS) -> None:
        width, height = self.extent
        floor = Camera.fitting(self.view.drawn.xy, self.extent).scale / 6 if factor < 1 else 0
        factor = max(factor, min(floor / self.goal.scale, 1))
        self.look(self.goal.zoomed(factor, about or (width / 2, height / 2), self.extent), milliseconds)

    def centre_on(self, world: complex, neighbours: Points) -> None:
        """Close enough to read, and if it can be far enough to see the neighbours."""
        mirrored = np.concatenate([neighbours, 2 * np.array([world.real, world.imag]) - neighbours])
        scale = max(self.goal.scale, READABLE_SCALE)
        if len(neighbours):
            scale = min(scale, max(Camera.fitting(mirrored, self.extent).scale, _FARTHEST_JUMP))
        self.look(Camera(world.real, world.imag, scale))

    def keep_in_sight(self, world: complex) -> None:
        """Pans no more than it must."""
        goal = self.goal
        (width, height) = self.extent
        spot = Projection(self.view.drawn, goal, self.extent).project(world)
        inside = complex(
            min(max(spot.real, _COMFORT_MARGIN), width - _COMFORT_MARGIN),
            min(max(spot.imag, _COMFORT_MARGIN), height - _COMFORT_MARGIN),
        )
        if inside != spot:
            self.look(goal.panned((inside - spot).real, (inside - spot).imag))

    def set_unfolding(self, is_unfolding: bool) -> None:
        """While a layout runs there is no map, and a camera that frames everything follows the nodes."""
        if is_unfolding != self._is_unfolding:
            self._is_unfolding = is_unfolding
            self.renderer.label_afresh()
            self.renderer.invalidate(moving=False)

    def hold_still(self) -> None:
        """Ends the framing of everything, so that later changes leave the picture where it is."""
        if self.view.camera is None and len(self.view.drawn) and not self.view.scenes.is_behind and self.isVisible():
            self._fitted = self.goal
            self.view.contents.camera = self._fitted

    def spot_of(self, seq: int) -> complex | None:
        """A node's centre or an edge's middle, on screen."""
        seen = self.seen
        spots = np.append(seen.at(seen.scene.nodes_of([seq])), seen.curves(seen.scene.edges_of([seq])).middle)
        return complex(spots[0]) if len(spots) else None

    def world_of(self, seq: int) -> complex | None:
        """A node's place, or the point half way between an edge's ends."""
        scene = self.view.scene
        edge = scene.edges_of([seq])
        nodes = np.concatenate([scene.nodes_of([seq]), scene.source[edge], scene.target[edge]])
        return complex(*scene.xy[nodes].mean(axis=0)) if len(nodes) else None

    def handle(self) -> tuple[int, complex] | None:
        """The node that shows its link handle, and where that is."""
        node = self._handle_node()
        spot = None if node is None else handle_spot(self.seen, node)
        return None if node is None or spot is None else (int(self.view.drawn.seq[node]), spot)

    def handle_at(self, spot: complex) -> int | None:
        handle = self.handle()
        return handle[0] if handle and abs(handle[1] - spot) <= HANDLE_RADIUS + 2 else None

    def seq_at(self, spot: complex) -> int | None:
        """The card, node, label or edge under a point, in that order. A region's name hides what lies under it."""
        seen = self.seen
        at = QPoint(round(spot.real), round(spot.imag))
        labels = {role: seq for (role, seq), box in self.labels.items() if box.contains(at)}
        if "region" in labels:
            return None
        if "card" in labels:
            return labels["card"]
        if (node := seen.node_at(spot)) is not None:
            return int(seen.scene.seq[node])
        # An edge's label may lie across the edge beside it.
        if labels.keys() <= {"edge"} and (edge := seen.edge_at(spot)) is not None:
            return seen.scene.edge_seq(edge)
        return next(iter(labels.values()), None)

    def community_at(self, spot: complex) -> int | None:
        """That whose region's name is under a point. The key of the lines below a title is the number's complement."""
        at = QPoint(round(spot.real), round(spot.imag))
        keys = (key for (role, key), box in self.labels.items() if role == "region" and box.contains(at))
        return next((max(key, ~key) for key in keys), None)

    def hover(self, seq: int | None) -> None:
        if seq != self.pointing.hovered:
            self.pointing.hovered = seq
            dims = seq is not None and self.pointing.link_from is None and len(self.view.drawn.nodes_of([seq])) > 0
            if dims or self._overlay.veil:
                self._fade.stop()
                self._fade.setStartValue(self._overlay.veil)
                self._fade.setEndValue(float(dims))
                self._fade.setDuration(_VEIL_MS)
                self._fade.start()
            else:
                self._fade.stop()
            self.viewport().update()

    def paintEvent(self, event: Any) -> None:
        self._is_painting = True
        self.renderer.draw_if_cheap()
        self._is_painting = False
        seen = self.seen
        (width, height) = self.extent
        corner = seen.unproject(0)
        scale = self.camera.scale
        self._box.setRange(QRectF(corner.real, corner.imag, width / scale, height / scale), padding=0)
        for layer in (self._picture, self._overlay):
            layer.seen = seen
            layer.inks = self.inks
        hovered = self.pointing.hovered
        self._overlay.selection = self._emphasis("selection", self._marked)
        is_lit = hovered is not None and self.pointing.link_from is None
        self._overlay.lit = self._emphasis("hover", (hovered,)) if hovered is not None and is_lit else None
        self._overlay.handle_node = self._handle_node()
        self._overlay.arrangement = self.view.arrangement
        super().paintEvent(event)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        if self.view.viewport != self.extent:
            self._fit_new_extent()
        self.renderer.resume()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        # pyqtgraph calls this while it is being built. Out of sight its size is none that a layout should be made for.
        if event is not None and self.isVisible():
            self._fit_new_extent()

    def _fit_new_extent(self) -> None:
        """A picture that was all in sight is fitted anew. A close look keeps its scale, and its selection in sight."""
        view = self.view
        size_before = view.viewport
        before = Projection(view.drawn, self.goal, size_before)
        widths = (size_before[0], self.extent[0])
        view.viewport = self.extent
        # Back and Forward bring their own camera, which suits the split that they bring.
        has_been_seen = self.renderer.frame is not None and not view.trail.is_retracing
        is_sudden = has_been_seen and min(widths) < (1 - _SUDDEN_RESIZE) * max(widths)
        if view.camera is None or view.camera is self._fitted or (is_sudden and before.holds_everything):
            view.contents.camera = None
            self._flight.stop()
            self._show(self.goal)
        elif is_sudden and view.selection:
            world = self.world_of(view.selection[-1])
            if world is not None and _is_within(before.project(world), size_before):
                self.keep_in_sight(world)
        self.renderer.invalidate(moving=False)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and hasattr(self, "_contents"):
            self.renderer.invalidate(moving=False)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.renderer.invalidate(moving=False)
        return bool(super().event(event))

    def _handle_node(self) -> int | None:
        scene = self.view.drawn
        hovered = self.pointing.hovered
        nodes = scene.nodes_of([] if hovered is None else [hovered])
        if not len(nodes) and len(self.view.selection) == 1:
            nodes = scene.nodes_of(self.view.selection)
        return int(nodes[0]) if len(nodes) else None

    @property
    def _marked(self) -> tuple[int, ...]:
        view = self.view
        return view.selection + view.selected_ties if view.selected_ties else view.selection

    def _emphasis(self, purpose: str, seqs: tuple[int, ...]) -> Emphasis:
        scene = self.view.drawn
        made = self._emphases.get(purpose)
        if made is None or made[0] != (scene, seqs):
            nodes = scene.nodes_of(seqs)
            edges = scene.edges_of(seqs)
            made = self._emphases[purpose] = (scene, seqs), Emphasis.of(scene, nodes, edges, spreads=len(seqs) == 1)
        return made[1]

    def _order(self) -> Order:
        view = self.view
        if not self._is_unfolding:
            self.hold_still()
        # A small edit leaves the map as it is.
        map_key = (view.drawn.era, round(np.log(len(view.drawn) + 1) * 20))
        holds_everything = self.seen.holds_everything
        seen = copy(self.seen)
        if not holds_everything:
            seen.covered = [
                (box.left(), box.top(), box.right(), box.bottom()) for box in map(QWidget.geometry, self.floating)
            ]
        seen.covered = [*seen.covered, *ground.text_boxes(seen, view.arrangement, self.inks.theme)]
        has_map = view.arrangement.by_force and not self._is_unfolding
        return Order(seen, self.inks, self.devicePixelRatioF(), map_key if has_map else None)

    def _frame_finished(self) -> None:
        if not self._is_painting:
            self.viewport().update()

    def _scene_changed(self) -> None:
        hovered = self.pointing.hovered
        if hovered is not None and not (self.view.nodes_named([hovered]) & self.view.shown).any():
            self.hover(None)
        if self.view.camera is None:
            self._pursue()
        self.renderer.invalidate(moving=self._is_unfolding or self.pointing.dragging)
        self.viewport().update()

    def _selection_changed(self) -> None:
        if len(self.view.selection) > MOST_RINGS or (self._inks and self._inks[1].crowd_selected):
            self._inks = None
            self.renderer.invalidate(moving=False)
        self.viewport().update()

    def _switched(self) -> None:
        self.hover(None)
        if self._contents is not self.view.contents:
            self._contents = self.view.contents
            self.renderer.forget()

    def _pursue(self) -> None:
        goal = self.goal
        frame = self.renderer.frame
        self._flight.stop()
        follows_layout = self.view.camera is None and self._is_unfolding and self.view.drawn is self._last_scene
        self._last_scene = self.view.drawn
        if goal == self.camera:
            return
        if not self._flight_ms or follows_layout or not (frame and len(frame.order.seen.scene) and self.isVisible()):
            self._show(goal)
            return
        self._leg = (self.camera, goal)
        self._flight.setDuration(self._flight_ms)
        self._flight.start()

    def _fly(self, progress: float) -> None:
        if self._flight.state() == QVariantAnimation.State.Running:
            start, goal = self._leg
            self._show(goal if progress >= 1 else start.towards(goal, progress))

    def _show(self, camera: Camera) -> None:
        self.camera = camera
        self.renderer.invalidate(moving=True)
        self.viewport().update()
        self.camera_moved.emit()

    def _set_veil(self, strength: float) -> None:
        if self._fade.state() == QVariantAnimation.State.Running:
            self._overlay.veil = strength
            self.viewport().update()

    def _animation(self, step: Any) -> QVariantAnimation:
        animation = QVariantAnimation(self)
        animation.setStartValue(0.0)
        animation.setEndValue(1.0)
        animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        animation.valueChanged.connect(step)
        return animation


def _is_within(spot: complex, size: Pair) -> bool:
    return 0 <= spot.real <= size[0] and 0 <= spot.imag <= size[1]
