"""Small builders for widgets and layouts. Whatever text they are given stays plain text."""

import html
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from PySide6.QtCore import QMargins, QObject, QSize, Qt, Slot
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)

_FRAME = QMargins(2, 32, 2, 2)

STRETCH: Literal["stretch"] = "stretch"
Part = QWidget | QLayout | int | Literal["stretch"]


def sentence(reason: str) -> str:
    """An error's reason, which starts in lower case, as a sentence. A leading file name keeps its spelling."""
    first_word = reason.partition(" ")[0]
    text = reason[:1].upper() + reason[1:] if first_word.isalpha() else reason
    return text if text[-1:] in ".?" else f"{text}."


def without_mnemonics(text: str) -> str:
    """For a button, tab or menu, where `&` would mark a shortcut and a tab would start one."""
    return text.replace("&", "&&").replace("\t", " ")


def as_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text[:2000])}</p>" if text else ""


def configured(widget: W, **properties: object) -> W:
    """Sets Qt properties by name."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def set_role(widget: QWidget, role: str) -> None:
    """Picks one of the style sheet's looks."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", role: str = "", *, wrap: bool = False, selectable: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    if wrap:
        # One long word must not widen the pane that it is in.
        made.setMinimumWidth(1)
    if selectable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def announce(source: QWidget, text: str) -> None:
    """Has a screen reader say it, wherever the keyboard is."""
    if text:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


def widen_popup(box: QComboBox) -> None:
    """So that a narrow box still lists its choices whole."""
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 2 * theme.GAP_L)


def show_text(shown: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    if shown.property("role") == "error" and text != shown.text():
        announce(shown, text)
    shown.setText(text)
    shown.setVisible(bool(text))


def refusal_label() -> QLabel:
    made = label(role="error", wrap=True, selectable=True)
    made.hide()
    return made


class ElidedLabel(QLabel):
    """One line, which gives way to its neighbours. `text()` is what is drawn."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.whole = ""
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_whole(self, text: str) -> None:
        self.whole = " ".join(text.split())
        self.setText(self.fontMetrics().elidedText(self.whole, Qt.TextElideMode.ElideRight, self.width()))
        self.setToolTip(as_tooltip(text) if self.text() != self.whole else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_whole(self.whole)


class Notice(QWidget):
    """What a pane shows in place of a list that is empty: why it is, and what to do next."""

    def __init__(self, *below: Part) -> None:
        super().__init__()
        self._lines = label(role="subtitle", wrap=True), label(role="muted", wrap=True)
        for line in self._lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(centred(holder(column(*self._lines, *below)), 320)))

    def say(self, headline: str, advice: str) -> None:
        for line, text in zip(self._lines, (headline, advice), strict=True):
            line.setText(text)


class _ThemeWatcher(QObject):
    def __init__(self, widget: QWidget, restyle: Callable[[], object]) -> None:
        super().__init__(widget)
        self._restyle = restyle
        theme.announcer().changed.connect(self._changed)

    @Slot()
    def _changed(self) -> None:
        self._restyle()


def follow_theme(widget: QWidget, restyle: Callable[[], object]) -> None:
    """Calls `restyle` after each change of theme, for as long as `widget` lives."""
    _ThemeWatcher(widget, restyle)


def bind_key(
    widget: QWidget, keys: str, act: Callable[[], object], title: str = "", *, within: bool = False
) -> QShortcut:
    """Works only while `widget` has the keyboard, or with `within` a child of it. `title` is for the shortcut sheet.

    Given a callable too, the constructor drops the context.
    """
    context = Qt.ShortcutContext.WidgetWithChildrenShortcut if within else Qt.ShortcutContext.WidgetShortcut
    shortcut = QShortcut(QKeySequence(keys), widget, context=context)
    if "Return" in keys:
        shortcut.setKeys([shortcut.key(), QKeySequence(keys.replace("Return", "Enter"))])
    shortcut.setWhatsThis(title)
    shortcut.activated.connect(act)
    return shortcut


def popup_menu(parent: QWidget) -> QMenu:
    """A menu to show once, with `popup`."""
    menu = QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    return menu


def set_icon(target: QAbstractButton, name: str, size: int = 16) -> None:
    target.setIconSize(QSize(size, size))
    target.setIcon(theme.icon(name))
    follow_theme(target, lambda: target.setIcon(theme.icon(name)))


def button(text: str, act: Callable[[], object], role: str = "", icon: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda _checked: act())
    if icon:
        set_icon(made, icon)
        # Qt leaves too little between the icon and the text.
        made.setIconSize(QSize(20, 16))
    return made


def icon_button(name: str, icon: str, act: Callable[[], object]) -> QToolButton:
    made = configured(QToolButton(), toolTip=name, accessibleName=name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda _checked: act())
    set_icon(made, icon, 18)
    return made


def choice_button(title: str, explanation: str, icon: str, act: Callable[[], object]) -> QPushButton:
    """A large button that says what it leads to."""
    made = button("", act, "choice")
    picture = label()
    made.setAccessibleName(title)
    made.setAccessibleDescription(explanation)
    made.setAutoDefault(True)
    made.setCursor(Qt.CursorShape.PointingHandCursor)

    def paint() -> None:
        picture.setPixmap(theme.icon(icon, theme.current().accent).pixmap(28))

    paint()
    follow_theme(picture, paint)
    lines = ElidedLabel("strong"), ElidedLabel("muted")
    for line, text in zip(lines, (title, explanation), strict=True):
        line.set_whole(text)
    made.setLayout(inside := row(picture, column(*lines, gap=2), gap=theme.GAP_L, margin=theme.GAP_L))
    inside.setStretch(1, 1)
    inside.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
    return made


class Segments(QWidget):
    """A row of buttons of which one is down."""

    def __init__(self, name: str, titles: Sequence[str], on_change: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = [configured(QPushButton(title), checkable=True, autoExclusive=True) for title in titles]
        self.buttons[0].setChecked(True)
        for each in self.buttons:
            each.setProperty("role", "segment")
            each.toggled.connect(lambda is_down: is_down and on_change())
        self.setLayout(row(*self.buttons, gap=2))

    @property
    def current(self) -> int:
        return next(place for place, each in enumerate(self.buttons) if each.isChecked())


def empty_out(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _filled(box: B, parts: tuple[Part, ...], gap: int, margin: int) -> B:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        elif isinstance(part, int):
            box.addSpacing(part)
        else:
            box.addStretch(1)
    return box


def row(*parts: Part, gap: int = GAP_M, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP_M, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def centred(content: QWidget, width: int = 460) -> QWidget:
    """As wide as `width`, where there is room."""
    content.setMaximumWidth(width)
    across = row(STRETCH, content, STRETCH, gap=0)
    across.setStretchFactor(content, 1000)
    return holder(column(STRETCH, across, STRETCH, margin=theme.GAP_L))


def room_for(window: QWidget) -> QSize:
    """What its screen leaves for it, with a frame around."""
    return window.screen().availableSize().shrunkBy(_FRAME)


def give_usual_size(window: QWidget) -> None:
    """On a small screen, all of it."""
    size = theme.WINDOW_SIZE.boundedTo(room_for(window))
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(size)
    if size != theme.WINDOW_SIZE:
        window.setWindowState(Qt.WindowState.WindowMaximized)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setAccessibleName("Details")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area
