"""Where a page's Markdown is typed."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QKeySequence, QTextCursor

from khive_desktop.formats.edited_text import differences
from khive_desktop.formats.markdown_properties import split_front_matter
from khive_desktop.gui.api.page_files import IMAGE_SUFFIXES
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.features.pages import typing_aids
from khive_desktop.gui.features.pages.completion import WRITTEN, Begun, Completion, begun_in
from khive_desktop.gui.features.pages.highlighter import Highlighter, is_code
from khive_desktop.gui.features.pages.typing_aids import after_cursor, before_cursor, lead_of
from khive_desktop.gui.kit.completing import CompletingEditor, units
from khive_desktop.gui.kit.widgets import bind_key, follow_theme
from khive_desktop.gui.state.session import Session

Edit = Callable[[QTextCursor], None]

# Ctrl+I is Import's elsewhere, so it has no title and is not bound: the editor takes it as it is pressed.
_EDITS: dict[str, tuple[str, Edit]] = {
    "Ctrl+B": ("Bold (and Ctrl+I for italic)", partial(typing_aids.toggle_emphasis, stars=2)),
    "Ctrl+I": ("", partial(typing_aids.toggle_emphasis, stars=1)),
    "Ctrl+Shift+K": ("Link to an address", typing_aids.make_link),
    "Ctrl+Return": ("Make a task, or tick it", typing_aids.toggle_task),
    "Ctrl+]": ("Indent (also Tab in a list)", typing_aids.indent),
    "Ctrl+[": ("Outdent (also Shift+Tab in a list)", typing_aids.outdent),
}
#: Typed over a selection, these go round it.
_PAIRS = {"[": "]", "(": ")", "*": "*", "_": "_", "`": "`", "$": "$", "=": "=", "~": "~", '"': '"'}
_ADDRESS = re.compile(r"https?://[^\s()]+")


def spelt(event: QKeyEvent) -> str:
    return QKeySequence(event.keyCombination()).toString().replace("Num+", "").replace("Enter", "Return")


def _images_in(source: QMimeData) -> list[QImage | Path]:
    """Cells copied from a spreadsheet come with a picture of themselves, but are meant as text."""
    files = [Path(url.toLocalFile()) for url in source.urls() if url.isLocalFile()]
    if files and all(file.suffix.lower() in IMAGE_SUFFIXES for file in files):
        return list(files)
    is_image = source.hasImage() and (not source.text().strip() or _ADDRESS.fullmatch(source.text().strip()))
    return [QImage(source.imageData())] if is_image else []


class PageEditor(CompletingEditor):
    """`page` gives the page that is open. `images_pasted` gives a list of images and paths."""

    images_pasted = Signal(object)

    def __init__(self, session: Session, page: Callable[[], StoredPage]) -> None:
        super().__init__("Markdown", "Write in Markdown. Type [[ to link, # to tag, or @ to cite.")
        self._session = session
        self._page = page
        #: The note whose text it has, and whether that may be edited.
        self._holds: tuple[str, bool] | None = None
        self._completion = Completion(session)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance("n"))
        self.textChanged.connect(self._offer)
        self.cursorPositionChanged.connect(lambda: self._offer() if self.offers.isVisible() else None)
        for keys, (title, edit) in _EDITS.items():
            if title:
                bind_key(self, keys, partial(self.apply, edit), title)
        follow_theme(self, Highlighter(self.document()).rehighlight)

    def apply(self, edit: Edit) -> None:
        if not self.isReadOnly():
            cursor = self.textCursor()
            edit(cursor)
            self.setTextCursor(cursor)

    def show_text(self, text: str) -> None:
        """It does not count as typed. A change to the page in the editor is an edit, but another page starts afresh."""
        page = self._page()
        is_same_page = self._holds == (page.note_id, page.is_editable)
        self._holds = page.note_id, page.is_editable
        if text == self.text():
            return
        with QSignalBlocker(self):
            if is_same_page:
                self.change_to(text)
            else:
                self.setPlainText(text)
                self.return_to(None, 0)

    def forget_page(self) -> None:
        self._holds = None
        self.document().clearUndoRedoStacks()

    def change_to(self, text: str) -> None:
        """As one edit, which Ctrl+Z takes back. The cursor and the top of the view keep to their words."""
        typing, top = self.textCursor(), QTextCursor(self.firstVisibleBlock())
        scrolled = self.verticalScrollBar().value()
        lines_above = scrolled - top.block().firstLineNumber()
        edit = QTextCursor(self.document())
        edit.beginEditBlock()
        for kept, removed, added in differences(self.text(), text):
            start = edit.position() + units(kept)
            was_at_start = typing.position() == start
            edit.setPosition(start)
            edit.setPosition(start + units(removed), QTextCursor.MoveMode.KeepAnchor)
            edit.insertText(added)
            if was_at_start and (removed or added.startswith("\n")):
                # Qt has moved it past what was added, which belongs after it.
                typing.setPosition(start)
        edit.endEditBlock()
        self.return_to(typing.position(), top.block().firstLineNumber() + lines_above if scrolled else 0)

    def return_to(self, position: int | None, scrolled: int) -> None:
        cursor = self.textCursor()
        wanted = self.start_of_body() if position is None else position
        cursor.setPosition(min(wanted, self.document().characterCount() - 1))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def start_of_body(self) -> int:
        """Typing above the front matter would make plain text of it."""
        text = self.text()
        return units(text.removesuffix(split_front_matter(text)[1]))

    def event(self, event: QEvent) -> bool:
        """The window has uses of its own for some of the editor's keys."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and spelt(event) in _EDITS:
            event.accept()
            return True
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab indents an item of a list, or a line that is indented. On any other it goes on to the next control."""
        lead = lead_of(self.textCursor().block().text())
        is_indented = bool(re.search(r"(?<!>)\s$", lead["margin"]))
        self.setTabChangesFocus(not (is_indented or (forwards and lead["mark"])))
        return super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.offers.isVisible() and (edit := self._edit_for(event)):
            self.apply(edit)
        else:
            super().keyPressEvent(event)

    def _edit_for(self, event: QKeyEvent) -> Edit | None:
        cursor = self.textCursor()
        keys = spelt(event)
        if keys in _EDITS:
            return _EDITS[keys][1]
        if keys in ("Return", "Shift+Return"):
            return partial(typing_aids.break_line, as_item=keys == "Return" and not is_code(cursor.block()))
        if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and not self.tabChangesFocus():
            return typing_aids.indent if keys == "Tab" else typing_aids.outdent
        if cursor.hasSelection() and event.text() in _PAIRS:
            return partial(typing_aids.surround, start=event.text(), end=_PAIRS[event.text()])
        return None

    def createMimeDataFromSelection(self) -> QMimeData:
        """Qt's own would turn a no-break space into a plain one, in text that is only being moved."""
        copied = QMimeData()
        copied.setText(re.sub("[\u2028\u2029]", "\n", self.textCursor().selectedText()))
        return copied

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        words = self.textCursor().selectedText()
        if images := _images_in(source):
            self.images_pasted.emit(images)
        elif words.strip() and "://" not in words and "\u2029" not in words and _ADDRESS.fullmatch(source.text()):
            self.insertPlainText(f"[{words}]({source.text()})")
        else:
            super().insertFromMimeData(source)

    def _begun(self) -> Begun | None:
        cursor = self.textCursor()
        return None if is_code(cursor.block()) or cursor.hasSelection() else begun_in(before_cursor(cursor))

    def _offer(self) -> None:
        if (self.hasFocus() or self.offers.isVisible()) and (begun := self._begun()):
            self._session.background.latest(self, self._show_offers(begun))
        else:
            self._session.background.cancel(self)
            self._completion.end()
            self.offers.hide()

    async def _show_offers(self, begun: Begun) -> None:
        offers = await self._completion.offers(begun, self._page()._replace(text=self.text()))
        if begun == self._begun() and (self.hasFocus() or self.offers.isVisible()):
            self.show_offers(offers)

    def complete(self, offer: QModelIndex) -> None:
        if (begun := self._begun()) is None:
            return
        cursor = self.textCursor()
        before, after = before_cursor(cursor).removesuffix(begun.typed), after_cursor(cursor)
        typed, written, rest = begun.typed, offer.data(WRITTEN), ""
        if begun.sort == "tag":
            written += "" if after.startswith(" ") else " "
        elif begun.sort == "paper":
            typed, written = f"@{typed}", f"@{self._completion.key_of(written)}"
            if not re.search(r"\[[^\]]*$", before):
                written = f"[{written}]"
            elif not re.match(r"[^\[]*\]", after):
                written += "]]" if before.endswith("[[@") else "]"
        else:
            rest = found[0] if (found := re.match(r"[^\[\]]*\]\]", after)) else ""
            written += "]]"
        end = cursor.position()
        cursor.setPosition(end - units(typed))
        cursor.setPosition(end + units(rest), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(written)
        self.setTextCursor(cursor)
