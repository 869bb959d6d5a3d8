"""A repository's folder, typed or chosen."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.widgets import button, row


class FolderField(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText="The folder of a git repository")
        self.line.setAccessibleName("Repository folder")
        self.setLayout(row(self.line, button("Choose…", self._ask, icon="folder-outline")))
        self.setFocusProxy(self.line)

    @property
    def path(self) -> str:
        typed = self.line.text().strip()
        return str(Path.home()) + typed[1:] if typed.startswith("~/") else typed

    def _ask(self) -> None:
        ask_for_folder(self, "Choose a git repository", self._take)

    def _take(self, folder: Path) -> None:
        self.line.setText(str(folder))
        self.chosen.emit()
