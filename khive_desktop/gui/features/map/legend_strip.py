"""The legend below the canvas, and the whole of it where that has too little room."""

from __future__ import annotations

import math

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.drawing.inks import Inks, faded
from khive_desktop.gui.features.map.drawing.legend import HEIGHT, Legend, Placed
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, current
from khive_desktop.gui.kit.widgets import STRETCH, as_tooltip, button, label, row


class LegendStrip(QWidget):
    """`summary` says how much of the graph is shown. `more` counts the entries that are not `placed`."""

    def __init__(self, canvas: Canvas, parent: QWidget) -> None:
        super().__init__(parent)
        self.legend = Legend(())
        self.placed: list[Placed] = []
        self._canvas = canvas
        self._inks: Inks | None = None
        self.setFixedHeight(HEIGHT)
        self.setAccessibleName("Legend")
        self.summary = label(role="muted")
        self.more = button("", self._show_whole, "link")
        self.more.hide()
        self.setLayout(row(STRETCH, self.more, GAP_M, self.summary, GAP_L, gap=0))
        canvas.renderer.finished.connect(self._refresh)

    def summarise(self, text: str) -> None:
        if text != self.summary.text():
            self.summary.setText(text)
            self._arrange()

    def _refresh(self) -> None:
        frame = self._canvas.renderer.frame
        if frame and frame.order.inks is not self._inks:
            self._inks = frame.order.inks
            self.legend = Legend.of(frame.order.seen.scene, self._inks.theme)
            self.setAccessibleDescription(self.legend.words)
            self.setToolTip(as_tooltip(self.legend.words))
            self._arrange()
        elif self.legend.sizes:
            self._arrange()

    def _arrange(self) -> None:
        if (frame := self._canvas.renderer.frame) is None:
            return
        seen = frame.order.seen
        width = self.width() - self.summary.sizeHint().width() - GAP_M - GAP_L
        self.placed, left_out = self.legend.in_one_row(seen, width)
        if left_out:
            # The button takes room too, and so may have more to count.
            self.more.setText(f"+{left_out:,} more")
            self.placed, left_out = self.legend.in_one_row(seen, width - self.more.sizeHint().width())
            self.more.setText(f"+{left_out:,} more")
        self.more.setVisible(left_out > 0)
        self.update()

    def _show_whole(self) -> None:
        whole = WholeLegend(self.legend, self._canvas.seen, self)
        whole.move(self.mapToGlobal(QPoint(0, -whole.height())))
        whole.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(current().canvas))
            painter.fillRect(0, 0, self.width(), 1, faded(current().border, 0.6))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for placed in self.placed:
                placed.paint(painter)


class WholeLegend(QFrame):
    def __init__(self, legend: Legend, seen: Projection, strip: QWidget) -> None:
        super().__init__(strip, Qt.WindowType.Popup)
        self.placed, height = legend.in_rows(seen, strip.width())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setProperty("role", "popup")
        self.setAccessibleName("Whole legend")
        self.setAccessibleDescription(legend.words)
        self.setFixedSize(strip.width(), math.ceil(height) + 2 * GAP_M)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, GAP_M)
            for placed in self.placed:
                placed.paint(painter)
