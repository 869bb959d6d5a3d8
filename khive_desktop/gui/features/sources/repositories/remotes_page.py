"""A repository's remote graphs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from khive_desktop.gui.features.sources.repositories.page import ListOrAdvice
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.repositories.wording import fetch_summary, remote_standing

if TYPE_CHECKING:
    from khive_desktop.gui.features.sources.repositories.dialog import RepositoryDialog

_NONE_YET = "A remote is the graph of another repository. Add one, fetch it, and import it into this store."
_IMPORTING = "Records that are already in the store are updated, and nothing is deleted. Undo takes it back."
_REMOVING = "It leaves the list, and what was fetched of it is deleted. What you have imported stays."


def _row(remote: Json) -> Row:
    return Row(remote["name"], f"{remote['url']} · {remote['ref']}", remote_standing(remote))


class AddRemoteDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, path: str) -> None:
        super().__init__(parent, "Add a remote", "Add")
        self._session, self._path = session, path
        self.name, self.url, self.ref = QLineEdit(), QLineEdit(), QLineEdit("main")
        self.url.setPlaceholderText("A git URL, or a folder")
        self.body.addLayout(self.field("Name", self.name, "remote"))
        self.body.addLayout(self.field("Address", self.url, "url"))
        self.body.addLayout(self.field("Branch or tag", self.ref, "ref"))
        self.name.setFocus()

    async def submit(self) -> bool:
        remote, url, ref = (line.text().strip() for line in (self.name, self.url, self.ref))
        await self._session.do("desktop.add_remote", path=self._path, remote=remote, url=url, ref=ref)
        return True


class RemotesPage(QWidget):
    def __init__(self, dialog: RepositoryDialog, session: Session) -> None:
        super().__init__()
        self._dialog, self._session = dialog, session
        self._news, self.remotes = label(role="strong", wrap=True), ListOrAdvice("Remotes", _row)
        self._add = button("Add…", self._ask_to_add, icon="plus")
        self._fetch = self._button("Fetch", partial(self._fetch_remote, repin=False))
        self._repin = self._button("Fetch and pin", partial(self._fetch_remote, repin=True))
        self._repin.setToolTip("Accepts what it holds now. Later fetches refuse anything else, until you pin it again.")
        self._import = self._button("Import…", self._preview)
        self._remove = self._button("Remove…", self._ask_to_remove)
        buttons = row(self._add, self._fetch, self._repin, self._import, STRETCH, self._remove)
        self.setLayout(column(self._news, self.remotes, buttons))
        self.remotes.list.selectionModel().currentChanged.connect(self._offer)
        self.clear("Choose a repository first.")

    def _button(self, title: str, act: Callable[[str], Awaitable[None]]) -> QPushButton:
        def start() -> None:
            if remote := self.remotes.current:
                show_text(self._news, "")
                self._dialog.start(partial(act, remote["name"]))

        return button(title, start)

    def clear(self, advice: str) -> None:
        show_text(self._news, "")
        self.remotes.show_items([], advice)
        self._add.setEnabled(False)
        self._offer()

    async def refresh(self) -> None:
        was, known = self.remotes.current, len(self.remotes.model.items)
        try:
            remotes = (await self._dialog.ask("Reading", "desktop.remotes"))["remotes"]
        except Exception:
            self.clear("Put that right, then look again.")
            raise
        self.remotes.show_items(remotes, _NONE_YET)
        names = [remote["name"] for remote in remotes]
        stays = was and was["name"] in names and len(names) == known
        self.remotes.list.setCurrentIndex(
            self.remotes.model.index(names.index(was["name"]) if was and stays else len(names) - 1)
        )
        self._add.setEnabled(True)
        self._offer()

    def _offer(self) -> None:
        remote = self.remotes.current
        for each in (self._fetch, self._repin, self._remove):
            each.setEnabled(remote is not None)
        self._import.setEnabled(bool(remote and remote["fetched"]))
        self._repin.setText("Re-pin" if remote and remote["pin"] else "Fetch and pin")

    def _ask_to_add(self) -> None:
        adding = AddRemoteDialog(self, self._session, self._dialog.path)
        adding.accepted.connect(self._dialog.refresh)
        adding.open()

    async def _fetch_remote(self, name: str, *, repin: bool) -> None:
        fetched = await self._dialog.ask("Fetching", "desktop.fetch", remote=name, repin=repin)
        if repin:
            await self._dialog.ask("Pinning", "desktop.pin_remote", remote=name, pin=fetched["content_hash"])
        await self.refresh()
        show_text(self._news, fetch_summary(fetched))

    async def _preview(self, name: str) -> None:
        report = await self._dialog.ask("Trying it out", "desktop.import_remote", remote=name, dry_run=True)
        self._dialog.confirm(f"Import {name}?", "Import", _IMPORTING, "desktop.import_remote", report, remote=name)

    async def _ask_to_remove(self, name: str) -> None:
        self._dialog.confirm(f"Remove {name}?", "Remove", _REMOVING, "desktop.remove_remote", remote=name)
