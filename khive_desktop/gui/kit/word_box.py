"""A drop-down list of kinds or relations, into which a new word can be typed."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QAction, QFocusEvent, QIcon, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem

from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.widgets import widen_popup
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Sort, Vocabulary, Word, word_key
from khive_desktop.model.records import relation_words

# Not the usual role: the closed box would go on showing that mark beside a word that is being typed.
_MARK = Qt.ItemDataRole.UserRole + 1
_OPENING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _Marked(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        if mark := index.data(_MARK):
            option.icon = mark
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration


class WordBox(QComboBox):
    """It defines nothing. `chosen` gives `word` when one is picked from the list, or typed and confirmed by Enter.

    One that `acts_at_once` changes a record, so leaving it or pressing Escape drops what was typed.
    """

    chosen = Signal(str)

    def __init__(self, sort: Sort, *, acts_at_once: bool = False) -> None:
        super().__init__(maxVisibleItems=16)
        self._sort = sort
        self._acts_at_once = acts_at_once
        self._words = Vocabulary()
        self._standing = ""
        # One press of Enter can reach it by way of the line, the list of completions and the box.
        self._told = ""
        self.line = QLineEdit(placeholderText=f"Type a {sort}")
        self._mark = QAction(self)
        self.setLineEdit(self.line)
        self.setAccessibleName(sort.capitalize())
        self.setToolTip(f"Choose a {sort}, or type a new one")
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(_Marked(self))
        self._completer = QCompleter(self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.line.setCompleter(self._completer)
        self._completer.activated[str].connect(self._confirm)  # type: ignore[index]
        self.activated.connect(self._picked)
        self.line.returnPressed.connect(self._confirm)
        if not acts_at_once:
            self.line.addAction(self._mark, QLineEdit.ActionPosition.LeadingPosition)
            self.editTextChanged.connect(self._show_mark)

    @property
    def word(self) -> str:
        """As it is listed, or else as it was typed."""
        row = self._row_of(self.currentText())
        return self.itemData(row) if row >= 0 else " ".join(self.currentText().split())

    @property
    def is_new(self) -> bool:
        return bool(self.word) and self._row_of(self.word) < 0 and self._words.find(self._sort, self.word) is None

    def offer_kinds(self, ontology: Ontology, words: Vocabulary, chosen: str) -> "WordBox":
        names = [*(word.name for word in words.kinds), *ontology.entity_kinds]
        return self.offer({name: name for name in names}, words, chosen)

    def offer_relations(
        self, built_in: Iterable[str], words: Vocabulary, chosen: str, own: Iterable[Word] | None = None
    ) -> "WordBox":
        """With all the own relations, unless `own` names those that fit."""
        titles = {word.name: word.name for word in (words.relations if own is None else own)}
        return self.offer(titles | {name: relation_words(name) for name in built_in}, words, chosen)

    def offer(self, titles: Mapping[str, str], words: Vocabulary, chosen: str) -> "WordBox":
        """`titles` are by the values that `word` gives."""
        is_same = words.words == self._words.words and list(titles) == self._listed() and chosen == self._standing
        if is_same and (self.view().isVisible() or self.line.isModified()):
            return self
        self._words = words
        self._standing = self._told = chosen
        mark_of = marks.kind_mark if self._sort == "kind" else marks.relation_mark
        with QSignalBlocker(self):
            self.clear()
            for row, (name, title) in enumerate(titles.items()):
                self.addItem(title, name)
                self.setItemData(row, mark_of(name, words), _MARK)
            self.addItem(f"New {self._sort}…")
            self.setItemData(len(titles), theme.icon("plus"), _MARK)
        self._completer.setModel(QStringListModel(list(titles.values()), self._completer))
        self.show_word(chosen)
        return self

    def _listed(self) -> list[str]:
        return [self.itemData(row) for row in range(self.count() - 1)]

    def _row_of(self, text: str) -> int:
        key = word_key(text)
        rows = enumerate(self._listed())
        return next((row for row, name in rows if key in (word_key(name), word_key(self.itemText(row)))), -1)

    def show_word(self, word: str) -> None:
        row = self._row_of(word)
        self.setCurrentIndex(row)
        self.line.setText(self.itemText(row) if row >= 0 else word)
        self.line.setCursorPosition(0)
        if self.hasFocus():
            self.line.selectAll()
        self._show_mark()

    def _show_mark(self) -> None:
        row = self._row_of(self.currentText())
        mark: QIcon = self.itemData(row, _MARK) if row >= 0 else theme.icon("plus", theme.current().accent)
        self._mark.setIcon(mark)
        self._mark.setText(f"A new {self._sort}" if row < 0 else self._sort.capitalize())

    def _picked(self, row: int) -> None:
        if self.itemData(row) is None:
            self.line.clear()
        else:
            self._confirm()

    def _confirm(self) -> None:
        if word := self.word:
            self.show_word(word)
            if word != self._told:
                self._told = word
                self.chosen.emit(word)

    def _drop_typing(self) -> None:
        self._told = self._standing
        self.show_word(self._standing)

    def sizeHint(self) -> QSize:
        """Qt leaves out the line's own margins and its cursor, so the longest word would lose an edge."""
        return super().sizeHint() + QSize(theme.GAP_M, 0)

    def showPopup(self) -> None:
        widen_popup(self)
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Only a choice changes the word: not a stray arrow key."""
        is_untouched = not self.line.isModified() and bool(self.currentText())
        if event.key() in _OPENING_KEYS or (event.key() == Qt.Key.Key_Space and is_untouched):
            self.showPopup()
        elif event.key() in _ENTER_KEYS:
            self._confirm()
            event.setAccepted(self._acts_at_once)
        elif event.key() == Qt.Key.Key_Escape and self._acts_at_once and not is_untouched:
            self._drop_typing()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.line.isModified():
            self.line.selectAll()
            if event.reason() == Qt.FocusReason.MouseFocusReason:
                # After the click has placed the cursor.
                QTimer.singleShot(0, self, self.line.selectAll)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self._acts_at_once and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._drop_typing()
        super().focusOutEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
