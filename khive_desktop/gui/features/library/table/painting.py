"""Paints a sheet's lines in one pass. Qt's own way makes seven calls into Python for each cell."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QFontMetricsF, QPainter

from khive_desktop.gui.features.library.table.lines import Group
from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.finding import marker_ink, match_extents
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.value_cells import misfit_icon

_ICON = 14
_AFTER_ICON = _ICON + GAP_S + 2
_ELIDE = Qt.TextElideMode.ElideRight


class Span(NamedTuple):
    """Where a column is in the viewport."""

    place: int
    left: int
    width: int


@cache
def _ascii_advances(described_font: str) -> list[float]:
    font = QFont()
    font.fromString(described_font)
    metrics = QFontMetricsF(font)
    return [metrics.horizontalAdvance(chr(code)) for code in range(128)]


def cover_for_frozen(painter: QPainter, box: QRect) -> None:
    """Wipes what has scrolled under the frozen column, and marks its edge. Later painting stays within the rest."""
    painter.fillRect(box, QColor(theme.current().border))
    inside = box.adjusted(0, 0, -1, 0)
    painter.fillRect(inside, QColor(theme.current().canvas))
    painter.setClipRect(inside)


class LinePainter:
    def __init__(self, painter: QPainter, model: SheetModel, spans: Sequence[Span], width: int, height: int) -> None:
        self._painter = painter
        self._model = model
        self._spans = spans
        self._width = width
        self._height = height
        self._colours = theme.current()
        self._metrics = painter.fontMetrics()
        self._baseline = (height - self._metrics.height()) // 2 + self._metrics.ascent()
        self._advances = _ascii_advances(painter.font().toString())
        self._narrowest = max(int(self._advances[ord("'")]), 1)
        fields = model.sheet.fields
        self._of_numbers = {span.place for span in spans if model.property_of(fields[span.place]).type == "number"}
        painter.setPen(QColor(self._colours.text))

    def paint(self, line: int, top: int, *, is_selected: bool) -> None:
        if group := self._model.sheet.lines.group_at(line):
            self._paint_heading(group, top)
            return
        if is_selected:
            self._painter.fillRect(0, top, self._width, self._height, QColor(self._colours.selection))
        for span in self._spans:
            self._paint_cell(line, span, top)

    def _paint_cell(self, line: int, span: Span, top: int) -> None:
        text, icon, misfit = self._model.shown(line, span.place)
        if not text:
            return
        left, room = span.left + GAP_M, span.width - 2 * GAP_M
        if icon := misfit_icon() if misfit else icon:
            icon.paint(self._painter, self._icon_box(left, top))
            left, room = left + _AFTER_ICON, room - _AFTER_ICON
        # To have Qt measure a text costs as much as to draw it.
        if not text.isascii() or sum(map(self._advances.__getitem__, text.encode())) > room:
            text = self._metrics.elidedText(text[: room // self._narrowest + 2], _ELIDE, room)
        if span.place in self._of_numbers:
            left += room - self._metrics.horizontalAdvance(text)
        if (matches := self._model.matches(line, span.place)).spans:
            for start, end in match_extents(matches, self._painter.font(), room):
                self._painter.fillRect(
                    QRectF(left + start - 1, top + 4, end - start + 2, self._height - 8), marker_ink()
                )
        self._painter.drawText(left, top + self._baseline, text)

    def _paint_heading(self, group: Group, top: int) -> None:
        painter = self._painter
        painter.save()
        painter.fillRect(0, top + 1, self._width, self._height - 1, QColor(self._colours.hover))
        theme.icon("chevron-right" if group.is_folded else "chevron-down").paint(painter, self._icon_box(GAP_M, top))
        font = painter.font()
        size = f"{group.size:,}"
        left = GAP_M + _AFTER_ICON
        strong = QFont(font)
        strong.setWeight(QFont.Weight.DemiBold)
        metrics = QFontMetrics(strong)
        room = self._width - left - self._metrics.horizontalAdvance(size) - 2 * GAP_M
        title = metrics.elidedText(self._model.title_of(group), _ELIDE, room)
        painter.setFont(strong)
        painter.drawText(left, top + self._baseline, title)
        painter.setFont(font)
        painter.setPen(QColor(self._colours.muted))
        painter.drawText(left + metrics.horizontalAdvance(title) + GAP_M, top + self._baseline, size)
        painter.restore()

    def _icon_box(self, left: int, top: int) -> QRect:
        return QRect(left, top + (self._height - _ICON) // 2, _ICON, _ICON)
