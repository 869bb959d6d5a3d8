"""A histogram with a handle at each end of a range of its bars."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from khive_desktop.gui.features.map.drawing.inks import faded, mixed
from khive_desktop.gui.features.map.drawing.plates import wrapped
from khive_desktop.gui.features.map.drawing.primitives import pen
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.columns.conditions import ColumnFilter
from khive_desktop.gui.state.columns.histogram import Bin, ticks_between

_BARS = 34
_TOP = 3
_SIDE = 6
_REACH = 7
_TICK_ROOM = 70
_ADVICE = "Drag over the bars, or drag the range or its ends. Arrows move its end, and with Shift its start."


class RangeSlider(QWidget):
    """`first` and `last` are the bars at the ends of the range."""

    #: The user has asked for another `first` and `last`.
    moved = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.bins: list[Bin] = []
        self.first = self.last = 0
        # While a drag lasts: the end that stays, or else where in the range it is held.
        self._anchor: int | None = None
        self._hold: int | None = None
        self.setAccessibleName("Range of dates")
        self.setToolTip(_ADVICE)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(120, _TOP + _BARS + 19)

    def show_range(self, bins: list[Bin], chosen: ColumnFilter) -> None:
        least, most = map(float, chosen.bounds)
        slack = (bins[0].end - bins[0].start) / 1e6 if bins else 0
        self.bins = bins
        self.first = min(sum(each.end - slack <= least for each in bins), max(len(bins) - 1, 0))
        self.last = max(sum(each.start + slack <= most for each in bins) - 1, self.first)
        self.update()

    def x_of(self, place: float) -> float:
        """The left side of that bar."""
        return _SIDE + place * (self.width() - 2 * _SIDE) / max(len(self.bins), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(QRectF(_SIDE, _TOP + _BARS, self.width() - 2 * _SIDE, 1), QColor(colours.faint))
            if self.bins:
                self._paint_bars(painter, colours)
                self._paint_ticks(painter, colours)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colours.window, 1))
            painter.setBrush(QColor(colours.accent))
            for place in (self.first, self.last + 1) if self.bins else ():
                painter.drawRoundedRect(QRectF(self.x_of(place) - 3, _TOP, 6, _BARS + 3), 3, 3)
            if self.hasFocus():
                painter.setPen(pen(colours.accent, 1))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def _paint_bars(self, painter: QPainter, colours: theme.Theme) -> None:
        left, right = self.x_of(self.first), self.x_of(self.last + 1)
        painter.fillRect(QRectF(left, _TOP, right - left, _BARS), faded(colours.accent, 0.08))
        tallest = max(each.size for each in self.bins)
        inks = mixed(colours.faint, colours.window, 0.45), mixed(colours.accent, colours.window, 0.25)
        for place, each in enumerate(self.bins):
            if each.size:
                height = max(round((_BARS - 2) * each.size / tallest), 2)
                x = round(self.x_of(place))
                bar = QRectF(x, _TOP + _BARS - height, max(round(self.x_of(place + 1)) - x - 1, 1), height)
                painter.fillRect(bar, inks[self.first <= place <= self.last])

    def _paint_ticks(self, painter: QPainter, colours: theme.Theme) -> None:
        start, step = self.bins[0].start, self.bins[0].end - self.bins[0].start
        least = step * max(_TICK_ROOM / max(self.x_of(1) - self.x_of(0), 0.01), 1)
        for date, text in ticks_between(start, self.bins[-1].start, least):
            line = wrapped(text, 11, colours.muted, 200, 1)[0]
            left = self.x_of((date - start) / step + 0.5) - line.width / 2
            if 0 <= left <= self.width() - line.width:
                line.paint(painter, round(left), _TOP + _BARS + 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.bins or event.button() != Qt.MouseButton.LeftButton:
            return
        x = event.position().x()
        if (anchor := self._end_opposite(x)) is not None:
            self._anchor = anchor
        elif self._can_slide(x):
            self._hold = self._bar_at(x) - self.first
        else:
            self._anchor = self._bar_at(x)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._anchor is not None:
            self._ask(*sorted((self._anchor, self._bar_at(x))))
        elif self._hold is not None:
            self._slide(self._bar_at(x) - self._hold - self.first)
        elif self._end_opposite(x) is not None:
            self.setCursor(Qt.CursorShape.SizeHorCursor)
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._can_slide(x) else Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._anchor = self._hold = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._ask(0, len(self.bins) - 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        far = len(self.bins)
        steps: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -far, Qt.Key.Key_End: far}
        if (step := steps.get(event.key())) is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._ask(min(max(self.first + step, 0), self.last), self.last)
        else:
            self._ask(self.first, min(max(self.last + step, self.first), far - 1))

    def _bar_at(self, x: float) -> int:
        return min(max(int((x - _SIDE) / (self.x_of(1) - _SIDE)), 0), len(self.bins) - 1)

    def _end_opposite(self, x: float) -> int | None:
        """To the handle that is at `x`, if one is."""
        to_first, to_last = abs(x - self.x_of(self.first)), abs(x - self.x_of(self.last + 1))
        return None if min(to_first, to_last) > _REACH else self.last if to_first < to_last else self.first

    def _can_slide(self, x: float) -> bool:
        return self.x_of(self.first) < x < self.x_of(self.last + 1) and self.last - self.first < len(self.bins) - 1

    def _slide(self, by: int) -> None:
        by = min(max(by, -self.first), len(self.bins) - 1 - self.last)
        self._ask(self.first + by, self.last + by)

    def _ask(self, first: int, last: int) -> None:
        if self.bins and (first, last) != (self.first, self.last):
            self.moved.emit(first, last)
