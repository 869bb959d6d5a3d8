"""Shows the pages in one column, with what is marked on them, and scrolls and zooms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QNativeGestureEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.gui.api.pdfs import Mark, Position
from khive_desktop.gui.features.pdfs import inks
from khive_desktop.gui.features.pdfs.selection import Selection
from khive_desktop.gui.features.pdfs.sheets import GAP, Sheets, as_rect
from khive_desktop.gui.features.pdfs.supply import Supply
from khive_desktop.gui.kit import theme
from khive_desktop.model.highlights import Box

#: Logical pixels to a point, at which a page has its printed size.
_ACTUAL_SIZE = 96 / 72
_ZOOMS = (0.25, 0.33, 0.5, 0.67, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 6.0)
_WIDEST_FIT = 1.75
_SCROLL_STEP = 40
# So that a scroll bar's integers hold the longest file at any zoom.
_MOST_PIXELS = 2**30

#: For a page's text, the boxes of the matches and those of the current one.
Found = Callable[[PageText], tuple[list[Box], list[Box]]]


class PdfView(QAbstractScrollArea):
    """`moved` follows any scrolling or zooming. With a `zoom` of 0 the usual page fills the width."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pages of the PDF")
        self.setFrameShape(QFrame.Shape.NoFrame)
        # Or its coming and going would change the width that the pages are fitted to.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.supply: Supply | None = None
        self.sheets = Sheets((), 1, 0)
        self.zoom = 0.0
        self.selection: Selection | None = None
        #: The seq of the highlight that is chosen, and an area that is being framed.
        self.chosen: int | None = None
        self.frame: Box | None = None
        self.found: Found = lambda text: ([], [])
        self._sizes: Sequence[tuple[float, float]] = ()
        self._marks: dict[int, list[Mark]] = {}
        self._place = 1.0
        self._is_laying_out = False

    @property
    def seen(self) -> QRect:
        """The part of the column that is in sight."""
        corner = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        return QRect(corner, self.viewport().size())

    @property
    def page(self) -> int:
        """The one that is being read."""
        bar = self.verticalScrollBar()
        if 0 < bar.maximum() == bar.value():
            return self.sheets.count
        top = self.sheets.page_at(bar.value())
        reach = min(self.viewport().height(), self.sheets.rect(top).height()) if top else 0
        return self.sheets.page_at(bar.value() + reach / 3)

    @property
    def position(self) -> Position:
        return Position(self._place, self.zoom)

    def show_document(self, supply: Supply | None, sizes: Sequence[tuple[float, float]], position: Position) -> None:
        if self.supply:
            self.supply.stop()
        self.supply = supply
        self._sizes = sizes
        self._place, self.zoom = position
        self.selection = self.chosen = None
        self._lay_out(across=0.5)

    def show_marks(self, marks: Iterable[Mark]) -> None:
        self._marks = defaultdict(list)
        for mark in marks:
            for page in {box.page for box in mark.highlight.boxes}:
                self._marks[page].append(mark)
        self.viewport().update()

    def marks_on(self, page: int) -> list[Mark]:
        return self._marks.get(page, [])

    def transform_of(self, text: PageText) -> QTransform:
        """From a page's own coordinates to the viewport's."""
        corner = self.seen.topLeft()
        return self.sheets.transform(text.page, text.matrix) * QTransform.fromTranslate(-corner.x(), -corner.y())

    def rect_round(self, text: PageText, boxes: Iterable[Box]) -> QRectF:
        """In the viewport, round those that are on this page."""
        whole = QRectF()
        for box in boxes:
            if box.page == text.page:
                whole = whole.united(self.transform_of(text).mapRect(as_rect(box)))
        return whole

    def go_to(self, place: float) -> None:
        self._place = place
        self._lay_out()

    def bring_into_sight(self, rect: QRectF) -> None:
        """`rect` is in the viewport. It comes to rest a third of the way down, unless it is well in sight."""
        room = self.viewport().rect()
        if not GAP <= rect.top() <= rect.bottom() <= room.height() - GAP:
            bar = self.verticalScrollBar()
            bar.setValue(
                bar.value() + round(rect.top() - max(min(room.height() / 3, room.height() - rect.height()), 0))
            )
        if not 0 <= rect.left() <= rect.right() <= room.width():
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() + round(rect.left() - max(room.width() - rect.width(), 0) / 2))

    def step_zoom(self, steps: int) -> None:
        now = self.sheets.scale / _ACTUAL_SIZE
        further = [zoom for zoom in _ZOOMS[::steps] if (zoom - now) * steps > 0.02]
        self.set_zoom(further[0] if further else now)

    def set_zoom(self, zoom: float, about: QPointF | None = None) -> None:
        """What is under `about` stays there."""
        if not self.sheets.count:
            return
        about = about or QPointF(self.viewport().rect().center())
        corner = self.seen.topLeft()
        place = self.sheets.place_at(corner.y() + about.y())
        from_middle = (corner.x() + about.x() - self.sheets.width / 2) / self.sheets.scale
        self.zoom = zoom and min(max(zoom, _ZOOMS[0]), _ZOOMS[-1])
        self._lay_out(across=0.5)
        self.verticalScrollBar().setValue(round(self.sheets.y_at(place) - about.y()))
        if zoom:
            self.horizontalScrollBar().setValue(
                round(self.sheets.width / 2 + from_middle * self.sheets.scale - about.x())
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out(across=None if self.zoom else 0.5)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.sheets.count and not self._is_laying_out:
            self._place = self.sheets.place_at(self.verticalScrollBar().value())
            self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.sheets.scale / _ACTUAL_SIZE * 1.1 ** (event.angleDelta().y() / 120), event.position())
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.set_zoom(self.sheets.scale / _ACTUAL_SIZE * (1 + event.value()), event.position())
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        seen = self.seen
        # Here, since moving to a screen of another scale only repaints.
        self._ask_for_pages()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours.canvas if colours.is_dark else colours.hover))
            for page in self.sheets.pages_in(seen):
                rect = self.sheets.rect(page).translated(-seen.topLeft())
                painter.fillRect(rect.adjusted(-1, -1, 1, 1), QColor(colours.border))
                painter.fillRect(rect, Qt.GlobalColor.white)
                painter.save()
                painter.setClipRect(rect)
                self._paint_page(painter, page, rect)
                painter.restore()

    def _paint_page(self, painter: QPainter, page: int, rect: QRect) -> None:
        assert self.supply
        ratio = self.devicePixelRatioF()
        sharp_width = round(rect.width() * ratio)
        tiles = [tile for tile in self.supply.pictures if tile.page == page]
        for tile in sorted(tiles, key=lambda tile: tile.full_width == sharp_width):
            # On whole pixels of the screen, so that a sharp one is copied and not resampled.
            stretch = sharp_width / tile.full_width
            left, top = round(rect.x() * ratio) + tile.left * stretch, round(rect.y() * ratio) + tile.top * stretch
            target = QRectF(left / ratio, top / ratio, tile.width * stretch / ratio, tile.height * stretch / ratio)
            painter.drawImage(target, self.supply.pictures[tile])
        if fault := self.supply.faults.get(page):
            painter.setPen(QColor(theme.LIGHT.danger))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(rect.intersected(self.viewport().rect()), flags, f"This page cannot be shown: {fault}.")
        if text := self.supply.texts.get(page):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_marks(painter, text)

    def _paint_marks(self, painter: QPainter, text: PageText) -> None:
        transform = self.transform_of(text)
        for mark in self.marks_on(text.page):
            inks.draw_highlight(painter, mark.highlight, text.page, transform)
            if mark.seq == self.chosen:
                inks.draw_frame(painter, self.rect_round(text, mark.highlight.boxes))
        matches, current = self.found(text)
        selected = text.boxes(*self.selection.span_in(text)) if self.selection else []
        for boxes, colour in ((matches, inks.MATCH), (current, inks.CURRENT_MATCH), (selected, inks.SELECTION)):
            inks.wash(painter, (transform.mapRect(as_rect(box)) for box in boxes), colour)
        if self.frame and self.frame.page == text.page:
            inks.draw_frame(painter, self.rect_round(text, [self.frame]))

    def _scale(self) -> float:
        usual = Counter(round(width) for width, _ in self._sizes).most_common(1)[0][0]
        fitted = min((self.viewport().width() - 2 * GAP - 2) / (usual + 1), _WIDEST_FIT * _ACTUAL_SIZE)
        most = _MOST_PIXELS / sum(height for _, height in self._sizes)
        return min(max(self.zoom * _ACTUAL_SIZE or fitted, 0.01), most)

    def _lay_out(self, across: float | None = None) -> None:
        """It keeps the place. `across` is how far to the right it scrolls."""
        room = self.viewport().size()
        self.sheets = Sheets(self._sizes, self._scale() if self._sizes else 1, room.width())
        was_laying_out, self._is_laying_out = self._is_laying_out, True
        for bar, whole, part in (
            (self.verticalScrollBar(), self.sheets.height, room.height()),
            (self.horizontalScrollBar(), self.sheets.width, room.width()),
        ):
            bar.setRange(0, max(whole - part, 0))
            bar.setPageStep(max(part - _SCROLL_STEP, 1))
            bar.setSingleStep(_SCROLL_STEP)
        if self._sizes:
            self.verticalScrollBar().setValue(self.sheets.y_at(self._place))
        if across is not None:
            self.horizontalScrollBar().setValue(round(across * self.horizontalScrollBar().maximum()))
        self._is_laying_out = was_laying_out
        self._refresh()

    def _refresh(self) -> None:
        self._ask_for_pages()
        self.viewport().update()
        self.moved.emit()

    def _ask_for_pages(self) -> None:
        if self.supply and self.isVisible():
            seen = self.seen
            ratio = self.devicePixelRatioF()
            below, above = (self.sheets.tiles_in(seen.translated(0, way * seen.height()), ratio) for way in (1, -1))
            self.supply.want(list(self.sheets.tiles_in(seen, ratio)), [*below, *above])
