"""What can be wrong with a window for someone with a small screen, no mouse, or a screen reader."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QImage, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QTextBrowser,
    QWidget,
)

from khive_desktop.gui.kit.widgets import ElidedLabel
from tests.gui.access.tour import ROOM

# More than a text cursor has.
_MARKED_PIXELS = 40


def _shown(window, kind=QWidget):
    return [each for each in window.findChildren(kind) if each.isVisible() and each.window() is window]


def _controls(window):
    def takes_keys(widget):
        is_choice = isinstance(widget, QAbstractButton) and widget.autoExclusive()
        return (is_choice or widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()

    return [each for each in _shown(window) if each.isEnabled() and takes_keys(each)]


def spoken_name(widget):
    # On Linux Qt gives a combo box's value as its name, and the name goes by another way.
    if isinstance(widget, QComboBox):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def _called(widget):
    return f"{type(widget).__name__} “{spoken_name(widget)[:50]}” in {type(widget.parentWidget()).__name__}"


def _pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).copy()


def unnamed(window):
    return [f"{_called(each)} has no accessible name" for each in _controls(window) if not spoken_name(each).strip()]


def too_large(window):
    size = window.size().expandedTo(window.minimumSizeHint())
    return [f"it needs {size.width()} x {size.height()}"] * (size.boundedTo(ROOM) != size)


def _is_cut_off(widget):
    """By the edge of something that holds it, and that cannot be scrolled that way."""
    box, holder = widget.rect(), widget
    while not holder.isWindow():
        box, holder = box.translated(holder.pos()), holder.parentWidget()
        if isinstance(area := holder.parentWidget(), QAbstractScrollArea) and holder is area.viewport():
            return (box.left() < 0 or box.right() >= holder.width()) and not area.horizontalScrollBar().isVisible()
        if not holder.rect().contains(box):
            return True
    return False


def clipped(window):
    for each in _shown(window, QLabel) + _shown(window, QAbstractButton) + _shown(window, QComboBox):
        if isinstance(each, ElidedLabel | QComboBox) or isinstance(each.parentWidget(), QLineEdit) or not each.text():
            is_squeezed = False
        elif isinstance(each, QLabel) and each.wordWrap():
            is_squeezed = each.height() < each.heightForWidth(each.width())
        else:
            is_squeezed = each.sizeHint().expandedTo(each.size()) != each.size()
        if is_squeezed or (each.width() and _is_cut_off(each)):
            yield f"{_called(each)} is clipped"


def _is_in_sight(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size()).intersects(widget.window().rect())


def _tab_out(widget, *keys):
    """In a page, the key first goes from link to link."""
    links = widget.toHtml().count("<a href") if isinstance(widget, QTextBrowser) else 0
    for _ in range(links + 1):
        QTest.keyClick(widget, *keys)
        if QApplication.focusWidget() is not widget:
            break


def beyond_the_keyboard(window, marked):
    """Goes round by Tab and back by Shift+Tab. `marked` holds the controls whose mark has been seen before."""
    controls, first, visited = _controls(window), QApplication.focusWidget(), []
    _tab_out(first or window, Qt.Key.Key_Tab)
    while (focused := QApplication.focusWidget()) not in visited:
        visited.append(focused)
        if not _is_in_sight(focused):
            yield f"{_called(focused)} has the keyboard out of sight"
        before = None if focused in marked or len(controls) == 1 else _pixels(focused)
        _tab_out(focused, Qt.Key.Key_Tab)
        if before is not None and len(after := _pixels(focused)) == len(before):
            marked.add(focused)
            if (before != after).sum() < _MARKED_PIXELS:
                yield f"{_called(focused)} does not show that it has the keyboard"
    if focused is not visited[0]:
        yield f"Tab is trapped at {_called(focused)}"
    # The arrow keys reach the rest of a set of choices.
    sets = {each.parentWidget() for each in visited if isinstance(each, QAbstractButton) and each.autoExclusive()}
    for each in controls:
        is_choice = isinstance(each, QAbstractButton) and each.autoExclusive() and each.parentWidget() in sets
        if each not in visited and not is_choice:
            yield f"Tab does not reach {_called(each)}"
    for expected in reversed(visited):
        _tab_out(QApplication.focusWidget(), Qt.Key.Key_Backtab, Qt.KeyboardModifier.ShiftModifier)
        if QApplication.focusWidget() is not expected:
            yield f"Shift+Tab does not go back to {_called(expected)}"
            break
    if first:
        first.setFocus()


def clashing_keys(window):
    """Two shortcuts clash where both work while one control has the keyboard. Qt then runs neither."""
    bound = [(each.parent(), each.context(), each.keys()) for each in window.findChildren(QShortcut)]
    for holder in (window, *_shown(window)):
        bound += [(holder, action.shortcutContext(), action.shortcuts()) for action in holder.actions()]
    bound += [(each, Qt.ShortcutContext.WindowShortcut, [each.shortcut()]) for each in _shown(window, QAbstractButton)]
    bound = [(holder, context, key.toString()) for holder, context, keys in bound for key in keys if not key.isEmpty()]

    def works(holder, context, control):
        if context == Qt.ShortcutContext.WidgetShortcut:
            return holder is control
        if context == Qt.ShortcutContext.WidgetWithChildrenShortcut:
            return holder.isAncestorOf(control)
        return holder.isVisible() and holder.window() is window

    repeated = [each for each in bound if sum(other[2] == each[2] for other in bound) > 1]
    for control in _controls(window):
        keys = [key for holder, context, key in repeated if works(holder, context, control)]
        yield from {f"{key} has two meanings in {_called(control)}" for key in keys if keys.count(key) > 1}


def faults_of(window, marked):
    return [
        *unnamed(window),
        *too_large(window),
        *clipped(window),
        *clashing_keys(window),
        *beyond_the_keyboard(window, marked),
    ]
