"""Turns the mouse, the wheel and the arrow keys into changes of the view."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.map.browsing import next_towards
from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.model.substrate import Substrate, substrate_of

Modifier = Qt.KeyboardModifier
Button = Qt.MouseButton
Cursor = Qt.CursorShape

_HEADINGS = {Qt.Key.Key_Left: -1 + 0j, Qt.Key.Key_Right: 1 + 0j, Qt.Key.Key_Up: -1j, Qt.Key.Key_Down: 1j}
_ZOOM_PER_NOTCH = 1.3
_WHEEL_MS = 110
_PAN_STEP = 160
_NUDGE_STEP = 12


@dataclass
class _Press:
    """`follow` and `drop` are set once the pointer has gone far enough for this to be a drag."""

    spot: complex
    button: Qt.MouseButton
    modifiers: Qt.KeyboardModifier
    seq: int | None
    on_handle: bool
    follow: Callable[[complex], None] | None = None
    drop: Callable[[complex], None] | None = None


class Gestures(QObject):
    """Filters the canvas's events. What a gesture cannot do to the view alone, it requests."""

    link_requested = Signal(object, object, QPoint)
    create_requested = Signal(object)
    context_requested = Signal(QPoint, object)
    expand_requested = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._view = canvas.view
        self._press: _Press | None = None
        canvas.installEventFilter(self)
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        match event, event.type():
            case QMouseEvent() as mouse, QEvent.Type.MouseButtonPress:
                self._pressed(mouse)
            case QMouseEvent() as mouse, QEvent.Type.MouseMove:
                self._moved(_spot(mouse.position()))
            case QMouseEvent() as mouse, QEvent.Type.MouseButtonRelease:
                self._released(_spot(mouse.position()))
            case QMouseEvent() as mouse, QEvent.Type.MouseButtonDblClick:
                self._double_clicked(mouse)
            case QWheelEvent() as wheel, _:
                self._wheeled(wheel)
            case QNativeGestureEvent() as pinch, _ if pinch.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._canvas.zoom(1 + pinch.value(), pinch.position().toTuple(), 0)
            case QContextMenuEvent() as menu, _:
                # A right click asks on its release, since it may turn out to be a drag.
                if menu.reason() != QContextMenuEvent.Reason.Mouse:
                    self._ask_for_menu_by_key()
            case QKeyEvent() as key, QEvent.Type.KeyPress:
                return self._key_pressed(key)
            case QKeyEvent() as key, QEvent.Type.ShortcutOverride if key.key() == Qt.Key.Key_Escape and self._press:
                event.accept()
            case _, QEvent.Type.Leave:
                self._canvas.hover(None)
                return False
            case _:
                return False
        return True

    def _pressed(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        spot = _spot(event.position())
        canvas.setFocus()
        if event.button() == Button.BackButton and self._view.trail.behind:
            self._view.trail.go_back()
        elif event.button() == Button.ForwardButton and self._view.trail.ahead:
            self._view.trail.go_forward()
        elif self._press is None:
            handle = canvas.handle_at(spot)
            seq = canvas.seq_at(spot) if handle is None else handle
            self._press = _Press(spot, event.button(), event.modifiers(), seq, handle is not None)

    def _moved(self, spot: complex) -> None:
        canvas = self._canvas
        press = self._press
        if press is None:
            handle = canvas.handle_at(spot)
            canvas.hover(self._still_hovered(spot) if handle is None else handle)
            pointing = Cursor.ArrowCursor if canvas.pointing.hovered is None else Cursor.PointingHandCursor
            canvas.viewport().setCursor(pointing if handle is None else Cursor.CrossCursor)
            return
        if press.follow is None and abs(spot - press.spot) >= QApplication.startDragDistance() / 2:
            self._begin_drag(press)
        if press.follow:
            press.follow(spot)
            canvas.viewport().update()

    def _still_hovered(self, spot: complex) -> int | None:
        """A node stays hovered on the way from it to its handle."""
        canvas = self._canvas
        handle = self._canvas.handle()
        if handle and handle[0] == canvas.pointing.hovered and abs(spot - handle[1] + 6) < 13:
            return handle[0]
        return canvas.seq_at(spot)

    def _released(self, spot: complex) -> None:
        press = self._press
        view = self._view
        if press is None:
            return
        if press.drop:
            press.drop(spot)
        self._end_drag()
        if press.follow:
            return
        if (community := self._canvas.community_at(spot)) is not None and press.button != Button.MiddleButton:
            members = view.drawn.seq[view.drawn.members_of(community)]
            view.select(np.append(view.selected, members) if press.modifiers else members)
            if press.button == Button.RightButton:
                self._ask_for_menu(spot)
        elif press.button == Button.RightButton:
            if press.seq not in view.selection:
                view.select([] if press.seq is None else [press.seq])
            self._ask_for_menu(spot)
        elif press.button == Button.LeftButton:
            if not press.modifiers & (Modifier.ControlModifier | Modifier.ShiftModifier):
                view.select([] if press.seq is None else [press.seq])
            elif press.seq in view.selection:
                view.select(view.selected[view.selected != press.seq])
            elif press.seq is not None:
                view.select([*view.selection, press.seq])

    def _double_clicked(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        spot = _spot(event.position())
        if event.button() != Button.LeftButton or event.modifiers():
            self._pressed(event)
            return
        self._end_drag()
        seq = canvas.seq_at(spot)
        if seq is not None:
            self._view.select([seq])
            self.expand_requested.emit()
        elif canvas.community_at(spot) in self._view.arrangement.folded:
            self.expand_requested.emit()
        elif canvas.community_at(spot) is not None:
            canvas.zoom(4, (spot.real, spot.imag))
        else:
            self.create_requested.emit(self._world(spot))

    def _wheeled(self, event: QWheelEvent) -> None:
        if self._press is None:
            self._canvas.hover(None)
            notches = event.angleDelta().y() / 120
            is_smooth = not event.pixelDelta().isNull()
            self._canvas.zoom(_ZOOM_PER_NOTCH**notches, event.position().toTuple(), 0 if is_smooth else _WHEEL_MS)

    def _begin_drag(self, press: _Press) -> None:
        on_node = press.seq is not None and substrate_of(press.seq) != Substrate.EDGE
        shift = press.modifiers & Modifier.ShiftModifier
        control = press.modifiers & Modifier.ControlModifier
        if press.button != Button.LeftButton or not (on_node or shift or control):
            self._begin_pan(press)
        elif press.seq is None or not on_node:
            self._begin_box(press, adding=bool(control))
        elif press.on_handle or shift:
            self._begin_link(press, press.seq)
        else:
            self._begin_move(press, press.seq)

    def _begin_pan(self, press: _Press) -> None:
        canvas = self._canvas
        start = self._canvas.camera
        canvas.hover(None)
        canvas.viewport().setCursor(Cursor.ClosedHandCursor)
        press.follow = lambda spot: canvas.look(start.panned((spot - press.spot).real, (spot - press.spot).imag), 0)

    def _begin_box(self, press: _Press, *, adding: bool) -> None:
        canvas = self._canvas
        view = self._view
        canvas.hover(None)

        def follow(spot: complex) -> None:
            canvas.pointing.box = (press.spot, spot)

        def drop(spot: complex) -> None:
            inside = view.drawn.seq[canvas.seen.nodes_within(press.spot, spot)]
            view.select(np.concatenate([view.selected, inside]) if adding else inside)

        press.follow = follow
        press.drop = drop

    def _begin_link(self, press: _Press, source: int) -> None:
        canvas = self._canvas
        canvas.pointing.link_from = source

        def follow(spot: complex) -> None:
            seq = canvas.seq_at(spot)
            canvas.pointing.link_to = spot
            canvas.hover(None if seq is None or seq == source or substrate_of(seq) == Substrate.EDGE else seq)

        def drop(spot: complex) -> None:
            follow(spot)
            target = canvas.pointing.hovered
            self._end_drag()
            canvas.hover(None)
            if target is not None:
                self.link_requested.emit(source, target, self._global(spot))

        press.follow = follow
        press.drop = drop

    def _begin_move(self, press: _Press, seq: int) -> None:
        canvas = self._canvas
        view = self._view
        if seq not in view.selection:
            view.select([seq])
        canvas.pointing.dragging = True
        canvas.hold_still()
        shift_by = self._mover()
        press.follow = lambda spot: shift_by((spot - press.spot) / canvas.camera.scale)

    def _mover(self) -> Callable[[complex], None]:
        """Returns what moves the selected nodes from where they are now, as one step to undo."""
        view = self._view
        scene = self._view.drawn
        nodes = scene.nodes_of(view.selected)
        seqs = scene.seq[nodes]
        start = scene.xy[nodes]
        moved = view.nodes_named(seqs)
        view.adopt_guests(moved)
        view.remember_places(moved)
        # Along an axis of time, a node's place is its date.
        freedom = np.array([view.arrangement.axis is None, True])
        return lambda shift: view.move(seqs, start + np.array([shift.real, shift.imag], np.float32) * freedom)

    def _end_drag(self) -> None:
        pointing = self._canvas.pointing
        self._press = None
        pointing.box = None
        pointing.link_from = None
        pointing.dragging = False
        self._canvas.viewport().unsetCursor()
        self._canvas.viewport().update()

    def _key_pressed(self, event: QKeyEvent) -> bool:
        canvas = self._canvas
        view = self._view
        key = Qt.Key(event.key())
        modifiers = event.modifiers() & ~Modifier.KeypadModifier
        if key == Qt.Key.Key_Escape and self._press:
            was_moving = canvas.pointing.dragging
            self._end_drag()
            if was_moving:
                view.undo_move()
        elif key == Qt.Key.Key_Menu:
            self._ask_for_menu_by_key()
        elif key in _HEADINGS and modifiers == Modifier.AltModifier | Modifier.ShiftModifier:
            if view.selection:
                self._mover()(_HEADINGS[key] * _NUDGE_STEP / canvas.camera.scale)
        elif key not in _HEADINGS or modifiers not in (
            Modifier.NoModifier,
            Modifier.ShiftModifier,
            Modifier.ControlModifier,
        ):
            # Past pyqtgraph, which would swallow it.
            event.ignore()
        elif modifiers == Modifier.ControlModifier:
            step = -_HEADINGS[key] * _PAN_STEP
            canvas.look(canvas.goal.panned(step.real, step.imag))
        elif len(view.drawn):
            self._walk(_HEADINGS[key], adding=bool(modifiers & Modifier.ShiftModifier))
        return True

    def _walk(self, heading: complex, *, adding: bool) -> None:
        canvas = self._canvas
        view = self._view
        seen = self._canvas.seen
        origin = canvas.world_of(view.selection[-1]) if view.selection else None
        if origin is None:
            node: int | None = int(seen.nodes[0]) if len(seen.nodes) else 0
        else:
            node = next_towards(seen.scene, origin, heading)
        if node is not None:
            seq = int(seen.scene.seq[node])
            canvas.hover(None)
            view.select([*view.selected[view.selected != seq], seq] if adding else [seq])
            canvas.keep_in_sight(complex(*seen.scene.xy[node]))

    def _ask_for_menu_by_key(self) -> None:
        canvas = self._canvas
        selection = self._view.selection
        spot = canvas.spot_of(selection[-1]) if selection else None
        if spot is None or not canvas.rect().contains(round(spot.real), round(spot.imag)):
            spot = complex(*canvas.extent) / 2
        self._ask_for_menu(spot)

    def _ask_for_menu(self, spot: complex) -> None:
        self.context_requested.emit(self._global(spot), self._world(spot))

    def _global(self, spot: complex) -> QPoint:
        at: QPoint = self._canvas.viewport().mapToGlobal(QPoint(round(spot.real), round(spot.imag)))
        return at

    def _world(self, spot: complex) -> tuple[float, float]:
        return self._canvas.camera.to_world((spot.real, spot.imag), self._canvas.extent)


def _spot(position: QPointF) -> complex:
    return complex(position.x(), position.y())
