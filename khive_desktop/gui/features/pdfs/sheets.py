"""Where each page lies in the one long column of them, at a scale."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QTransform

from khive_desktop.formats.pdf.values import Matrix, Tile
from khive_desktop.model.highlights import Box

GAP = 10
_TILE_PIXELS = 1280


def as_rect(box: Box) -> QRectF:
    return QRectF(QPointF(box.left, box.bottom), QPointF(box.right, box.top))


class Sheets:
    """`scale` is in logical pixels to a point. The column is at least `least_width` wide."""

    def __init__(self, sizes: Sequence[tuple[float, float]], scale: float, least_width: int) -> None:
        self.scale = scale
        self.count = len(sizes)
        self._sizes = sizes
        self._tops = list(accumulate((math.ceil(height * scale) + GAP for _, height in sizes), initial=GAP))
        self.height = self._tops[-1]
        self.width = max(least_width, math.ceil(max((width for width, _ in sizes), default=0) * scale) + 2 * GAP)

    def rect(self, page: int) -> QRect:
        width, height = (math.ceil(side * self.scale) for side in self._sizes[page - 1])
        return QRect((self.width - width) // 2, self._tops[page - 1], width, height)

    def page_at(self, y: float) -> int:
        return min(max(bisect_right(self._tops, y + GAP / 2), 1), self.count)

    def pages_in(self, area: QRect) -> range:
        return range(self.page_at(area.top()), self.page_at(area.bottom()) + 1) if self.count else range(0)

    def place_at(self, y: float) -> float:
        """A page's number, and the part of it that lies above `y`. It holds at any scale."""
        page = min(max(bisect_right(self._tops, y + GAP), 1), self.count)
        return page + min((y + GAP - self._tops[page - 1]) / (self._tops[page] - self._tops[page - 1]), 0.9999)

    def y_at(self, place: float) -> int:
        page = min(max(int(place), 1), self.count)
        return round(self._tops[page - 1] - GAP + place % 1 * (self._tops[page] - self._tops[page - 1]))

    def transform(self, page: int, matrix: Matrix) -> QTransform:
        """From the page's own coordinates to the column's."""
        rect = self.rect(page)
        width, height = self._sizes[page - 1]
        return QTransform(*matrix) * QTransform(rect.width() / width, 0, 0, rect.height() / height, rect.x(), rect.y())

    def tiles_in(self, area: QRect, ratio: float) -> Iterator[Tile]:
        """In the screen's own pixels, of which there are `ratio` to a logical one."""
        for page in self.pages_in(area):
            rect = self.rect(page)
            seen = area.intersected(rect).translated(-rect.topLeft())
            width, height = round(rect.width() * ratio), round(rect.height() * ratio)
            for top in _starts(seen.top(), seen.height(), ratio, height):
                for left in _starts(seen.left(), seen.width(), ratio, width):
                    sides = min(_TILE_PIXELS, width - left), min(_TILE_PIXELS, height - top)
                    yield Tile(page, width, height, left, top, *sides)


def _starts(first: int, length: int, ratio: float, whole: int) -> range:
    start = int(first * ratio) // _TILE_PIXELS * _TILE_PIXELS
    return range(start, min(math.ceil((first + length) * ratio), whole), _TILE_PIXELS) if length > 0 else range(0)
