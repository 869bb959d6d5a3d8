"""Where a query is typed: coloured, completed, and underlined where it is wrong."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontDatabase,
    QKeyEvent,
    QStandardItem,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from khive_desktop.gui.features.library.query.completion import Names, Offer, offers_at
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.completing import CompletingEditor, units
from khive_desktop.gui.kit.rows import ASIDE
from khive_desktop.gui.kit.widgets import follow_theme
from khive_desktop.gui.state.known_properties import KnownProperties
from khive_desktop.gui.state.session import Session
from khive_desktop.model.query.syntax import AGGREGATES, MAX_LENGTH
from khive_desktop.model.query.tokens import Token, tokens_of

_KEYWORDS = frozenset(
    (
        *("MATCH", "SELECT", "WHERE", "RETURN", "SKIP", "LIMIT", "AND", "OR", "LIKE", "CONTAINS", "STARTS", "WITH"),
        *("IN", "IS", "NOT", "NULL", "TRUE", "FALSE", "EMPTY", "DATE", "AS", "DISTINCT", "ORDER", "BY", "ASC", "DESC"),
        *map(str.upper, AGGREGATES),
    )
)
_COLOURS = {"string": "success", "unclosed": "success", "number": "caution", "sign": "muted"}
# Colouring runs at each key and paste, and must not be felt.
_COLOURED_LENGTH = 4000


def _look(token: Token, before: str) -> QTextCharFormat:
    look = QTextCharFormat()
    colour = _COLOURS.get(token.kind, "text")
    if token.kind == "word" and before in (":", "|"):
        look.setFontWeight(QFont.Weight.Bold)
    elif token.keyword in _KEYWORDS and before != ".":
        colour = "accent"
    look.setForeground(QColor(getattr(theme.current(), colour)))
    return look


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        before = ""
        for token in tokens_of(text[: max(_COLOURED_LENGTH - self.currentBlock().position(), 0)]):
            self.setFormat(units(text[: token.offset]), units(token.text), _look(token, before))
            before = token.keyword


class QueryEditor(CompletingEditor):
    run_requested = Signal()

    def __init__(self, session: Session, known: KnownProperties) -> None:
        super().__init__("Query", "MATCH (a)-[e]->(b) RETURN a.name, e.relation, b.name")
        self._session = session
        self._known = known
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(3 * self.fontMetrics().height())
        self._underlined = ""
        self.textChanged.connect(self._drop_stale_underline)
        follow_theme(self, _Highlighter(self.document()).rehighlight)

    def replace(self, text: str) -> None:
        """Ctrl+Z brings back what was there."""
        self.selectAll()
        self.insertPlainText(text)

    def underline(self, offset: int, length: int) -> None:
        """And puts the cursor there. Where something is missing, it marks the character before."""
        text = self.text()
        cursor = self.textCursor()
        cursor.setPosition(units(text[:offset]))
        self.setTextCursor(cursor)
        other_end = offset + length if length else max(offset - 1, 0)
        cursor.setPosition(units(text[:other_end]), QTextCursor.MoveMode.KeepAnchor)
        colour = QColor(theme.current().danger)
        mark = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        mark.format.setUnderlineColor(colour)
        colour.setAlphaF(0.15)
        mark.format.setBackground(colour)
        self.setExtraSelections([mark])
        self._underlined = text

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._known.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        has_control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if has_control and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.offers.hide()
            self.run_requested.emit()
        elif has_control and event.key() == Qt.Key.Key_Space:
            self._offer()
        else:
            was_at = self.textCursor().position()
            super().keyPressEvent(event)
            is_typing = bool(event.text().strip()) and event.text().isprintable()
            if self.textCursor().position() != was_at and (is_typing or self.offers.isVisible()):
                self._offer()

    def complete(self, offer: QModelIndex) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - units(self._fitting()[0]), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(offer.data())
        self.setTextCursor(cursor)

    def _drop_stale_underline(self) -> None:
        """Qt also counts new colours as a change of the text."""
        if self.text() != self._underlined:
            self.setExtraSelections([])

    def _fitting(self) -> tuple[str, list[Offer]]:
        text = self.text()
        cursor = self.textCursor()
        cursor.setPosition(cursor.position())
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        names = Names(self._session.ontology, self._session.graph.vocabulary, self._known.listed)
        return offers_at(text, len(cursor.selectedText()), names) if len(text) <= MAX_LENGTH else ("", [])

    def _offer(self) -> None:
        items = []
        for offer in self._fitting()[1]:
            item = QStandardItem(offer.word)
            item.setData(offer.remark, ASIDE)
            items.append(item)
        self.show_offers(items)
