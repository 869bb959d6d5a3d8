"""The table's row of headings. Each shows how its column is sorted and filtered, and has a button for its menu."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QWidget

from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.painting import cover_for_frozen
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M, GAP_S

_ICON = 14
_BUTTON_WIDTH = _ICON + GAP_M
# On each side of a heading's edge, for dragging it wider.
_GRIP = 4
# A heading that is held this near a side scrolls the table by as much, at each beat.
_SIDE = 16
_BEAT_MILLISECONDS = 20
#: What a heading needs besides its title.
FURNITURE = GAP_M + _ICON + GAP_S + _BUTTON_WIDTH


@dataclass
class _Drag:
    """Of a heading, or of its right edge. `width` is the column's at the start."""

    place: int
    is_of_edge: bool
    width: int
    from_x: int
    x: int
    has_begun: bool = False

    @property
    def is_carrying(self) -> bool:
        return self.has_begun and not self.is_of_edge


class Headings(QHeaderView):
    """It follows the mouse itself, because Qt would take the frozen column for those that are under it."""

    #: A column's place, and where on the screen to open its menu.
    menu_requested = Signal(int, QPoint)
    #: A column's place, and whether it is to be sorted by besides the others.
    sort_requested = Signal(int, bool)
    #: A column's place, and the width to which it was dragged.
    widened = Signal(int, int)
    #: A column's place, and that to which it was dragged.
    moved = Signal(int, int)
    #: By how many pixels to the right.
    scroll_requested = Signal(int)

    def __init__(self, model: SheetModel, is_filtered: Callable[[str], bool], parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        self._is_filtered = is_filtered
        self._drag: _Drag | None = None
        self._beat = QTimer(self, interval=_BEAT_MILLISECONDS)
        self._beat.timeout.connect(self._scroll_at_the_sides)
        self.setMinimumSectionSize(56)

    @property
    def frozen_width(self) -> int:
        """The first column stays put while the others scroll under it, unless it would leave them too little room."""
        width = self.sectionSize(0)
        return width if 2 * width <= self.width() else 0

    @property
    def covered_width(self) -> int:
        """How much of the other columns the frozen one hides now."""
        return self.frozen_width if self.offset() else 0

    def left_of(self, place: int) -> int:
        return 0 if place == 0 and self.frozen_width else self.sectionViewportPosition(place)

    def place_at(self, x: int) -> int:
        return 0 if 0 <= x < self.frozen_width else self.logicalIndexAt(x)

    def button_of(self, place: int) -> QRect:
        right = self.left_of(place) + self.sectionSize(place)
        return QRect(right - _BUTTON_WIDTH, 0, _BUTTON_WIDTH - _GRIP, self.height())

    def below(self, place: int) -> QPoint:
        """On the screen."""
        left = min(max(self.left_of(place), 0), self.width())
        return self.mapToGlobal(QPoint(left, self.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            if self.covered_width:
                box = QRect(0, 0, self.covered_width, self.height())
                cover_for_frozen(painter, box)
                self.paintSection(painter, box, 0)
            if self._drag and self._drag.is_carrying:
                self._paint_landing(painter, self._landing_at(self._drag.x))

    def _paint_landing(self, painter: QPainter, place: int) -> None:
        left = max(self.left_of(place), self.covered_width if place else 0)
        right = self.left_of(place) + self.sectionSize(place)
        painter.setClipping(False)
        painter.setPen(QColor(theme.current().accent))
        painter.drawRect(left, 0, right - left - 1, self.height() - 1)

    def paintSection(self, painter: QPainter, box: QRect, place: int) -> None:
        sheet = self._model.sheet
        field = sheet.fields[place]
        colours = theme.current()
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(colours.border))
        painter.fillRect(box.right(), box.top() + GAP_S, 1, box.height() - 2 * GAP_S, QColor(colours.border))
        top = box.center().y() - _ICON // 2 + 1
        button = theme.icon("filter", colours.accent) if self._is_filtered(field.key) else theme.icon("chevron-down")
        button.paint(painter, QRect(box.right() - _BUTTON_WIDTH + GAP_S, top, _ICON, _ICON))

        turn = next((turn for turn, sort in enumerate(sheet.sorts) if sort.key == field.key), None)
        number = str(turn + 1) if turn is not None and len(sheet.sorts) > 1 else ""
        metrics = self.fontMetrics()
        marks = 0 if turn is None else _ICON + 2 + metrics.horizontalAdvance(number)
        room = box.adjusted(GAP_M, 0, -_BUTTON_WIDTH + GAP_S, 0)
        title = metrics.elidedText(" ".join(field.title.split()), Qt.TextElideMode.ElideRight, room.width() - marks)
        painter.setPen(QColor(colours.muted if turn is None else colours.text))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)
        if turn is not None:
            room.setLeft(room.left() + metrics.horizontalAdvance(title) + 2)
            arrow = theme.icon("arrow-down" if sheet.sorts[turn].descending else "arrow-up", colours.text)
            arrow.paint(painter, QRect(room.left(), top, _ICON, _ICON))
            painter.drawText(room.adjusted(_ICON, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, number)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        edge = self._edge_at(at.x())
        place = self.place_at(at.x()) if edge is None else edge
        if event.button() != Qt.MouseButton.LeftButton or place < 0:
            return
        if edge is None and self.button_of(place).contains(at):
            self.menu_requested.emit(place, self.below(place))
        else:
            self._drag = _Drag(place, edge is not None, self.sectionSize(place), at.x(), at.x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().toPoint().x()
        if self._drag:
            self._follow(self._drag, x)
        elif self._edge_at(x) is None:
            self.unsetCursor()
        else:
            self.setCursor(Qt.CursorShape.SplitHCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Two quick clicks sort twice."""
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self._beat.stop()
        self.unsetCursor()
        self.viewport().update()
        # A step may have taken the column away meanwhile.
        if drag is None or drag.place >= self.count():
            return
        if drag.is_carrying:
            if (landing := self._landing_at(drag.x)) != drag.place:
                self.moved.emit(drag.place, landing)
        elif drag.has_begun:
            self.widened.emit(drag.place, self._width_after(drag))
        elif not drag.is_of_edge:
            self.sort_requested.emit(drag.place, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        # The menu takes the mouse, so a drag would never end.
        if not self._drag and (place := self.place_at(event.pos().x())) >= 0:
            self.menu_requested.emit(place, event.globalPos())

    def _edge_at(self, x: int) -> int | None:
        """The column whose right edge is there."""
        place = self.place_at(x - _GRIP)
        return place if place >= 0 and place != self.place_at(x + _GRIP) else None

    def _landing_at(self, x: int) -> int:
        """A heading takes the place of the one in sight that it is dropped on."""
        place = self.place_at(min(max(x, 0), self.width() - 1))
        return place if place >= 0 else self.count() - 1

    def _width_after(self, drag: _Drag) -> int:
        return max(drag.width + drag.x - drag.from_x, self.minimumSectionSize())

    def _follow(self, drag: _Drag, x: int) -> None:
        drag.x = x
        if drag.is_of_edge:
            drag.has_begun = True
            self.resizeSection(drag.place, self._width_after(drag))
        elif not drag.has_begun and abs(x - drag.from_x) >= QApplication.startDragDistance():
            drag.has_begun = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._beat.start()
        self.viewport().update()

    def _scroll_at_the_sides(self) -> None:
        if self._drag and self._drag.x < _SIDE:
            self.scroll_requested.emit(-_SIDE)
        elif self._drag and self._drag.x > self.width() - _SIDE:
            self.scroll_requested.emit(_SIDE)
