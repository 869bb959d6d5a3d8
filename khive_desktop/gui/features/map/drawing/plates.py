"""The things that carry text: captions, badges and note cards. Each knows its size and paints itself at the origin."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPaintEngine,
    QPainter,
    QPixmap,
    QTextLayout,
    QTextOption,
    QTransform,
)
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.map.drawing.inks import faded, mixed
from khive_desktop.gui.features.map.drawing.primitives import pen
from khive_desktop.gui.kit.theme import Theme
from khive_desktop.gui.state.scene import Community

_HALO = [QPointF(x, y) for x, y in ((1, 1), (1, -1), (-1, 1), (-1, -1), (1.5, 0), (-1.5, 0), (0, 1.5), (0, -1.5))]
_HALO_REACH = 2
_LONGEST_TEXT = 300
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]")
# A haze reaches this far beyond its plate.
BLEED = 5


@dataclass(frozen=True)
class Line:
    text: str
    pixels: int
    colour: str
    width: float
    bold: bool = False

    @property
    def height(self) -> int:
        return round(self.pixels * 1.22)

    def paint(
        self, painter: QPainter, left: float, top: float, halo: str | None = None, *, is_hazed: bool = False
    ) -> None:
        metrics = _metrics(self.pixels, self.bold)
        top += round((self.height - metrics.height()) / 2)
        painter.setFont(font(self.pixels, self.bold))
        if painter.paintEngine().type() in (QPaintEngine.Type.SVG, QPaintEngine.Type.Pdf):
            # One text element for each line keeps the file searchable and editable.
            if halo:
                painter.fillRect(QRectF(left - 1, top + 1, self.width + 2, metrics.height() - 2), faded(halo, 0.6))
            painter.setPen(QColor(self.colour))
            painter.drawText(QPointF(left, top + metrics.ascent()), self.text)
            return
        layout = QTextLayout(self.text, painter.font())
        layout.setCacheEnabled(True)
        layout.beginLayout()
        row = layout.createLine()
        layout.endLayout()
        # A fallback font may stand taller than ours.
        corner = QPointF(left, round(top + metrics.ascent() - row.ascent()))
        if halo:
            painter.setPen(faded(halo, 0.75))
            for offset in _HALO[: 4 if is_hazed else None]:
                row.draw(painter, corner + offset)
        painter.setPen(QColor(self.colour))
        row.draw(painter, corner)


# Plates are made by cached functions, so they compare by identity, which is quick.
@dataclass(frozen=True, eq=False)
class Caption:
    """Centred lines, with a halo that keeps them legible over edges, and a wider haze for the densest places."""

    lines: tuple[Line, ...]
    halo: str
    hazy: bool = False
    is_centred: bool = True

    @cached_property
    def size(self) -> tuple[int, int]:
        width = math.ceil(max(line.width for line in self.lines))
        return width + 2 * _HALO_REACH, sum(line.height for line in self.lines) + 2

    def paint(self, painter: QPainter) -> None:
        tops = accumulate((line.height for line in self.lines), initial=1)
        rows = [
            QRectF(self._left_of(line), top, line.width, line.height)
            for line, top in zip(self.lines, tops, strict=False)
        ]
        if self.hazy:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(self.halo, 0.3))
            for reach, row in product((1, BLEED - 1), rows):
                painter.drawRoundedRect(row.adjusted(-reach, 2 - reach, reach, reach - 2), 3 + reach, 3 + reach)
        for line, row in zip(self.lines, rows, strict=True):
            line.paint(painter, row.left(), row.top(), self.halo, is_hazed=self.hazy)

    def _left_of(self, line: Line) -> int:
        return round((self.size[0] - line.width) / 2) if self.is_centred else _HALO_REACH


@dataclass(frozen=True, eq=False)
class Slanted:
    """A caption turned to lie along its edge."""

    caption: Caption
    degrees: int

    @cached_property
    def size(self) -> tuple[int, int]:
        turned = QTransform().rotate(self.degrees).mapRect(QRectF(0, 0, *self.caption.size))
        return math.ceil(turned.width()), math.ceil(turned.height())

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.translate(self.size[0] / 2, self.size[1] / 2)
        painter.rotate(self.degrees)
        painter.translate(-self.caption.size[0] / 2, -self.caption.size[1] / 2)
        self.caption.paint(painter)
        painter.restore()


@dataclass(frozen=True, eq=False)
class Box:
    """Lines in a rounded box: a note's card, or a badge."""

    lines: tuple[Line, ...]
    fill: str
    border: str
    padding: tuple[int, int]
    rounding: int

    @cached_property
    def size(self) -> tuple[int, int]:
        width = math.ceil(max(line.width for line in self.lines))
        return width + 2 * self.padding[0], sum(line.height for line in self.lines) + 2 * self.padding[1]

    def paint(self, painter: QPainter) -> None:
        painter.setPen(pen(self.border, 1))
        painter.setBrush(QColor(self.fill))
        painter.drawRoundedRect(QRectF(0.5, 0.5, self.size[0] - 1, self.size[1] - 1), self.rounding, self.rounding)
        left, top = self.padding
        for line in self.lines:
            line.paint(painter, left, top)
            top += line.height


Plate = Caption | Slanted | Box


@lru_cache(maxsize=4096)
def caption(text: str, pixels: int, colour: str, halo: str, *, bold: bool = False, width: int = 150) -> Caption:
    return Caption(wrapped(text, pixels, colour, width, 2, bold=bold), halo)


@lru_cache(maxsize=1024)
def slanted(level: Caption, degrees: int) -> Slanted:
    return Slanted(level, degrees)


@lru_cache(maxsize=512)
def signpost(community: Community, size: int, tint: str, theme: Theme) -> tuple[Caption, ...]:
    """A region's title, and what more it says at a `size` from 0 to 3."""
    pixels = (11, 11, 12, 14)[size]
    halo = mixed(theme.canvas, tint, 0.1).name()
    width = pixels * 11
    ink = mixed(tint, theme.text, 0.5).name()
    title = wrapped(community.leaders[0], pixels, ink, width, 2, bold=True)
    details: tuple[Line, ...] = ()
    for leader in community.leaders[1 : max(size, 1)]:
        details += wrapped(leader, 10 + (size > 2), mixed(theme.text, tint, 0.15).name(), width, 1)
    if community.tags and size:
        tags = " ".join(f"#{tag}" for tag in community.tags)
        details += wrapped(tags, 10, mixed(theme.muted, theme.text, 0.3).name(), width, 1)
    return tuple(_hazy(lines, halo) for lines in (title, details) if lines)


@lru_cache(maxsize=1024)
def _hazy(lines: tuple[Line, ...], halo: str) -> Caption:
    """A title that stays the same from one size to the next is not drawn again."""
    return Caption(lines, halo, hazy=True)


@lru_cache(maxsize=512)
def card(text: str, theme: Theme, *, full: bool) -> Box:
    """The first line of a text of several is its title."""
    title, _, body = text.strip().partition("\n")
    if not full:
        return Box(wrapped(title, 11, theme.text, 104, 2), theme.note, theme.note_border, (7, 4), 5)
    lines = wrapped(title, 12, theme.text, 176, 2 if body else 5, bold=bool(body))
    if body:
        lines += wrapped(body, 11, mixed(theme.text, theme.note, 0.25).name(), 176, 5)
    return Box(lines, theme.note, theme.note_border, (10, 8), 6)


@lru_cache(maxsize=512)
def badge(count: int, theme: Theme) -> Box:
    return Box(wrapped(f"+{count:,}", 9, theme.muted, 80, 1, bold=True), theme.surface, theme.border, (4, 1), 6)


@lru_cache(maxsize=4096)
def wrapped(
    text: str, pixels: int, colour: str, width: int, most_lines: int, *, bold: bool = False
) -> tuple[Line, ...]:
    rest = " ".join(_UNPRINTABLE.sub(" ", text[:_LONGEST_TEXT]).split())
    metrics = _metrics(pixels, bold)
    lines: list[str] = []
    if (advance := metrics.horizontalAdvance(rest)) <= width:
        return (Line(rest, pixels, colour, advance, bold),)
    while len(lines) < most_lines - 1 and metrics.horizontalAdvance(rest) > width:
        layout = QTextLayout(rest, font(pixels, bold))
        layout.beginLayout()
        first = layout.createLine()
        first.setLineWidth(width)
        layout.endLayout()
        # Qt counts in UTF-16 units.
        taken = rest.encode("utf-16-le")[: 2 * first.textLength()].decode("utf-16-le")
        if taken == rest:
            break
        lines.append(metrics.elidedText(taken.rstrip(), Qt.TextElideMode.ElideRight, width))
        rest = rest[len(taken) :]
    lines.append(metrics.elidedText(rest, Qt.TextElideMode.ElideRight, width))
    return tuple(Line(line, pixels, colour, metrics.horizontalAdvance(line), bold) for line in lines)


@lru_cache(maxsize=2048)
def whole_lines(text: str, pixels: int, colour: str, width: int, *, bold: bool = False) -> tuple[Line, ...]:
    """As many as it takes, with the text's own breaks. A word is broken only if it is longer than a line."""
    metrics = _metrics(pixels, bold)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    lines = []
    for paragraph in text.strip().splitlines() or [""]:
        words = " ".join(_UNPRINTABLE.sub(" ", paragraph).split())
        units = words.encode("utf-16-le")
        layout = QTextLayout(words, font(pixels, bold))
        layout.setTextOption(option)
        layout.beginLayout()
        while (row := layout.createLine()).isValid():
            row.setLineWidth(width)
            lines.append(units[2 * row.textStart() :][: 2 * row.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
    return tuple(Line(line, pixels, colour, metrics.horizontalAdvance(line), bold) for line in lines)


@lru_cache(maxsize=1500)
def pixmap(plate: Plate, sharpness: float) -> QPixmap:
    """With `BLEED` all round."""
    made = QPixmap(*(math.ceil((side + 2 * BLEED) * sharpness) for side in plate.size))
    made.setDevicePixelRatio(sharpness)
    made.fill(Qt.GlobalColor.transparent)
    with QPainter(made) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(BLEED, BLEED)
        plate.paint(painter)
    return made


def forget_text() -> None:
    """Empties the caches that hold the user's words."""
    for cached in (caption, slanted, signpost, _hazy, card, wrapped, whole_lines, pixmap):
        cached.cache_clear()


@lru_cache(maxsize=32)
def font(pixels: int, bold: bool) -> QFont:
    made = QFont(QApplication.font())
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Its other forms of a hyphen or an arrow have no character, so a PDF's text would lose them.
    made.setFeature(QFont.Tag("calt"), 0)
    return made


@lru_cache(maxsize=32)
def _metrics(pixels: int, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(font(pixels, bold))
