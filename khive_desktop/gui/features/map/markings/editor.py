"""Adds, moves, resizes and removes a view's frames and free text. Each change is a move that can be undone."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.drawing import ground
from khive_desktop.gui.features.map.markings.dialog import MarkingDialog
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import popup_menu, without_mnemonics
from khive_desktop.gui.state.camera import bounds
from khive_desktop.model.markings import MOST_MARKINGS, Marking
from khive_desktop.model.records import shortened

# On screen: round the nodes of a new frame, the size of one that has none, and the least of any.
_PADDING = (56, 36)
_USUAL_SIZE = (280, 180)
_SMALLEST = 32


class MarkingEditor(QObject):
    """Make it after the canvas's `Gestures`, so that it has the pointer's events first."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._view = canvas.view
        # Where the button went down, on which marking, and whether on its grip; then what a drag does.
        self._press: tuple[QPointF, int, bool] | None = None
        self._follow: Callable[[float, float], None] | None = None
        canvas.installEventFilter(self)
        canvas.viewport().installEventFilter(self)

    @property
    def markings(self) -> tuple[Marking, ...]:
        return self._view.arrangement.markings

    def has_room(self) -> bool:
        return len(self.markings) < MOST_MARKINGS

    def add_frame(self) -> None:
        """Round the selection, if there is one."""
        view, scale = self._view, self._canvas.goal.scale
        chosen = view.nodes_named(view.selected) & view.shown & view.places.placed
        if chosen.any():
            (left, top), (right, bottom) = bounds(view.places.xy[chosen])
            across, down = (side / scale for side in _PADDING)
        else:
            left, top = right, bottom = self._pointed()
            across, down = (side / scale / 2 for side in _USUAL_SIZE)
        self._edit(Marking("frame", "", left - across, top - down, right - left + 2 * across, bottom - top + 2 * down))

    def add_text(self) -> None:
        self._edit(Marking("text", "", *self._pointed()))

    def choose(self) -> None:
        """The keyboard's way to one of them."""
        menu = popup_menu(self._canvas)
        for marking in self.markings:
            icon = theme.icon("crop-square" if marking.is_frame else "format-text")
            title = without_mnemonics(shortened(" ".join(marking.text.split())))
            menu.addAction(icon, title, partial(self._edit, marking))
        menu.popup(self._canvas.mapToGlobal(self._canvas.rect().center()))

    def _pointed(self) -> tuple[float, float]:
        return self._view.pointed_at or (self._canvas.goal.x, self._canvas.goal.y)

    def _edit(self, marking: Marking) -> None:
        MarkingDialog(self._canvas, marking, partial(self._replace, marking)).open()

    def _replace(self, old: Marking, new: Marking | None) -> None:
        markings = list(self.markings)
        place = markings.index(old) if old in markings else len(markings)
        markings[place : place + 1] = [new] if new else []
        self._view.remember_places()
        self._view.mark(markings)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.markings:
            self._press = None
        elif isinstance(event, QMouseEvent):
            return self._pointer_used(event)
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._press:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                if self._follow:
                    self._view.undo_move()
                self._let_go()
            return True
        return False

    def _pointer_used(self, event: QMouseEvent) -> bool:
        at, kind = event.position(), event.type()
        if self._press:
            if kind == QEvent.Type.MouseMove:
                self._drag(at, *self._press)
            elif kind == QEvent.Type.MouseButtonRelease:
                place = self._press[1]
                self._let_go()
                if event.button() == Qt.MouseButton.RightButton and place < len(self.markings):
                    self._offer(self.markings[place], event.globalPosition().toPoint())
            return True
        is_busy = kind == QEvent.Type.MouseButtonRelease or (kind == QEvent.Type.MouseMove and event.buttons())
        if is_busy or (found := self._found_at(at)) is None:
            return False
        if kind == QEvent.Type.MouseMove:
            self._canvas.hover(None)
            cursor = Qt.CursorShape.SizeFDiagCursor if found[1] else Qt.CursorShape.SizeAllCursor
            self._canvas.viewport().setCursor(cursor)
        elif kind == QEvent.Type.MouseButtonDblClick:
            self._edit(self.markings[found[0]])
        else:
            self._canvas.setFocus()
            self._press = at, *found
        return True

    def _found_at(self, at: QPointF) -> tuple[int, bool] | None:
        """The place of the marking whose words or grip are there, and whether it is the grip."""
        seen = self._canvas.seen
        for place, marking in reversed(list(enumerate(self.markings))):
            if marking.is_frame and ground.grip_box(seen, marking).contains(at):
                return place, True
            if ground.text_box(seen, marking, theme.current()).contains(at):
                return place, False
        return None

    def _offer(self, marking: Marking, at: QPoint) -> None:
        menu = popup_menu(self._canvas)
        menu.addAction("Edit…", partial(self._edit, marking))
        menu.addAction("Remove", partial(self._replace, marking, None))
        menu.popup(at)

    def _drag(self, at: QPointF, start: QPointF, place: int, by_grip: bool) -> None:
        if not self._follow and (at - start).manhattanLength() >= QApplication.startDragDistance() / 2:
            self._canvas.hold_still()
            self._canvas.pointing.dragging = True
            self._follow = self._resizer(place) if by_grip else self._mover(place)
        if self._follow:
            shift = (at - start) / self._canvas.camera.scale
            self._follow(shift.x(), shift.y())

    def _let_go(self) -> None:
        self._press = self._follow = None
        self._canvas.pointing.dragging = False

    def _resizer(self, place: int) -> Callable[[float, float], None]:
        before, least = self.markings, _SMALLEST / self._canvas.camera.scale
        frame = before[place]
        self._view.remember_places()

        def resize(right: float, down: float) -> None:
            resized = frame._replace(width=max(frame.width + right, least), height=max(frame.height + down, least))
            self._view.mark([*before[:place], resized, *before[place + 1 :]])

        return resize

    def _mover(self, place: int) -> Callable[[float, float], None]:
        """A frame takes along what is in it, but for nodes that an axis of time holds."""
        view, before = self._view, self.markings
        held = before[place]
        carried = [each is held or held.holds(each) for each in before]
        x, y = view.places.xy.T
        inside = (x >= held.x) & (x <= held.x + held.width) & (y >= held.y) & (y <= held.y + held.height)
        inside &= view.shown & held.is_frame & (view.arrangement.axis is None)
        seqs, start = view.places.seq[inside], view.places.xy[inside]
        view.remember_places(inside if inside.any() else None)

        def move(right: float, down: float) -> None:
            moved = zip(before, carried, strict=True)
            view.mark(each._replace(x=each.x + right, y=each.y + down) if goes else each for each, goes in moved)
            if len(seqs):
                view.move(seqs, start + np.array([right, down], np.float32))

        return move
