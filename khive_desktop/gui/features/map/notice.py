"""A notice that floats over the canvas."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import label, row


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
