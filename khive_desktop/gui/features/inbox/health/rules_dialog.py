"""Edits the rules that are kept in the store."""

from pathlib import Path

from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.api import health as api
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_to_open
from khive_desktop.gui.kit.widgets import button, label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError

_EXAMPLE = """[[rules]]
id = "people-need-a-description"
kind = "entity"                # or "edge"
condition = "kind=person"      # leave out to test them all
require_field = "description"  # or a property, such as "properties.doi"
severity = "warning"           # or "error", or "info"
message = "has no description"
"""


class RulesDialog(Dialog):
    reopened_by = "health.rules"

    def __init__(self, parent: QWidget, session: Session, rules: str) -> None:
        super().__init__(parent, "Validation rules", "Save", 680)
        self._session = session
        self.editor = QPlainTextEdit(rules, tabChangesFocus=True)
        self.editor.setPlaceholderText("No rules of your own yet. Start from the example, or open a rules.toml.")
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setMinimumHeight(300)
        about = "They are kept in the store, and the validate command uses them too."
        self.body.addWidget(label(about, "muted", wrap=True))
        self.body.addLayout(self.field("rules.toml", self.editor, "rules"))
        self.footer.insertWidget(0, button("Add an example", self._add_example))
        self.footer.insertWidget(1, button("Open a file…", self._ask_for_file))
        self.editor.setFocus()

    def _put(self, text: str) -> None:
        """Unlike setting the text, this can be undone in the editor."""
        self.editor.selectAll()
        self.editor.insertPlainText(text)
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.editor.setFocus()

    def _add_example(self) -> None:
        self._put(api.appended(self.editor.toPlainText(), _EXAMPLE))

    def _ask_for_file(self) -> None:
        ask_to_open(self, "Open rules", ["Rules (*.toml)"], lambda paths: self._open(paths[0]))

    def _open(self, path: Path) -> None:
        self.clear_refusals()
        try:
            self._put(api.rules_in_file(path))
        except KhiveError as error:
            self.refuse(error)

    async def submit(self) -> bool:
        await api.save_rules(self._session, self.editor.toPlainText())
        return True
