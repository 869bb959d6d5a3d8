"""A list of results that the keyboard steers from the line where the search is typed."""

from dataclasses import dataclass
from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QIcon, QKeyEvent, QPainter, QTextLayout
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem, QStyleOptionViewItem, QWidget

from khive_desktop.gui.api.search import Hit, Marked
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.rows import ASIDE, DETAIL, Index, TwoLines
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.pages import PLACEHOLDER_TAG, is_placeholder
from khive_desktop.model.records import Entity, kind_word

_STEERING = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_MATCHES = Qt.ItemDataRole.UserRole + 10
_ICON_AND_GAPS = 16 + 2 * GAP_M


@dataclass(frozen=True)
class _Matches:
    title: Marked
    snippet: Marked


class _Highlighting(TwoLines):
    """Goes over the matches as with a marker pen, so that the text itself stays plain text."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (matches := index.data(_MATCHES)) is None:
            return
        metrics = option.fontMetrics
        height = metrics.height()
        left = option.rect.left() + _ICON_AND_GAPS
        width = option.rect.width() - _ICON_AND_GAPS - GAP_M
        top = option.rect.top() + (option.rect.height() - height * (2 if matches.snippet.text else 1)) // 2
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(marker_ink())
        title_width = width - metrics.horizontalAdvance(index.data(ASIDE)) - GAP_M
        for marked, y, room in ((matches.title, top, title_width), (matches.snippet, top + height, width)):
            for start, end in match_extents(marked, option.font, room):
                painter.drawRoundedRect(QRectF(left + start - 1, y + 1, end - start + 2, height - 2), 3, 3)
        painter.restore()


def marker_ink() -> QColor:
    ink = QColor(theme.current().accent)
    ink.setAlphaF(0.24)
    return ink


def match_extents(marked: Marked, font: QFont, room: int) -> list[list[float]]:
    """From where to where each match is drawn, in a line that is cut short to fit."""
    shown = QFontMetrics(font).elidedText(marked.text, Qt.TextElideMode.ElideRight, room)
    layout = QTextLayout(shown, font)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()

    def x_of(place: int) -> float:
        # Qt counts in UTF-16.
        x, _ = cast(tuple[float, int], line.cursorToX(len(shown[:place].encode("utf-16-le")) // 2))
        return x

    # A line that is cut short ends in an ellipsis, which is no match.
    length = len(shown) if shown == marked.text else len(shown) - 1
    return [sorted((x_of(start), x_of(end))) for start, end in marked.spans if start < length]


class Results(QListWidget):
    """`picked` gives a row's value. Enter pressed while `is_stale` picks from the results that are on their way."""

    picked = Signal(object)
    #: Enter was pressed with no row chosen.
    entered = Signal()

    def __init__(self, line: QLineEdit, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.is_stale = False
        #: Whether Enter has a use with no row chosen, so that Up leaves the first.
        self.may_be_unchosen = False
        self._values: list[Any] = []
        self._enter_waits = False
        self.setAccessibleName("Results")
        self.setProperty("role", "boxed")
        self.setItemDelegate(_Highlighting(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(lambda item: self._pick(self.row(item)))
        line.installEventFilter(self)
        line.textChanged.connect(self._await_results)

    def start_over(self) -> None:
        self.clear()
        self._values = []
        self.may_be_unchosen = False

    def add(self, value: Any, text: str, icon: QIcon, aside: str = "", detail: str = "") -> None:
        item = QListWidgetItem(icon, text, self)
        item.setData(ASIDE, aside)
        item.setData(DETAIL, detail)
        self._values.append(value)

    def add_hit(self, hit: Hit, place: str = "", words: Vocabulary = NO_WORDS) -> None:
        """A `place` is shown instead of the kind, which the icon tells."""
        node = hit.node
        title = hit.title
        snippet = hit.snippet
        if not node.name and not snippet.text.startswith("…"):
            title = snippet
            snippet = Marked()
        kind = PLACEHOLDER_TAG if isinstance(node, Entity) and is_placeholder(node) else place or kind_word(node)
        kind = f"similar · {kind}" if hit.source == "vector" else kind
        self.add(node, title.text, marks.node_mark(node, words), kind, snippet.text)
        self.item(self.count() - 1).setData(_MATCHES, _Matches(title, snippet))

    @property
    def current_value(self) -> Any:
        return self._values[self.currentRow()] if 0 <= self.currentRow() < len(self._values) else None

    def steer_to(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentRow(self._values.index(value))

    def finish(self, if_empty: str = "", *, chooses_first: bool = True) -> None:
        self.is_stale = False
        if self._values:
            self.setCurrentRow(0 if chooses_first else -1)
        elif if_empty:
            QListWidgetItem(if_empty, self).setFlags(Qt.ItemFlag.NoItemFlags)
        if self._enter_waits:
            self._pick(self.currentRow())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QLineEdit) or not isinstance(event, QKeyEvent):
            return super().eventFilter(watched, event)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() == Qt.Key.Key_Up and self.may_be_unchosen and self.currentRow() <= 0:
            self.setCurrentRow(-1)
        elif event.key() in _STEERING and self.currentRow() < 0 and self._values:
            self.setCurrentRow(0)
        elif event.key() in _STEERING:
            QApplication.sendEvent(self, event)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        elif self.is_stale:
            self._enter_waits = True
        else:
            self._pick(self.currentRow())
        return True

    def _await_results(self) -> None:
        self.is_stale = True
        self._enter_waits = False

    def _pick(self, place: int) -> None:
        self._enter_waits = False
        if 0 <= place < len(self._values):
            self.picked.emit(self._values[place])
        elif self.may_be_unchosen:
            self.entered.emit()
