"""Where a page's Markdown is typed. After `[[` it offers the names of entities."""

import re
from collections import Counter

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QStandardItem, QSyntaxHighlighter, QTextCharFormat, QTextCursor

from khive_desktop.formats.markdown_links import wikilinks
from khive_desktop.gui.api.records import records
from khive_desktop.gui.api.search import find_nodes
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.completing import OFFERS_IN_SIGHT, CompletingEditor, units
from khive_desktop.gui.kit.rows import ASIDE
from khive_desktop.gui.kit.widgets import follow_theme
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity
from khive_desktop.model.text import folded

_OPEN_LINK = re.compile(r"\[\[([^\[\]|#]{0,200})$")
_NOT_IN_A_TARGET = re.compile(r"[\[\]|#^\n]|%%|<!--|`")
_INDENTABLE = re.compile(r"\s|[-*+] |\d+[.)] ")
_WRITTEN = Qt.ItemDataRole.UserRole + 20


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        look = QTextCharFormat()
        if re.match(r"#{1,6} ", text):
            look.setFontWeight(QFont.Weight.DemiBold)
            self.setFormat(0, units(text), look)
        look.setForeground(QColor(theme.current().accent))
        for start, end in (link.span for link in wikilinks(text)):
            self.setFormat(units(text[:start]), units(text[start:end]), look)


def _answers_to(entity: Entity, typed: str) -> bool:
    names = folded(" ".join([entity.name, *(entry["alias"] for entry in entity.aliases)]))
    return all(word in names for word in folded(typed).split())


def _link_to(entity: Entity, *, is_ambiguous: bool) -> str:
    """By id, where the name would lead elsewhere."""
    if is_ambiguous or _NOT_IN_A_TARGET.search(entity.name):
        return f"{entity.id}|{' '.join(re.sub(r'[][]', ' ', entity.name).split())}"
    return entity.name


class PageEditor(CompletingEditor):
    def __init__(self, session: Session) -> None:
        super().__init__("Markdown", "Write in Markdown. Type [[ to link to a page or an entity.")
        self._session = session
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance("n"))
        self.textChanged.connect(self._offer)
        self.cursorPositionChanged.connect(lambda: self._offer() if self.offers.isVisible() else None)
        follow_theme(self, _Highlighter(self.document()).rehighlight)

    def return_to(self, position: int, scrolled: int) -> None:
        cursor = self.textCursor()
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab indents an item of a list, or a line that is indented. On any other it goes on to the next control."""
        is_indenting = forwards and bool(_INDENTABLE.match(self.textCursor().block().text()))
        self.setTabChangesFocus(not is_indenting)
        return super().focusNextPrevChild(forwards)

    def _typed_name(self) -> str | None:
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return found[1] if (found := _OPEN_LINK.search(cursor.selectedText())) else None

    def _offer(self) -> None:
        typed = self._typed_name() if self.hasFocus() or self.offers.isVisible() else None
        if typed is None:
            self._session.background.cancel(self)
            self.offers.hide()
        else:
            self._session.background.latest(self, self._show_offers(typed))

    async def _matches(self, typed: str) -> list[Entity]:
        if typed.strip():
            found = (hit.node for hit in await find_nodes(self._session, typed, 3 * OFFERS_IN_SIGHT, 0))
            return [node for node in found if isinstance(node, Entity) and _answers_to(node, typed)][:OFFERS_IN_SIGHT]
        nodes = self._session.graph.nodes
        newest = nodes.seq[~nodes.is_note][-OFFERS_IN_SIGHT:].tolist()
        return [each for each in await records(self._session, newest[::-1]) if isinstance(each, Entity)]

    async def _show_offers(self, typed: str) -> None:
        entities = await self._matches(typed)
        namesakes = Counter(folded(entity.name) for entity in entities)
        items = []
        for entity in entities:
            item = QStandardItem(theme.kind_icon(entity.kind), entity.name)
            item.setData(entity.kind, ASIDE)
            item.setData(_link_to(entity, is_ambiguous=namesakes[folded(entity.name)] > 1), _WRITTEN)
            items.append(item)
        self.show_offers(items)

    def complete(self, offer: QModelIndex) -> None:
        cursor = self.textCursor()
        typed = self._typed_name() or ""
        end = cursor.position()
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        rest = re.match(r"[^\[\]]*\]\]", cursor.selectedText())
        cursor.setPosition(end - units(typed))
        cursor.setPosition(end + units(rest[0] if rest else ""), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{offer.data(_WRITTEN)}]]")
        self.setTextCursor(cursor)
