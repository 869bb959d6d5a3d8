"""The relations that could join two records, narrowed by what is typed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem

from khive_desktop.gui.api.editing import LinkChoice, choice_of_new_word
from khive_desktop.gui.kit.rows import ASIDE, TwoLines
from khive_desktop.model.own_words import Vocabulary, word_key
from khive_desktop.model.records import Endpoint
from khive_desktop.model.relations import PLAIN_LINK

_STEERING = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_STEERING_WHILE_EMPTY = (Qt.Key.Key_Home, Qt.Key.Key_End)


class RelationList(QListWidget):
    """A relation with a meaning is current only once it is named or picked. Other words make a new relation."""

    def __init__(self, line: QLineEdit) -> None:
        super().__init__()
        self._line = line
        self._ends: tuple[Endpoint, Endpoint] | None = None
        self._words = Vocabulary()
        self._may_coin = False
        self._choices: list[LinkChoice] = []
        self._rows: list[LinkChoice] = []
        self.setAccessibleName("Relations")
        self.setProperty("role", "boxed")
        self.setItemDelegate(TwoLines(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        line.installEventFilter(self)
        line.textChanged.connect(self._narrow)

    @property
    def chosen(self) -> LinkChoice | None:
        return self._rows[self.currentRow()] if self.currentRow() >= 0 else None

    def offer(
        self, ends: tuple[Endpoint, Endpoint], choices: list[LinkChoice], words: Vocabulary, *, may_coin: bool
    ) -> None:
        self._ends = ends
        self._words = words
        self._may_coin = may_coin
        self._choices = sorted(
            choices, key=lambda choice: 1 if choice.own else 0 if choice.relation == PLAIN_LINK else 2
        )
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
        sought = word_key(typed)
        fitting = [choice for choice in self._choices if word_key(choice.words).startswith(sought)]
        fitting.sort(key=lambda choice: word_key(choice.words) != sought)
        is_named = bool(fitting) and word_key(fitting[0].words) == sought
        if sought and self._ends and self._may_coin and not self._words.meant(typed):
            # After the user's own words that start so: a slip of the hand should not coin another.
            own = [choice for choice in fitting if choice.own]
            fitting = [*own, choice_of_new_word(*self._ends, typed), *(each for each in fitting if not each.own)]
        self.clear()
        self._rows = fitting
        for choice in fitting:
            words = f"“{choice.words}”" if choice.own and not choice.own.seq else choice.words
            direction = "" if self._ends and choice.first is self._ends[0] else " (the other way)"
            QListWidgetItem(words + direction, self).setData(ASIDE, choice.meaning)
        is_the_only_one = len(self._choices) == 1
        if fitting and (is_named or is_the_only_one or fitting[0].own or fitting[0].relation == PLAIN_LINK):
            self.setCurrentRow(0)
