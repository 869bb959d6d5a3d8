"""What a person does with attachments, from the inspector, the preview or a drop."""

from collections.abc import Awaitable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import attachments
from khive_desktop.gui.kit.dialog import LineDialog
from khive_desktop.gui.kit.file_dialogs import ask_to_open, ask_to_save
from khive_desktop.gui.state.session import Session
from khive_desktop.model.attachments import file_name_for
from khive_desktop.model.records import Attachment

_ANY_FILE = "All files (*)"


class Acts:
    """Each asks what it needs to know in a dialog over `parent`."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session = session
        self._parent = parent

    def ask_to_attach(self) -> None:
        """To the one record that is selected."""
        attach = partial(self.attach, self._session.view.selection[0])
        ask_to_open(self._parent, "Attach a file", [_ANY_FILE], attach, several=True)

    def attach(self, seq: int, paths: list[Path]) -> None:
        self._session.background.spawn(attachments.attach(self._session, seq, paths))

    def ask_to_save(self, row: Attachment) -> None:
        def save(path: Path) -> None:
            self._session.background.spawn(self._save(row, path))

        ask_to_save(self._parent, "Save a copy that is not encrypted", file_name_for(row), _ANY_FILE, save)

    def ask_to_rename(self, row: Attachment) -> None:
        def rename(typed: str) -> Awaitable[object]:
            return attachments.rename(self._session, row, typed.strip())

        LineDialog(self._parent, "Rename the attachment", "Rename", "Name", row.role, rename).open()

    def remove(self, row: Attachment) -> None:
        self._session.background.spawn(attachments.detach(self._session, row))

    async def _save(self, row: Attachment, path: Path) -> None:
        await attachments.save_copy(self._session, row, path)
        self._session.say(f"Saved {path.name}. This copy is not encrypted.")
