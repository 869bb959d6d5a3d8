"""When typing cannot be saved: why, the ways out, and the other version beside it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QWidget
from rapidfuzz.distance import Levenshtein

from khive_desktop.formats.edited_text import for_editing
from khive_desktop.gui.features.pages.editor import PageEditor
from khive_desktop.gui.features.pages.open_page import OpenPage
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, announce, button, column, empty_out, label, row, sentence
from khive_desktop.gui.state.background import Background

Way = Callable[[], Awaitable[None]]

_MOST_MARKED = 1000
_MOST_COMPARED = 20_000
_MARKED = 0.2


def _marks(editor: QPlainTextEdit, lines: Sequence[int], ink: str) -> list[QTextEdit.ExtraSelection]:
    # It lets the page through, so that it suits either theme.
    colour = QColor(ink)
    colour.setAlphaF(_MARKED)
    marks = []
    for line in lines[:_MOST_MARKED]:
        mark = QTextEdit.ExtraSelection()
        mark.cursor = QTextCursor(editor.document().findBlockByNumber(line))
        mark.cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        mark.format.setBackground(colour)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        marks.append(mark)
    return marks


class OtherVersion(QWidget):
    """The lines that differ are marked on both sides. Its text can be copied into the editor."""

    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__()
        self._editor = editor
        self._shown: str | None = None
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self._heading = label(role="heading")
        self.setLayout(column(self._heading, self.text, gap=GAP_S))
        self.hide()

    def compare(self, mine: str, theirs: str, heading: str) -> None:
        self._heading.setText(heading)
        self.text.setAccessibleName(heading)
        is_new = theirs != self._shown
        if is_new:
            self._shown = theirs
            self.text.setPlainText(theirs)
        edits = Levenshtein.editops(*(text.split("\n")[:_MOST_COMPARED] for text in (mine, theirs)))
        my_lines = [edit.src_pos for edit in edits if edit.tag != "insert"]
        their_lines = [edit.dest_pos for edit in edits if edit.tag != "delete"]
        self._editor.setExtraSelections(_marks(self._editor, my_lines, theme.current().accent))
        self.text.setExtraSelections(_marks(self.text, their_lines, theme.current().caution))
        if is_new and their_lines:
            self.text.setTextCursor(QTextCursor(self.text.document().findBlockByNumber(their_lines[0])))
            self.text.centerCursor()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._show_cursors)

    def _show_cursors(self) -> None:
        """The editor's is at what was typed, and this one's at the first difference."""
        self._editor.centerCursor()
        self.text.centerCursor()

    def put_away(self) -> None:
        if self._shown is not None:
            self._shown = None
            self.text.clear()
            self._editor.setExtraSelections([])


class WaysOut(QFrame):
    """Hidden while all is well. `other_version` is for the pane to place, and `go_on` saves and shows the page."""

    def __init__(self, page: OpenPage, editor: PageEditor, background: Background, go_on: Way) -> None:
        super().__init__()
        self._open = page
        self._editor = editor
        self._background = background
        self._go_on = go_on
        self.other_version = OtherVersion(editor)
        self._why = label(role="caution", wrap=True, selectable=True)
        self._buttons = row(gap=GAP_S)
        self.setLayout(column(self._why, row(self._buttons, STRETCH), gap=GAP_S, margin=GAP_S))
        self.hide()

    def refresh(self) -> None:
        other, name = self._open.other, self._open.name
        beside_it = partial(self._save_apart, in_store=False)
        if other and other.note_id:
            whose = "file's" if other.file else "store's"
            self.other_version.compare(self._editor.text(), for_editing(other.text), f"The {whose} version")
            why = f"{name} differs from what you typed here, and has not been overwritten."
            self._offer(why, {"Keep mine": self._keep_mine, f"Keep the {whose}": self._discard, "Keep both": beside_it})
            return
        self.other_version.put_away()
        last: dict[str, Way] = {"Keep in the store": partial(self._save_apart, in_store=True), "Discard": self._discard}
        if other:
            self._offer(f"{name} has gone while you were typing.", {"Write it again": beside_it, **last})
        else:
            self._offer(self._open.refusal and sentence(self._open.refusal), {"Try again": self._keep_mine, **last})

    def _offer(self, why: str, ways: dict[str, Way]) -> None:
        if why != self._why.text():
            announce(self, why)
            self._why.setText(why)
            empty_out(self._buttons)
            for title, way in ways.items():
                self._buttons.addWidget(button(title, partial(self._start, way)))
        self.setVisible(bool(why))

    def _start(self, way: Way) -> None:
        async def take() -> None:
            async with self._open.lock:
                if self._open.is_stuck:
                    await way()
            await self._go_on()

        # A double click is one choice: its second half must not decide about a version that came in between.
        if not self._background.is_running(self):
            self._background.latest(self, take())

    async def _keep_mine(self) -> None:
        self._open.overrule_other()

    async def _discard(self) -> None:
        """As an edit, so that Ctrl+Z brings the typing back."""
        self._open.take(await self._open.latest())
        self._editor.change_to(self._open.text)

    async def _save_apart(self, *, in_store: bool) -> None:
        await self._open.save_apart(self._editor.text(), in_store=in_store)
