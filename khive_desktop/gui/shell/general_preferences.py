"""The page of Preferences for how the window looks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QToolButton

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import STRETCH, configured, holder, row
from khive_desktop.gui.shell.preferences import PreferencesPage
from khive_desktop.host.settings import ThemeChoice

THEMES: dict[ThemeChoice, str] = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

_SIZE = QSize(150, 94)
_SHARPNESS = 3
_NODES = ((78, 34), (118, 28), (100, 58), (66, 72), (130, 70))
_EDGES = ((0, 1), (0, 2), (2, 3), (2, 4), (1, 2))


def _sketch(painter: QPainter, colours: theme.Theme) -> None:
    """A window with a sidebar and a graph."""
    painter.setPen(QColor(colours.border))
    painter.setBrush(QColor(colours.canvas))
    painter.drawRoundedRect(QRectF(0.5, 0.5, _SIZE.width() - 1, _SIZE.height() - 1), 6, 6)
    painter.drawLine(44, 1, 44, _SIZE.height() - 1)
    painter.setPen(QColor(colours.muted))
    for line, length in enumerate((24, 18, 22, 14)):
        painter.drawLine(10, 18 + 11 * line, 10 + length, 18 + 11 * line)
    for source, target in _EDGES:
        painter.drawLine(*_NODES[source], *_NODES[target])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent))
    for x, y in _NODES:
        painter.drawEllipse(x - 5, y - 5, 10, 10)


def _picture(choice: ThemeChoice) -> QIcon:
    picture = QPixmap(_SIZE * _SHARPNESS)
    picture.setDevicePixelRatio(_SHARPNESS)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _sketch(painter, theme.DARK if choice == "dark" else theme.LIGHT)
        if choice == "system":
            painter.setClipRect(89, 0, _SIZE.width(), _SIZE.height())
            _sketch(painter, theme.DARK)
    return QIcon(picture)


class GeneralPage(PreferencesPage):
    def __init__(self, chosen: ThemeChoice, choose: Callable[[ThemeChoice], object]) -> None:
        super().__init__("General")

        def toggled(choice: ThemeChoice, is_down: bool) -> None:
            if is_down:
                choose(choice)

        buttons = []
        for choice, title in THEMES.items():
            made = configured(QToolButton(), text=title, checkable=True, autoExclusive=True, checked=choice == chosen)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setIcon(_picture(choice))
            made.setIconSize(_SIZE)
            made.toggled.connect(partial(toggled, choice))
            buttons.append(made)
        self.section("Theme", holder(row(*buttons, STRETCH)))
