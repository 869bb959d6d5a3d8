"""What the graph tab shows while the store holds nothing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.editing.editing import Editing
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import centred, choice_button, column, holder, label


class EmptyStorePage(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        advice = label("Fill it in one of these ways, or drop files here.", "muted")
        self._ways, self._editing = column(), editing
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setLayout(
            column(centred(holder(column(label("This store is empty", "title"), advice, GAP_M, self._ways)), 400))
        )
        self.offer("Add the sample", "About 150 entities. Undo takes them out.", "graph-outline", editing.add_sample)
        self.offer("Add an entity", "A person, a paper, an idea…", "plus-circle-outline", editing.create)
        self.offer("Import files", "Tables, graphs and references", "import", editing.ask_to_import)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._editing.create()

    def offer(self, title: str, explanation: str, icon: str, act: Callable[[], object]) -> None:
        """Puts one more way at the top."""
        self._ways.insertWidget(0, choice_button(title, explanation, icon, act))
