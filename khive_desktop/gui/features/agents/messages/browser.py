"""A dialog with a list at the left and the chosen item's text at the right, kept current while it is open."""

from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.api import changes
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import column, configured, holder, row
from khive_desktop.gui.state.session import Session

T = TypeVar("T")


class Passage(NamedTuple):
    byline: str
    text: str


class Browser(Dialog, Generic[T]):
    """A subclass says how its items are read and worded. They are in the store of `pack`."""

    if_empty = ""

    def __init__(self, parent: QWidget, session: Session, title: str, action: str, *, pack: str) -> None:
        super().__init__(parent, title, action, 860)
        self.session = session
        self._shown: list[Passage] = []
        self.text = configured(QPlainTextEdit(readOnly=True), accessibleName="Text", tabChangesFocus=True)
        self.listing: Listing[T] = Listing(title, self.row, column(), holder(row(GAP_M, self.text, gap=0)))
        self.listing.side.setContentsMargins(0, 0, GAP_M, 0)
        self.listing.setMinimumHeight(260)
        self.listing.moved.connect(lambda: self.background.latest("text", self._show_text()))
        self.body.addWidget(self.listing, 1)
        self.resize(860, 600)
        self.listing.setFocus()
        steps = changes.steps_of(session, pack)
        steps.connect(self._refresh)
        self.finished.connect(lambda _result: steps.disconnect(self._refresh))
        self._refresh()

    async def items(self) -> Sequence[T]:
        raise NotImplementedError

    def key(self, item: T) -> Hashable:
        raise NotImplementedError

    def row(self, item: T) -> Row:
        raise NotImplementedError

    async def passages_of(self, item: T) -> list[Passage]:
        raise NotImplementedError

    def _refresh(self) -> None:
        self.background.again("items", self._load)

    async def _load(self) -> None:
        self.listing.show_items(await self.items(), self.key, self.if_empty)

    async def _show_text(self) -> None:
        passages = [] if (item := self.listing.current) is None else await self.passages_of(item)
        if passages == self._shown:
            return
        self._shown = passages
        muted = QTextCharFormat()
        muted.setForeground(self.palette().placeholderText())
        self.text.clear()
        cursor = QTextCursor(self.text.document())
        for byline, text in passages:
            cursor.insertText(f"{byline}\n", muted)
            cursor.insertText(f"{text}\n\n", QTextCharFormat())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
