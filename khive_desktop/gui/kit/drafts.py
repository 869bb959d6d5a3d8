"""Typing that is not in the store yet. A form names its fields; their text is kept when the store closes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

Editor = QLineEdit | QPlainTextEdit
#: By the names that the user knows them by.
Fields = Mapping[str, Editor]
#: What was typed in a tab or a dialog goes back by itself. The rest should have saved itself and was refused, so the
#: user is asked first. What was typed "elsewhere" can only be copied.
Home = Literal["tab", "dialog", "page", "record", "elsewhere"]


@dataclass(frozen=True)
class Draft:
    """The text of one field. `within` is the title of its tab, dialog, page or record."""

    home: Home
    within: str
    field: str
    text: str
    #: The seq of the record, or of the page's entity. Erasing that takes the draft with it.
    seq: int | None = None
    note_id: str = ""
    #: Of the page as it was when the typing began.
    digest: str = ""


@runtime_checkable
class Form(Protocol):
    """A dialog, or the pane of a tab. A search box is not worth naming."""

    def draft_fields(self) -> Fields: ...


def drafts_of(fields: Fields, home: Home, within: str, *, seq: int | None = None, note_id: str = "") -> list[Draft]:
    """One for each field that has been typed in. A secret never gives one."""
    texts = {name: _typed_in(editor) for name, editor in fields.items() if not _is_secret(editor)}
    return [Draft(home, within, name, text, seq, note_id) for name, text in texts.items() if text.strip()]


def put_into(fields: Fields, draft: Draft) -> bool:
    """As an edit, so that it counts as typed, and Ctrl+Z brings back what was there. False if it has no field."""
    editor = fields.get(draft.field)
    if editor is None:
        return False
    if isinstance(editor, QLineEdit):
        editor.selectAll()
        editor.insert(draft.text)
    else:
        cursor = editor.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(draft.text)
        editor.setTextCursor(cursor)
    editor.setFocus()
    return True


def _is_secret(editor: Editor) -> bool:
    is_masked = isinstance(editor, QLineEdit) and editor.echoMode() != QLineEdit.EchoMode.Normal
    return is_masked or bool(editor.property("secret"))


def _typed_in(editor: Editor) -> str:
    if isinstance(editor, QLineEdit):
        text = editor.text() if editor.isModified() else ""
    else:
        text = editor.document().toRawText() if editor.document().isModified() else ""
    # Half of a surrogate pair could not be written.
    return text.replace("\u2029", "\n").replace("\u2028", "\n").encode(errors="replace").decode()
