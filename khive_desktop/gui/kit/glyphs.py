"""Icons from the Material Design font in `resources/`."""

import json
from functools import cache
from importlib.resources import files

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPainterPath, QPixmap, QTransform

_SHARE_OF_THE_BOX = 0.875
_DISABLED_OPACITY = 0.45


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's code point in hexadecimal."""
    folder = files("khive_desktop.resources")
    outlines = (folder / "material-design-icons.ttf").read_bytes()
    (family,) = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFontFromData(outlines))
    return family, json.loads((folder / "material-design-icons.json").read_bytes())


def icon_names() -> list[str]:
    return list(_font()[1])


def is_icon(name: str) -> bool:
    return name in _font()[1]


def outline(name: str) -> QPainterPath:
    """About the origin, and 1 across."""
    family, codes = _font()
    font = QFont(family)
    font.setPixelSize(96)
    path = QPainterPath()
    path.addText(0, 0, font, chr(int(codes[name], 16)))
    box = path.boundingRect()
    scale = 1 / max(box.width(), box.height(), 1)
    return QTransform().scale(scale, scale).translate(-box.center().x(), -box.center().y()).map(path)


class Glyph(QIconEngine):
    """Drawn afresh for each size and scale, so that it is sharp at all of them."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name = name
        self._colour = colour
        self._family, codes = _font()
        self._character = chr(int(codes[name], 16))

    def clone(self) -> QIconEngine:
        return Glyph(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(self._family)
        colour = QColor(self._colour)
        font.setPixelSize(max(round(_SHARE_OF_THE_BOX * rect.height()), 1))
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        colour.setAlphaF(_DISABLED_OPACITY if mode == QIcon.Mode.Disabled else 1)
        painter.save()
        painter.setFont(font)
        painter.setPen(colour)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        drawn = QPixmap(size)
        drawn.fill(Qt.GlobalColor.transparent)
        with QPainter(drawn) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return drawn
