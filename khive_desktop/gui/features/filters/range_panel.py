"""A histogram over which a range is dragged, and the two fields in which it is typed."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.features.filters.wording import range_words
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import column, label, refusal_label, row, show_text
from khive_desktop.gui.state.columns.conditions import ColumnFilter
from khive_desktop.gui.state.columns.histogram import Bin
from khive_desktop.model.readings import as_date, as_number, is_day_in_doubt, is_mark_in_doubt

_BARS_HEIGHT = 64


class Histogram(QWidget):
    #: The two ends, as text.
    dragged = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.bins: list[Bin] = []
        self._inside: list[bool] = []
        self._anchor: int | None = None
        self._pointed: int | None = None
        self.setAccessibleName("Histogram")
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFixedHeight(_BARS_HEIGHT + self.fontMetrics().height() + GAP_S)

    def show_bins(self, bins: list[Bin], chosen: ColumnFilter) -> None:
        least, most = chosen.bounds
        slack = (bins[0].end - bins[0].start) / 1e6 if bins else 0
        self.bins = bins
        self._inside = [least < each.end - slack and each.start - slack <= most for each in bins]
        self._anchor = self._pointed = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bins:
            return
        colours = theme.current()
        width = self.width() / len(self.bins)
        tallest = max(each.size for each in self.bins)
        with QPainter(self) as painter:
            for place, each in enumerate(self.bins):
                is_inside = place in self._dragged_over if self._anchor is not None else self._inside[place]
                height = max(_BARS_HEIGHT * each.size / tallest, 2) if each.size else 0
                bar = QRectF(round(place * width), _BARS_HEIGHT - height, max(round(width) - 1, 1), height)
                painter.fillRect(bar, QColor(colours.accent if is_inside else colours.border))
            painter.fillRect(0, _BARS_HEIGHT, self.width(), 1, QColor(colours.faint))
            painter.setPen(QColor(colours.muted))
            below = self.rect().adjusted(0, _BARS_HEIGHT + GAP_S, 0, 0)
            if self._pointed is None:
                painter.drawText(below, Qt.AlignmentFlag.AlignLeft, self.bins[0].least)
                painter.drawText(below, Qt.AlignmentFlag.AlignRight, self.bins[-1].most)
            else:
                over = [self.bins[place] for place in self._dragged_over]
                words = f"{range_words(over[0].least, over[-1].most)}: {sum(each.size for each in over):,}"
                painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, words)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._anchor = self._pointed

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.bins:
            place = int(event.position().x() * len(self.bins) / self.width())
            self._pointed = min(max(place, 0), len(self.bins) - 1)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A range that reaches the first or last bar is open there, so that it takes in what comes later."""
        self.mouseMoveEvent(event)
        if self._anchor is None:
            return
        first, last = self._dragged_over[0], self._dragged_over[-1]
        self._anchor = None
        is_one = first == last
        self.dragged.emit(
            self.bins[first].least if first or is_one else "",
            self.bins[last].most if last < len(self.bins) - 1 or is_one else "",
        )

    def leaveEvent(self, event: object) -> None:
        if self._anchor is None:
            self._pointed = None
            self.update()

    @property
    def _dragged_over(self) -> range:
        ends = [place for place in (self._anchor, self._pointed) if place is not None]
        return range(min(ends), max(ends) + 1)


class RangePanel(QWidget):
    #: The two ends, as text. Either may be empty.
    chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.of_dates = False
        self.histogram = Histogram()
        self.least = QLineEdit(maxLength=40)
        self.most = QLineEdit(maxLength=40)
        self.refusal = refusal_label()
        for field, name in ((self.least, "From"), (self.most, "Up to")):
            field.setAccessibleName(name)
            field.editingFinished.connect(self.take_typed)
        ends = row(label("From"), self.least, label("to"), self.most)
        self.setLayout(column(self.histogram, ends, self.refusal, gap=GAP_S, margin=GAP_S))
        self.histogram.dragged.connect(self._take_dragged)

    def start_over(self, chosen: ColumnFilter) -> None:
        self.least.setText(chosen.least)
        self.most.setText(chosen.most)
        self.histogram.show_bins([], chosen)
        show_text(self.refusal, "")

    def show_bins(self, bins: list[Bin], chosen: ColumnFilter) -> None:
        self.histogram.show_bins(bins, chosen)
        self.least.setPlaceholderText(bins[0].least if bins else "")
        self.most.setPlaceholderText(bins[-1].most if bins else "")

    def take_typed(self) -> bool:
        """False if it is refused."""
        if not (self.least.isModified() or self.most.isModified()):
            return True
        least, most = self.least.text().strip(), self.most.text().strip()
        show_text(self.refusal, reason := self._fault_of(least, most))
        if not reason:
            self.chosen.emit(least, most)
        return not reason

    def _fault_of(self, least: str, most: str) -> str:
        read = as_date if self.of_dates else as_number
        for text in (least, most):
            if text and read(text) is None:
                wanted = "a date, such as 2018 or 2018-03-04" if self.of_dates else "a number"
                return f"“{text}” is not {wanted}."
            if (is_day_in_doubt if self.of_dates else is_mark_in_doubt)(text):
                plainly = "2018-03-04" if self.of_dates else "1250 or 1.25"
                return f"“{text}” can be read in two ways. Write it as {plainly}."
        first, last = ColumnFilter("", least=least, most=most, of_dates=self.of_dates).bounds
        return "The range ends before it starts." if last < first else ""

    def _take_dragged(self, least: str, most: str) -> None:
        self.least.setText(least)
        self.most.setText(most)
        show_text(self.refusal, "")
        self.chosen.emit(least, most)
