"""The small widgets that surround the canvas or float over it."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from khive_desktop.gui.features.map.canvas import Canvas
from khive_desktop.gui.features.map.drawing.inks import Inks, faded
from khive_desktop.gui.features.map.drawing.legend import HEIGHT, Legend
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S, current
from khive_desktop.gui.kit.widgets import STRETCH, as_tooltip, label, row


class LegendStrip(QWidget):
    """`summary` says how much of the graph is shown, and takes its room from the legend."""

    def __init__(self, canvas: Canvas, parent: QWidget) -> None:
        super().__init__(parent)
        self.legend = Legend(())
        self._canvas = canvas
        self._inks: Inks | None = None
        self.setFixedHeight(HEIGHT)
        self.setAccessibleName("Legend")
        self.summary = label(role="muted")
        self.setLayout(row(STRETCH, self.summary, GAP_L, gap=0))
        canvas.renderer.finished.connect(self._refresh)

    def _refresh(self) -> None:
        frame = self._canvas.renderer.frame
        if frame and frame.order.inks is not self._inks:
            self._inks = frame.order.inks
            self.legend = Legend.of(frame.order.seen.scene, self._inks.theme)
            self.setAccessibleDescription(self.legend.words)
            self.setToolTip(as_tooltip(self.legend.words))
            self.update()
        elif self.legend.sizes:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(current().canvas))
            painter.fillRect(0, 0, self.width(), 1, faded(current().border, 0.6))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width = self.width() - self.summary.sizeHint().width() - GAP_L
            self.legend.paint_in_a_row(painter, self._canvas.seen, width)


class Notice(QFrame):
    """A sentence and the one thing to do about it."""

    def __init__(self, parent: QWidget, *, busy: bool = False) -> None:
        super().__init__(parent)
        self.label = label()
        self.button = QPushButton()
        self._act: Callable[[], None] | None = None
        self.setProperty("role", "card")
        self.button.setProperty("role", "link")
        self.button.clicked.connect(lambda: self._act and self._act())
        self.setLayout(line := row(self.label, self.button))
        line.setContentsMargins(GAP_L, GAP_S, GAP_M, GAP_S)
        if busy:
            bar = QProgressBar(maximum=0, textVisible=False)
            bar.setFixedWidth(72)
            line.insertWidget(1, bar)
        self.hide()

    def offer(self, text: str, action: str, act: Callable[[], None]) -> None:
        self._act = act
        self.label.setText(text)
        self.button.setText(action)
        self.show()
