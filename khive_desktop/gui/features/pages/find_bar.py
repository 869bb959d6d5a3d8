"""Finds words in the open page."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.completing import units
from khive_desktop.gui.kit.widgets import bind_key, icon_button, label, row
from khive_desktop.model.text import FoldedText

_MOST_FOUND = 500


def _matches(document: QTextDocument, words: str) -> Iterator[QTextCursor]:
    """Qt's own search minds accents and invisible characters."""
    text = document.toRawText()
    done = 0
    position = 0
    for start, end in FoldedText(text).find_all(words):
        position += units(text[done:start])
        done = start
        cursor = QTextCursor(document)
        cursor.setPosition(position)
        cursor.setPosition(position + units(text[start:end]), QTextCursor.MoveMode.KeepAnchor)
        yield cursor


class FindBar(QWidget):
    """`searched` gives the widget that shows the text now."""

    #: Words are about to be looked for.
    sought = Signal()

    def __init__(self, searched: Callable[[], QTextEdit | QPlainTextEdit]) -> None:
        super().__init__()
        self._searched = searched
        self._marked = searched()
        self._found: list[QTextCursor] = []
        self._at = 0
        self.line = QLineEdit(placeholderText="Find in the page", clearButtonEnabled=True)
        self.count = label(role="muted")
        self.line.setAccessibleName("Find in the page")
        buttons = (
            ("Previous match", "chevron-up", "Shift+Return", partial(self._step, -1)),
            ("Next match", "chevron-down", "Return", partial(self._step, 1)),
            ("Stop finding", "close", "Esc", self._end),
        )
        self.setLayout(row(self.line, self.count, *(icon_button(name, icon, act) for name, icon, _, act in buttons)))
        for name, _, keys, act in buttons:
            bind_key(self.line, keys, act, name)
        self.line.textChanged.connect(self._start_over)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.line.setFocus()
        self.line.selectAll()

    def look_for(self, words: str) -> None:
        """It puts itself away unless the text has them."""
        self.line.setText(words)
        self._start_over()
        self.setVisible(bool(self._found))

    def refresh(self) -> None:
        """For when the text has changed. Nothing scrolls."""
        self._marked.setExtraSelections([])
        self._marked = self._searched()
        self._found = []
        if words := self.line.text():
            self._found = list(islice(_matches(self._marked.document(), words), _MOST_FOUND))
        self._mark()

    def _start_over(self) -> None:
        self._at = 0
        if self.line.text():
            self.sought.emit()
        self.refresh()
        self._step(0)

    def _step(self, by: int) -> None:
        if self._found:
            self._at = (self._at + by) % len(self._found)
            self._mark()
            bar = self._marked.verticalScrollBar()
            cursor = QTextCursor(self._found[self._at])
            cursor.clearSelection()
            if not self._marked.viewport().rect().contains(self._marked.cursorRect(cursor)):
                # From below, so that the match comes to rest at the top, with what follows it in sight.
                bar.setValue(bar.maximum())
            self._marked.setTextCursor(cursor)
            self._marked.ensureCursorVisible()

    def _mark(self) -> None:
        colours = theme.current()
        marks = []
        for place, cursor in enumerate(self._found):
            mark = QTextEdit.ExtraSelection()
            marks.append(mark)
            mark.cursor = cursor
            mark.format.setBackground(QColor(colours.accent if place == self._at else colours.note_border))
            mark.format.setForeground(QColor(colours.on_accent if place == self._at else colours.text))
        self._marked.setExtraSelections(marks)
        self.count.setText(self._tally())

    def _tally(self) -> str:
        found = len(self._found)
        if not found:
            return "Not found" if self.line.text() else ""
        total = f"{found}+" if found == _MOST_FOUND else str(found)
        return f"{min(self._at + 1, found)} of {total}"

    def _end(self) -> None:
        self.look_for("")
        self._searched().setFocus()
