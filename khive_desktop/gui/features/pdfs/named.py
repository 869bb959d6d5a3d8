"""Attaches the PDFs that references name, and asks where those are that are not at their path."""

from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.api import pdfs
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.widgets import button, configured, label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted

_MOST_LISTED = 200


class NamedPdfsDialog(Dialog):
    """For the papers with these `ids`, or else all. With `problems`, the first try has been made."""

    def __init__(self, parent: QWidget, session: Session, ids: list[str] | None, problems: list[str]) -> None:
        super().__init__(parent, "Attach the PDFs that references name", "Attach", 520)
        self._session = session
        self._ids = ids
        self._folder: Path | None = None
        self.outcome = label("Looking…", wrap=True)
        self.problems = configured(QPlainTextEdit(), readOnly=True, accessibleName="Not attached", tabChangesFocus=True)
        self.body.addWidget(self.outcome)
        self.body.addWidget(self.problems, 1)
        self._look = button("Look in a folder…", self._ask_for_folder)
        self.footer.insertWidget(0, self._look)
        if problems:
            self._show_problems(0, problems)
        else:
            self.problems.hide()
            self._look.hide()
            self.background.spawn(self._count())

    async def submit(self) -> bool:
        attached, problems = await pdfs.attach_named(self._session, self._ids, self._folder)
        self._show_problems(attached, problems)
        return not problems

    async def _count(self) -> None:
        count = await pdfs.count_named(self._session)
        said = f"Papers without a PDF name {counted(count, 'file')} on this disk. They will be copied into the store."
        self.outcome.setText(said if count else "No paper without a PDF names one in its “file” property.")
        self.submit_button.setEnabled(count > 0)

    def _show_problems(self, attached: int, problems: list[str]) -> None:
        done = f"Attached {counted(attached, 'PDF')}. " if attached else ""
        advice = "Choose the bibliography's folder, or the one that the files have moved to."
        self.outcome.setText(f"{done}{counted(len(problems), 'PDF')} could not be attached. {advice}")
        self.problems.setPlainText("\n".join(problems[:_MOST_LISTED]))
        self.submit_button.setText("Try again")
        self.cancel_button.setText("Close")
        self.problems.show()
        self._look.show()

    def _ask_for_folder(self) -> None:
        def look_in(folder: Path) -> None:
            self._folder = folder
            self.submit_button.click()

        ask_for_folder(self, "Where are the PDFs?", look_in)
