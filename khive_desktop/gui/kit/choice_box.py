"""A drop-down list whose choices have values apart from their titles."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox


class ChoiceBox(QComboBox):
    """`on_choice` hears only of the user's own choices."""

    def __init__(self, on_choice: Callable[[Any], object]) -> None:
        super().__init__(maxVisibleItems=24)
        self.on_choice = on_choice
        self._offered: Mapping[Any, str] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda _index: self.on_choice(self.currentData()))

    def offer(self, titles: Mapping[Any, str], chosen: Any) -> "ChoiceBox":
        if titles != self._offered:
            self._offered = dict(titles)
            self.clear()
            for value, title in titles.items():
                self.addItem(title, value)
        if not self.view().isVisible():
            self.setCurrentIndex(list(titles).index(chosen) if chosen in titles else 0)
        return self

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a list must not change it."""
        event.ignore()
