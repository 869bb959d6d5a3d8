"""Imports a repository's commits as one step, which Cancel takes back whole."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import repositories as api
from khive_desktop.gui.features.sources.repositories.folder_field import FolderField
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.widgets import label, sentence
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted, quoted

_EXPLANATION = (
    "Each commit of the branch that is checked out becomes a note on the repository's project. "
    "Import it again later to add the new ones. The repository is only read, and one Undo takes the import back."
)


class HistoryDialog(WorkingDialog):
    """Of git's history, not the store's. `show` is given the seq of the repository's project."""

    def __init__(self, parent: QWidget, session: Session, show: Callable[[int], None]) -> None:
        super().__init__(parent, session, "Import git history", 560)
        self._show = show
        self.folder = FolderField()
        self.submit_button.setText("Import")
        self.body.addWidget(label(_EXPLANATION, "muted", wrap=True))
        self.body.addLayout(self.field("Repository", self.folder, "source"))
        self.footer.insertLayout(0, self.progress_row, 2)
        self.folder.setFocus()

    def draft_fields(self) -> Fields:
        return {"Repository": self.folder.line}

    async def submit(self) -> bool:
        if not (source := self.folder.path):
            raise InvalidInput("choose the repository's folder", field="source")
        try:
            imported = await self.work("Reading", partial(api.import_commits, self._session, source))
        except Exception:
            self.rest("")
            raise
        project = imported.project
        count = imported.commits
        outcome = f"Imported {counted(count, 'commit')} of" if count else "There are no new commits in"
        self._show(project.seq)
        self._session.say(" ".join([f"{outcome} {quoted(project)}.", *map(sentence, imported.warnings)]))
        return True
