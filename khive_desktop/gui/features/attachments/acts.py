"""What a person does with attachments, from the inspector, the preview or a drop."""

from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.dialog import LineDialog
from khive_desktop.gui.kit.file_dialogs import ask_to_open, ask_to_save
from khive_desktop.gui.state.session import Session
from khive_desktop.model.attachments import file_name_for
from khive_desktop.model.records import Attachment
from khive_desktop.store import browsing

_ANY_FILE = "All files (*)"


class Acts:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def ask_to_attach(self) -> None:
        """To the one record that is selected."""
        attach = partial(self.attach, self._session.view.selection[0])
        ask_to_open(self._parent, "Attach a file", [_ANY_FILE], attach, several=True)

    def attach(self, seq: int, paths: list[Path]) -> None:
        self._session.background.spawn(self._attach(seq, paths))

    def ask_to_save(self, row: Attachment) -> None:
        def save(path: Path) -> None:
            self._session.background.spawn(self._save(row, path))

        ask_to_save(self._parent, "Save a copy that is not encrypted", file_name_for(row), _ANY_FILE, save)

    def ask_to_rename(self, row: Attachment) -> None:
        def rename(typed: str) -> Awaitable[object]:
            return self._do("desktop.rename_attachment", row, name=typed.strip())

        LineDialog(self._parent, "Rename the attachment", "Rename", "Name", row.role, rename).open()

    def remove(self, row: Attachment) -> None:
        self._session.background.spawn(self._do("desktop.detach", row))

    def _do(self, verb: str, row: Attachment, **params: Any) -> Awaitable[object]:
        return self._session.do(verb, id=row.record_uuid, role=row.role, **params)

    async def _attach(self, seq: int, paths: list[Path]) -> None:
        for record_id in await self._session.read(partial(browsing.ids_of, seqs=[seq])):
            await self._session.do("desktop.attach_files", id=record_id, paths=[str(path) for path in paths])

    async def _save(self, row: Attachment, path: Path) -> None:
        await self._do("desktop.save_attachment", row, path=str(path))
        self._session.say(f"Saved {path.name}. This copy is not encrypted.")
