"""What the mouse does on the pages: it selects words, frames an area, chooses a highlight and follows a link."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.formats.pdf.values import Link
from khive_desktop.gui.api.pdfs import Mark
from khive_desktop.gui.features.pdfs.selection import Gap, Selection
from khive_desktop.gui.features.pdfs.view import PdfView
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.model.highlights import Box

_SCROLL_MILLISECONDS = 30
_LEAST_FRAME_POINTS = 6


class Spot(NamedTuple):
    """A point of a page, in its own coordinates."""

    text: PageText
    x: float
    y: float

    def is_in(self, box: Box) -> bool:
        return (
            box.page == self.text.page and box.left <= self.x <= box.right and box.bottom - 1 <= self.y <= box.top + 1
        )

    @property
    def gap(self) -> Gap:
        return Gap(self.text.page, self.text.gap_near(self.x, self.y))

    @property
    def link(self) -> Link | None:
        return next((link for link in self.text.links if self.is_in(link.box)), None)


class Pointer(QObject):
    #: The mouse has let go of a selection, at this point of the viewport.
    selected = Signal(QPoint)
    pressed = Signal()
    #: A `Mark`, or None for a click on nothing.
    chose = Signal(object)
    #: A `Link`.
    followed = Signal(object)
    #: A `Box`.
    framed = Signal(object)
    #: For a context menu: the `Spot` or None, and the place on the screen.
    asked = Signal(object, QPoint)

    def __init__(self, view: PdfView) -> None:
        super().__init__(view)
        self._view = view
        self._press: QPointF | None = None
        self._last = QPointF()
        self._start: Spot | None = None
        #: What stays selected wherever the drag goes: a gap, or the word that was double-clicked.
        self._anchor: Selection | None = None
        self._is_dragging = False
        self._is_framing = False
        self._scroller = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._scroller.timeout.connect(self._scroll_on)
        view.viewport().setMouseTracking(True)
        view.viewport().installEventFilter(self)
        view.installEventFilter(self)

    def spot_at(self, at: QPointF, page: int = 0) -> Spot | None:
        """None while the page's text is on its way."""
        view = self._view
        page = page or view.sheets.page_at(view.seen.top() + at.y())
        if not (view.supply and (text := view.supply.texts.get(page))):
            return None
        point = view.transform_of(text).inverted()[0].map(at)
        return Spot(text, point.x(), point.y())

    def mark_at(self, spot: Spot | None) -> Mark | None:
        """The smallest, so that one inside another can be reached."""
        marks = self._view.marks_on(spot.text.page) if spot else []
        under = (mark for mark in marks if spot and any(map(spot.is_in, mark.highlight.boxes)))
        return min(under, key=_area, default=None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QContextMenuEvent | QHelpEvent | QMouseEvent):
            return False
        viewport = self._view.viewport()
        if isinstance(event, QContextMenuEvent):
            is_for_chosen = event.reason() == QContextMenuEvent.Reason.Keyboard and self._view.chosen
            spot = None if is_for_chosen else self.spot_at(QPointF(viewport.mapFromGlobal(event.globalPos())))
            self.asked.emit(spot, event.globalPos())
            return True
        if watched is not viewport:
            return False
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), as_tooltip(self._tip(self.spot_at(QPointF(event.pos())))), viewport)
            return True
        if event.type() == QEvent.Type.MouseMove:
            self._move(event.position())
        elif event.button() != Qt.MouseButton.LeftButton:
            return False
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event.position())
        else:
            self._push(event)
        return True

    def _tip(self, spot: Spot | None) -> str:
        if mark := self.mark_at(spot):
            return mark.highlight.comment
        if spot is None or (link := spot.link) is None:
            return ""
        return link.target if isinstance(link.target, str) else f"Go to page {link.target.page}"

    def _push(self, event: QMouseEvent) -> None:
        view = self._view
        view.setFocus()
        self.pressed.emit()
        spot = self._start = self.spot_at(event.position())
        self._press = self._last = event.position()
        self._is_dragging = False
        if spot is None:
            return
        self._is_framing = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) or not spot.text.lines
        if event.type() == QEvent.Type.MouseButtonDblClick and spot.text.is_on_text(spot.x, spot.y):
            word = spot.text.word_at(spot.text.character_near(spot.x, spot.y) or 0)
            self._anchor = view.selection = Selection(*(Gap(spot.text.page, at) for at in word))
            self._is_dragging = True
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._anchor:
            self._is_dragging = True
            self._drag()
        else:
            self._anchor = Selection(spot.gap, spot.gap)
            view.selection = None
        view.viewport().update()

    def _move(self, at: QPointF) -> None:
        self._last = at
        if self._press is None:
            self._show_cursor(self.spot_at(at))
        elif self._is_dragging or (at - self._press).manhattanLength() >= QApplication.startDragDistance() / 2:
            self._is_dragging = True
            self._scroller.start()
            self._drag()

    def _show_cursor(self, spot: Spot | None) -> None:
        shape = Qt.CursorShape.ArrowCursor
        if spot and (spot.link or self.mark_at(spot)):
            shape = Qt.CursorShape.PointingHandCursor
        elif spot and spot.text.is_on_text(spot.x, spot.y):
            shape = Qt.CursorShape.IBeamCursor
        self._view.viewport().setCursor(shape)

    def _drag(self) -> None:
        view, start = self._view, self._start
        if start and self._is_framing and (spot := self.spot_at(self._last, start.text.page)):
            (left, right), (bottom, top) = sorted((start.x, spot.x)), sorted((start.y, spot.y))
            view.frame = Box(start.text.page, left, bottom, right, top)
        elif start and self._anchor and (spot := self.spot_at(self._last)):
            first, last = min(self._anchor.start, spot.gap), max(self._anchor.end, spot.gap)
            view.selection = Selection(first, last) if first != last else None
        view.viewport().update()

    def _scroll_on(self) -> None:
        """While a drag is held past the top or the bottom."""
        y = self._last.y()
        if past := min(y, 0) or max(y - self._view.viewport().height(), 0):
            bar = self._view.verticalScrollBar()
            bar.setValue(bar.value() + round(past / 2))
            self._drag()

    def _release(self, at: QPointF) -> None:
        view = self._view
        self._scroller.stop()
        if self._press is None:
            return
        self._press = None
        frame, view.frame = view.frame, None
        view.viewport().update()
        if frame:
            if min(frame.right - frame.left, frame.top - frame.bottom) >= _LEAST_FRAME_POINTS:
                self.framed.emit(frame)
        elif view.selection:
            self.selected.emit(at.toPoint())
        elif (mark := self.mark_at(self._start)) is None and self._start and (link := self._start.link):
            self.followed.emit(link)
        else:
            self.chose.emit(mark)


def _area(mark: Mark) -> float:
    return sum((box.right - box.left) * (box.top - box.bottom) for box in mark.highlight.boxes)
