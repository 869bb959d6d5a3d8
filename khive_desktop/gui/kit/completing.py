"""A text editor that can offer words at its cursor."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QListView, QPlainTextEdit

from khive_desktop.gui.kit.rows import TwoLines

OFFERS_IN_SIGHT = 8
_OFFERS_WIDTH = 320
_TAKING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape)


def units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


class CompletingEditor(QPlainTextEdit):
    """A subclass calls `show_offers`, and puts the one that is taken into the text in `complete`."""

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._offers = QStandardItemModel(self)
        self._completer = QCompleter(self._offers, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(OFFERS_IN_SIGHT)
        self._completer.setWidget(self)
        self.offers = QListView()
        self._completer.setPopup(self.offers)
        self.offers.setProperty("role", "boxed")
        self.offers.setItemDelegate(TwoLines(self.offers))
        self._completer.activated[QModelIndex].connect(self.complete)  # type: ignore[index]

    def text(self) -> str:
        """`toPlainText` would turn a no-break space into a plain one."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """While words are offered, Tab takes one."""
        return not self.offers.isVisible() and super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.offers.isVisible() and event.key() in _TAKING:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def show_offers(self, items: Sequence[QStandardItem]) -> None:
        self._offers.clear()
        for item in items:
            self._offers.appendRow(item)
        if items:
            place = self.cursorRect().translated(self.viewport().pos())
            place.setWidth(_OFFERS_WIDTH)
            self._completer.complete(place)
            self.offers.setCurrentIndex(self.offers.model().index(0, 0))
        else:
            self.offers.hide()

    def complete(self, offer: QModelIndex) -> None:
        raise NotImplementedError
