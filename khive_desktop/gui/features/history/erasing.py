"""Asks before erasing for good, and says which backups it could not reach."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.api import trash as api
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.trash import Unreached
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.widgets import configured, label, set_role
from khive_desktop.gui.state.session import Session

_CONSEQUENCES = (
    "Its text, edges and attachments go from the store, the history, the audit log, proposals and the automatic "
    "backups, with the duplicates that were merged into it. Exports, and copies that you made, still hold the text."
)
_UNREACHED = "It is gone from the store. These may still hold it, and are cleaned as soon as they can be:"


class EraseDialog(ProgressDialog):
    def __init__(self, parent: QWidget, session: Session, seqs: list[int], what: str) -> None:
        super().__init__(parent, "Erase for good", "Erase for good", 520)
        self._session = session
        self._seqs = seqs
        self._job = Job()
        self._is_erased = False
        self.heading.setText(f"Erase {what} for good?")
        self._warning = label("This cannot be undone.", "strong")
        self._explanation = label(_CONSEQUENCES, wrap=True)
        self.unreached = configured(QPlainTextEdit(), accessibleName="Not cleaned yet", readOnly=True, visible=False)
        for widget in (self._warning, self._explanation, self.unreached, self.progress):
            self.body.addWidget(widget)
        set_role(self.submit_button, "danger")
        self.submit_button.setDefault(False)
        self.cancel_button.setDefault(True)
        self.cancel_button.setFocus()
        self.rejected.connect(self._job.cancel)

    async def submit(self) -> bool:
        if self._is_erased:
            return True
        self._session.progressed.connect(self._show_job)
        try:
            unreached = await api.erase(self._session, self._seqs, self._job)
        finally:
            self._session.progressed.disconnect(self._show_job)
        if unreached:
            self._name_unreached(unreached)
        return not unreached

    def _show_job(self) -> None:
        if self._job.stage:
            self.progress.show()
            self.show_progress(self._job.stage, self._job.fraction)

    def _name_unreached(self, unreached: list[Unreached]) -> None:
        self._is_erased = True
        self.heading.setText("Erased, but not from every backup yet")
        self._explanation.setText(_UNREACHED)
        self.unreached.setPlainText("\n\n".join(f"{each.path}: {each.reason}" for each in unreached))
        self.unreached.show()
        self._warning.hide()
        self.progress.hide()
        self.only_informs()
        self.submit_button.setText("Close")
        set_role(self.submit_button, "primary")
        self.submit_button.setDefault(True)
