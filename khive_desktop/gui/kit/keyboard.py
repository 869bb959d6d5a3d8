"""Where Tab and F6 take the keyboard, and the ring that shows it in a list or on the canvas.

Qt's own order is that in which widgets were added. Here it is the order in which a person reads them.
"""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFocusEvent, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from khive_desktop.gui.kit import theme

_RING_WIDTH = 2
_OWN = Qt.FindChildOption.FindDirectChildrenOnly
_COMING_BACK = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


def _bands(widgets: Sequence[QWidget], *, across: bool) -> list[list[QWidget]]:
    """Cuts wherever a line passes between the widgets: into rows, or with `across` into columns."""

    def span(widget: QWidget) -> tuple[int, int]:
        box = widget.geometry()
        return (box.left(), box.right()) if across else (box.top(), box.bottom())

    bands: list[list[QWidget]] = []
    reach = 0
    for widget in sorted(widgets, key=span):
        start, end = span(widget)
        if not bands or start > reach:
            bands.append([])
            reach = end
        bands[-1].append(widget)
        reach = max(reach, end)
    return bands


def _in_reading_order(siblings: Sequence[QWidget]) -> Sequence[QWidget]:
    for across in (False, True):
        if len(bands := _bands(siblings, across=across)) > 1:
            return [widget for band in bands for widget in _in_reading_order(band)]
    # They overlap, as a splitter's handles do.
    return sorted(siblings, key=lambda widget: (widget.y(), widget.x()))


def _walk(widget: QWidget, focused: QWidget | None = None) -> Iterator[QWidget]:
    """With `focused` in its place even if it has just been hidden, which is when Qt asks for the next."""
    yield widget
    children = [child for child in widget.findChildren(QWidget, options=_OWN) if not child.isWindow()]
    shown = [child for child in children if child.isVisible() or (focused and child.isAncestorOf(focused))]
    for child in _in_reading_order(shown):
        yield from _walk(child, focused)


def _is_usable(widget: QWidget) -> bool:
    return widget.isVisible() and widget.isEnabled()


def _is_stop(widget: QWidget) -> bool:
    if not _is_usable(widget) or widget.focusProxy():
        return False
    # A set of choices is one stop, and the arrow keys move within it.
    if isinstance(widget, QAbstractButton) and widget.autoExclusive() and (holder := widget.parentWidget()):
        if widget.isChecked():
            return True
        if any(
            each.autoExclusive() and each.isChecked() for each in holder.findChildren(QAbstractButton, options=_OWN)
        ):
            return False
    # Text that is too long for its pane is scrolled by the arrow keys of any control in it, if it has one.
    if isinstance(widget, QScrollArea):
        return widget.verticalScrollBar().isVisible() and not stops_in(widget.viewport())
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def stops_in(pane: QWidget) -> list[QWidget]:
    return list(filter(_is_stop, _walk(pane)))


def _bring_into_sight(widget: QWidget) -> None:
    """Of a list, its current row: one that is as tall as its rows is scrolled by the pane around it."""
    box = widget.rect()
    holder = widget.parentWidget()
    if isinstance(widget, QAbstractItemView) and widget.currentIndex().isValid():
        box = widget.visualRect(widget.currentIndex())
    while holder and not holder.isWindow():
        if isinstance(holder, QScrollArea) and (content := holder.widget()) and content.isAncestorOf(widget):
            middle = widget.mapTo(content, box.center())
            holder.ensureVisible(middle.x(), middle.y(), 0, box.height() // 2 + theme.GAP_M)
        holder = holder.parentWidget()


def follow_current_row(view: QAbstractItemView) -> None:
    def follow() -> None:
        if view.hasFocus() and not QApplication.mouseButtons():
            _bring_into_sight(view)

    view.selectionModel().currentChanged.connect(follow)


def go_to(widget: QWidget, *, forwards: bool = True) -> None:
    widget.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    # The style sheet marks buttons and fields itself.
    focused = widget.window().focusWidget()
    if focused:
        _bring_into_sight(focused)
    is_unmarked = isinstance(focused, QAbstractScrollArea) and not isinstance(focused, QPlainTextEdit)
    if is_unmarked and not focused.findChild(_Ring, options=_OWN):
        _Ring(focused)


def tab_on(window: QWidget, *, forwards: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    current = window.focusWidget()
    order = list(_walk(window, current))[:: 1 if forwards else -1]
    after = order.index(current) + 1 if current in order else 0
    stop = next(filter(_is_stop, order[after:] + order[:after]), None)
    if stop and current and not _is_usable(current):
        stop.setFocus()
    elif stop:
        go_to(stop, forwards=forwards)
    return stop is not None


def open_context_menu() -> None:
    """As the Menu key does, which many keyboards lack."""
    if focused := QApplication.focusWidget():
        at = (
            QRectF(focused.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle) or focused.rect()).center().toPoint()
        )
        QApplication.sendEvent(
            focused, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, focused.mapToGlobal(at))
        )


class _Ring(QWidget):
    """It goes when the keyboard does. A border would take room, and would show after a click too."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        around.installEventFilter(self)
        self._fit(around)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self._fit(watched)
        elif isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _COMING_BACK:
            watched.removeEventFilter(self)
            self.setParent(None)
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        inset = _RING_WIDTH / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.current().accent), _RING_WIDTH))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 5, 5)

    def _fit(self, around: QWidget) -> None:
        self.setGeometry(box := around.rect())
        edge = 2 * _RING_WIDTH
        self.setMask(QRegion(box).subtracted(QRegion(box.adjusted(edge, edge, -edge, -edge))))
