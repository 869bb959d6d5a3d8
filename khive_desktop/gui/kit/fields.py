"""The inspector's editors. Each saves when it loses the keyboard, and keeps what was typed if that is refused."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLabel, QListView, QPlainTextEdit, QWidget

from khive_desktop.gui.kit.widgets import STRETCH, button, column, refusal_label, row, sentence, show_text, widen_popup
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError

Save = Callable[[str], Awaitable[object]]

_MOST_LINES = 24
_OPENING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F4)


async def showing_refusal(refusal: QLabel, saving: Awaitable[object]) -> None:
    try:
        await saving
    except KhiveError as error:
        show_text(refusal, sentence(error.reason))


class GrowingEdit(QPlainTextEdit):
    """As tall as its text. With `one_line` it still wraps, but Enter finishes.

    While it is folded it shows no more than so many lines. `fitted` gives the number that the text has, up to a limit.
    """

    finished = Signal()
    abandoned = Signal()
    entered = Signal()
    fitted = Signal(int)

    def __init__(self, *, one_line: bool) -> None:
        super().__init__(tabChangesFocus=True)
        self._one_line = one_line
        self.folded_to: int | None = None
        self.document().setDocumentMargin(3)
        self.document().documentLayout().documentSizeChanged.connect(self.fit)

    def text(self) -> str:
        """`toPlainText` would turn a no-break space into a plain one."""
        return self.document().toRawText().replace("\u2029", "\n")

    def fit(self) -> None:
        document = self.document()
        lines = 0
        block = document.firstBlock()
        while block.isValid() and lines <= _MOST_LINES:
            # Asking for its rectangle lays the block out.
            document.documentLayout().blockBoundingRect(block)
            lines += max(block.layout().lineCount(), 1)
            block = block.next()
        policy = Qt.ScrollBarPolicy
        scrolls = lines > _MOST_LINES and not self.folded_to
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        line_height = document.firstBlock().layout().lineAt(0).height()
        frame = self.contentsMargins().top() + self.contentsMargins().bottom() + 2 * document.documentMargin()
        if self.folded_to and lines > self.folded_to:
            # With no room below, or the top of the next line would show there.
            self.setFixedHeight(int(self.folded_to * line_height + frame - document.documentMargin()))
        else:
            self.setFixedHeight(int(min(lines, _MOST_LINES) * (line_height + 0.5) + frame) + 2)
        self.fitted.emit(lines)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Folded text lets the pane around it scroll."""
        if self.folded_to:
            event.ignore()
        else:
            super().wheelEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and (self._one_line or event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            self.finished.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.abandoned.emit()
        else:
            super().keyPressEvent(event)
            return
        # A dialog around it has its own use for these two keys.
        event.ignore()


class TextField(QWidget):
    """With `folded_lines`, a longer text is cut to that many until it is asked for or gets the keyboard."""

    def __init__(self, session: Session, name: str, hint: str, *, one_line: bool = True, role: str = "flat") -> None:
        super().__init__()
        self._session = session
        self.folded_lines: int | None = None
        self._owner = -1
        self._stored = ""
        self._save: Save | None = None
        self.edit = GrowingEdit(one_line=one_line)
        self.refusal = refusal_label()
        self.fold_button = button("", self._fold_or_unfold, "link")
        self.fold_button.hide()
        self.edit.setAccessibleName(name)
        self.edit.setPlaceholderText(hint)
        self.edit.setProperty("role", role)
        self.edit.finished.connect(self.commit)
        self.edit.abandoned.connect(self._show_stored)
        self.edit.entered.connect(lambda: self._fold_to(None))
        self.edit.fitted.connect(self._offer_folding)
        self.setLayout(column(self.edit, row(self.fold_button, STRETCH), self.refusal, gap=0))
        self.setFocusProxy(self.edit)

    def show_value(self, owner: int, text: str, save: Save) -> None:
        """`owner` is the record's seq. Unsaved typing stays for as long as the record does."""
        if owner != self._owner:
            self.commit()
            self._fold_to(None if self.edit.hasFocus() else self.folded_lines)
        is_being_edited = owner == self._owner and self.edit.document().isModified()
        is_shown = owner == self._owner and text == self.edit.text()
        self._owner = owner
        self._stored = text
        self._save = save
        if not (is_being_edited or is_shown):
            self._show_stored()

    def commit(self) -> None:
        document = self.edit.document()
        if self._save and document.isModified():
            document.setModified(False)
            show_text(self.refusal, "")
            if (typed := self.edit.text()) != self._stored:
                self._session.background.spawn(self._await(self._save(typed), self._owner, typed))

    async def _await(self, saving: Awaitable[object], owner: int, typed: str) -> None:
        try:
            await saving
        except KhiveError as error:
            if owner != self._owner:
                raise
            if not self.edit.document().isModified():
                self.edit.setPlainText(typed)
                self.edit.document().setModified(True)
            show_text(self.refusal, sentence(error.reason))

    def _fold_or_unfold(self) -> None:
        self._fold_to(None if self.edit.folded_to else self.folded_lines)
        self.edit.verticalScrollBar().setValue(0)

    def _fold_to(self, lines: int | None) -> None:
        if lines != self.edit.folded_to:
            self.edit.folded_to = lines
            self.edit.fit()

    def _offer_folding(self, lines: int) -> None:
        self.fold_button.setText("Show more" if self.edit.folded_to else "Show less")
        self.fold_button.setVisible(self.folded_lines is not None and lines > self.folded_lines)

    def _show_stored(self) -> None:
        self.edit.setPlainText(self._stored)
        self.edit.document().setModified(False)
        show_text(self.refusal, "")


class _WholeWordList(QListView):
    """Qt would stay on "contains" when "contradicts" is typed. This goes back to the row that was current."""

    def __init__(self, box: QComboBox) -> None:
        super().__init__()
        self._box = box
        self._typed = ""

    def showEvent(self, event: QShowEvent) -> None:
        self._typed = ""
        super().showEvent(event)

    def keyboardSearch(self, search: str) -> None:
        self._typed += search
        row = self._box.findText(self._typed, Qt.MatchFlag.MatchStartsWith)
        self.setCurrentIndex(self.model().index(row if row >= 0 else self._box.currentIndex(), 0))


class SteadyBox(QComboBox):
    """Only a choice from its open list changes the record: not scrolling past it, and not a stray key."""

    def __init__(self) -> None:
        super().__init__()
        self.setView(_WholeWordList(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def showPopup(self) -> None:
        widen_popup(self)
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _OPENING_KEYS:
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
