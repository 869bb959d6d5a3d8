"""The graph as files in a git repository, and that repository's remotes."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from khive_desktop.gui.api import repositories as api
from khive_desktop.gui.features.sources.repositories.files_page import FilesPage
from khive_desktop.gui.features.sources.repositories.folder_field import FolderField
from khive_desktop.gui.features.sources.repositories.page import ConfirmDialog, Question
from khive_desktop.gui.features.sources.repositories.remotes_page import RemotesPage
from khive_desktop.gui.features.sources.repositories.repository import RepositoryCall
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.widgets import STRETCH, Segments, label, row
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session

T = TypeVar("T")

_UNENCRYPTED = "The files are not encrypted: anyone with the repository can read the entities and edges."


class RepositoryDialog(WorkingDialog):
    """It does one thing at a time. `path` is the repository whose state is on show."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Graph in a git repository", 680)
        self.path = ""
        self._remembered = ""
        self._is_stale = False
        self.folder = FolderField()
        self._pages = QStackedWidget()
        self._tabs = Segments("Page", ["Files", "Remotes"], self._turn_page)
        self.files = FilesPage(self)
        self.remotes = RemotesPage(self, session)
        self._pages.addWidget(self.files)
        self._pages.addWidget(self.remotes)
        self.body.addLayout(self.field("Repository", self.folder, "path"))
        self.body.addLayout(row(self._tabs, STRETCH))
        self.body.addWidget(self._pages, 1)
        self.body.addWidget(label(_UNENCRYPTED, "caution", wrap=True))
        self.footer.insertLayout(0, self.progress_row, 2)
        self.submit_button.setText("Look again")
        self.cancel_button.setText("Close")
        self.folder.chosen.connect(self.refresh)
        self.folder.line.textEdited.connect(self._forget)
        session.changed.connect(self._store_changed)
        self.finished.connect(lambda _result: session.changed.disconnect(self._store_changed))
        self.folder.setFocus()
        self.background.spawn(self._recall())

    def draft_fields(self) -> Fields:
        return {"Repository": self.folder.line}

    async def submit(self) -> bool:
        self.refresh()
        return False

    def refresh(self) -> None:
        self.path = self.folder.path
        if self.path:
            self.start(self._look)

    def start(self, work: Callable[[], Awaitable[None]]) -> None:
        self.background.latest("work", self._alone(work))

    async def ask(self, doing: str, call: RepositoryCall[T]) -> T:
        return await self.work(doing, partial(call, self._session, self.path))

    def confirm(self, question: Question, write: RepositoryCall[object]) -> None:
        asking = ConfirmDialog(self, self._session, question, partial(write, self._session, self.path))
        asking.accepted.connect(self.refresh)
        asking.open()

    async def _alone(self, work: Callable[[], Awaitable[None]]) -> None:
        self.clear_refusals()
        focused = self.focusWidget()
        self._pages.setEnabled(False)
        try:
            await work()
        except Exception:
            self._finish()
            raise
        self._finish()
        if focused and focused.isEnabled() and self._pages.isAncestorOf(focused):
            focused.setFocus()
        if self._is_stale:
            self.refresh()

    def _finish(self) -> None:
        self._pages.setEnabled(True)
        self.rest("")

    async def _recall(self) -> None:
        self._remembered = await api.last_used(self._session)
        if not self.folder.path:
            self.folder.line.setText(self._remembered)
            self.refresh()

    async def _look(self) -> None:
        path = self.path
        self._is_stale = False
        await (self.remotes if self._tabs.current else self.files).refresh()
        if path != self._remembered:
            self._remembered = path
            await api.remember(self._session, path)

    def _turn_page(self) -> None:
        self._pages.setCurrentIndex(self._tabs.current)
        self.refresh()

    def _forget(self) -> None:
        """The buttons must not act on a repository other than the one in the field."""
        self.background.cancel("work")
        self._job.cancel()
        self._finish()
        self.path = ""
        for page in (self.files, self.remotes):
            page.clear("Press Return to look at this repository.")

    def _store_changed(self) -> None:
        if self.path and not self._tabs.current:
            self._is_stale = True
            if self._pages.isEnabled():
                self.refresh()
