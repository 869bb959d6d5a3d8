"""A repository's remote graphs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from khive_desktop.gui.api import repositories as api
from khive_desktop.gui.api.repositories import Remote
from khive_desktop.gui.features.sources.repositories.page import ListOrAdvice, Question
from khive_desktop.gui.features.sources.repositories.repository import Repository
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, row, show_text
from khive_desktop.gui.state.session import Session

_NONE_YET = "A remote is the graph of another repository. Add one, fetch it, and import it into this store."
_IMPORTING = "Records that are already in the store are updated, and nothing is deleted. Undo takes it back."
_REMOVING = "It leaves the list, and what was fetched of it is deleted. What you have imported stays."


def _row(remote: Remote) -> Row:
    return Row(remote.name, f"{remote.url} · {remote.ref}", remote.standing)


class AddRemoteDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, path: str) -> None:
        super().__init__(parent, "Add a remote", "Add")
        self._session = session
        self._path = path
        self.name = QLineEdit()
        self.url = QLineEdit()
        self.ref = QLineEdit("main")
        self.url.setPlaceholderText("A git URL, or a folder")
        self.body.addLayout(self.field("Name", self.name, "remote"))
        self.body.addLayout(self.field("Address", self.url, "url"))
        self.body.addLayout(self.field("Branch or tag", self.ref, "ref"))
        self.name.setFocus()

    async def submit(self) -> bool:
        await api.add_remote(
            self._session,
            self._path,
            name=self.name.text().strip(),
            url=self.url.text().strip(),
            ref=self.ref.text().strip(),
        )
        return True


class RemotesPage(QWidget):
    def __init__(self, repository: Repository, session: Session) -> None:
        super().__init__()
        self._repository = repository
        self._session = session
        self._news = label(role="strong", wrap=True)
        self.remotes = ListOrAdvice("Remotes", _row)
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
                self._repository.start(partial(act, remote.name))

        return button(title, start)

    def clear(self, advice: str) -> None:
        show_text(self._news, "")
        self.remotes.show_items([], advice)
        self._add.setEnabled(False)
        self._offer()

    async def refresh(self) -> None:
        was = self.remotes.current
        known = len(self.remotes.model.items)
        try:
            remotes = await self._repository.ask("Reading", api.remotes)
        except Exception:
            self.clear("Put that right, then look again.")
            raise
        self.remotes.show_items(remotes, _NONE_YET)
        names = [remote.name for remote in remotes]
        # One that has just been added is the last.
        line = names.index(was.name) if was and was.name in names and len(names) == known else len(names) - 1
        self.remotes.list.setCurrentIndex(self.remotes.model.index(line))
        self._add.setEnabled(True)
        self._offer()

    def _offer(self) -> None:
        remote = self.remotes.current
        for each in (self._fetch, self._repin, self._remove):
            each.setEnabled(remote is not None)
        self._import.setEnabled(bool(remote and remote.is_fetched))
        self._repin.setText("Re-pin" if remote and remote.is_pinned else "Fetch and pin")

    def _ask_to_add(self) -> None:
        adding = AddRemoteDialog(self, self._session, self._repository.path)
        adding.accepted.connect(self._repository.refresh)
        adding.open()

    async def _fetch_remote(self, name: str, *, repin: bool) -> None:
        fetched = await self._repository.ask("Fetching", partial(api.fetch, name=name, ignore_pin=repin))
        if repin:
            await self._repository.ask("Pinning", partial(api.pin, name=name, fetched=fetched))
        await self.refresh()
        show_text(self._news, fetched.summary)

    async def _preview(self, name: str) -> None:
        changes = await self._repository.ask("Trying it out", partial(api.preview_remote, name=name))
        question = Question(f"Import {name}?", "Import", _IMPORTING, changes)
        self._repository.confirm(question, partial(api.import_remote, name=name))

    async def _ask_to_remove(self, name: str) -> None:
        question = Question(f"Remove {name}?", "Remove", _REMOVING)
        self._repository.confirm(question, partial(api.remove_remote, name=name))
