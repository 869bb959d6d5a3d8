"""The relations that could join two records, narrowed by what is typed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem

from khive_desktop.gui.api.editing import LinkChoice
from khive_desktop.gui.kit.rows import ASIDE, TwoLines
from khive_desktop.model.records import Endpoint
from khive_desktop.model.relations import PLAIN_LINK

_STEERING = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_STEERING_WHILE_EMPTY = (Qt.Key.Key_Home, Qt.Key.Key_End)


class RelationList(QListWidget):
    """A relation with a meaning is current only once it is named or picked. Other words label a plain link."""

    def __init__(self, line: QLineEdit) -> None:
        super().__init__()
        self._line = line
        self._source: Endpoint | None = None
        self._choices: list[LinkChoice] = []
        # Each row's choice, and the user's own words for it.
        self._rows: list[tuple[LinkChoice, str]] = []
        self.setAccessibleName("Relations")
        self.setProperty("role", "boxed")
        self.setItemDelegate(TwoLines(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        line.installEventFilter(self)
        line.textChanged.connect(self._narrow)

    @property
    def chosen(self) -> tuple[LinkChoice, str] | None:
        return self._rows[self.currentRow()] if self.currentRow() >= 0 else None

    def offer(self, source: Endpoint, choices: list[LinkChoice]) -> None:
        self._source = source
        self._choices = sorted(choices, key=lambda choice: choice.relation != PLAIN_LINK)
        self._narrow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self._line or not isinstance(event, QKeyEvent):
            return super().eventFilter(watched, event)
        steers = event.key() in _STEERING or (event.key() in _STEERING_WHILE_EMPTY and not self._line.text())
        if steers and event.type() == QEvent.Type.KeyPress:
            QApplication.sendEvent(self, event)
            return True
        return False

    def _narrow(self) -> None:
        typed = " ".join(self._line.text().split())
        sought = typed.casefold().replace("_", " ")
        fitting = [choice for choice in self._choices if choice.words.startswith(sought)]
        plain = next((choice for choice in self._choices if choice.relation == PLAIN_LINK), None)
        is_named = any(choice.words == sought for choice in fitting)
        self.clear()
        self._rows = []
        if typed and plain and not is_named:
            self._add(plain, typed, f"“{typed}”", "a plain link, in your own words")
        for choice in fitting:
            direction = "" if choice.source is self._source else " (the other way)"
            self._add(choice, "", choice.words + direction, choice.meaning)
        if plain or is_named:
            self.setCurrentRow(0)

    def _add(self, choice: LinkChoice, own_words: str, text: str, meaning: str) -> None:
        self._rows.append((choice, own_words))
        QListWidgetItem(text, self).setData(ASIDE, meaning)
