"""The table's row of headings. Each shows how its column is sorted and filtered, and has a button for its menu."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.features.library.table.painting import cover_for_frozen
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M, GAP_S

_ICON = 14
_BUTTON_WIDTH = _ICON + GAP_M
# What Qt leaves at a heading's edge for dragging it wider.
_GRIP = 4
#: What a heading needs besides its title.
FURNITURE = GAP_M + _ICON + GAP_S + _BUTTON_WIDTH


class Headings(QHeaderView):
    #: A column's place, and where on the screen to open its menu.
    menu_requested = Signal(int, QPoint)
    #: A column's place, and whether it is to be sorted by besides the others.
    sort_requested = Signal(int, bool)
    #: A column's place, and the width to which it was dragged.
    widened = Signal(int, int)
    #: A column's place, and that to which it was dragged.
    moved = Signal(int, int)

    def __init__(self, model: SheetModel, is_filtered: Callable[[str], bool], parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        self._is_filtered = is_filtered
        self._dragged: tuple[int, int] | None = None
        self._is_pressed = False
        self._is_adding = False
        self.setSectionsClickable(True)
        self.setSectionsMovable(True)
        self.setMinimumSectionSize(56)
        self.sectionClicked.connect(lambda place: self.sort_requested.emit(place, self._is_adding))
        self.sectionResized.connect(self._resized)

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
        if self.covered_width:
            box = QRect(0, 0, self.covered_width, self.height())
            with QPainter(self.viewport()) as painter:
                cover_for_frozen(painter, box)
                self.paintSection(painter, box, 0)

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
        place = self.place_at(at.x())
        self._is_adding = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if event.button() != Qt.MouseButton.LeftButton or place < 0:
            return
        if self.button_of(place).contains(at):
            self.menu_requested.emit(place, self.below(place))
        elif at.x() < self.covered_width:
            self.sort_requested.emit(place, self._is_adding)
        else:
            self._is_pressed = True
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt would offer to widen a column that is under the frozen one."""
        if self._is_pressed or event.position().x() >= self.covered_width:
            super().mouseMoveEvent(event)
        else:
            self.unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Two quick clicks sort twice."""
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_pressed, self._is_pressed = self._is_pressed, False
        if not was_pressed:
            return
        super().mouseReleaseEvent(event)
        if self._dragged:
            self.widened.emit(*self._dragged)
            self._dragged = None
        self._report_move()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (place := self.place_at(event.pos().x())) >= 0:
            self.menu_requested.emit(place, event.globalPos())

    def _resized(self, place: int, _old: int, width: int) -> None:
        if self._is_pressed:
            self._dragged = place, width

    def _report_move(self) -> None:
        """The view's layout alone holds the order, so Qt's own move is taken back."""
        shifts = {place: self.visualIndex(place) for place in range(self.count()) if self.visualIndex(place) != place}
        if shifts:
            place = max(shifts, key=lambda each: abs(shifts[each] - each))
            self.moveSection(shifts[place], place)
            self.moved.emit(place, shifts[place])
