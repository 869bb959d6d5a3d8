"""What the Map shows while the store holds nothing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import centred, choice_button, column, holder, label, scrolling
from khive_desktop.gui.shell.slots import FirstStep


class EmptyStorePage(QWidget):
    def __init__(self, create_entity: Callable[[], object]) -> None:
        super().__init__()
        advice = label("Fill it in one of these ways, or drop files here.", "muted")
        self._ways = column()
        self._by_title: dict[str, QWidget] = {}
        self._create_entity = create_entity
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        ways = centred(holder(column(label("This store is empty", "title"), advice, GAP_M, self._ways)), 400)
        # Or each further way would add to the window's least height.
        self.setLayout(column(scrolling(ways)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._create_entity()

    def offer(self, step: FirstStep) -> None:
        """Puts one more way at the top."""
        if replaced := self._by_title.get(step.replaces):
            replaced.hide()
        way = self._by_title[step.title] = choice_button(step.title, step.explanation, step.icon, step.act)
        self._ways.insertWidget(0, way)
