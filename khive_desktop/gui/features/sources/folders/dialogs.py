"""A folder's report, and the question before it is removed."""

from PySide6.QtWidgets import QPlainTextEdit, QRadioButton, QWidget

from khive_desktop.folders.words import problem_lines
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import Folder

_MOST_LINES = 2000


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Folder, standing: str, report: Json | None) -> None:
        super().__init__(parent, folder.name, "Close", 600)
        self.only_informs()
        self.body.addWidget(label(folder.path, "muted", wrap=True, selectable=True))
        self.body.addWidget(label(standing, wrap=True))
        if report:
            self._list("Problems", problem_lines(report))
            self._list("Passed over", [f"{each['file']}: {each['reason']}" for each in report["passed_over"]])

    def _list(self, title: str, lines: list[str]) -> None:
        if lines:
            listed = QPlainTextEdit(readOnly=True)
            more = [f"… and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
            listed.setPlainText("\n".join([*lines[:_MOST_LINES], *more]))
            listed.setFixedHeight(min(2 * len(lines) + 1, 9) * listed.fontMetrics().lineSpacing())
            self.body.addLayout(self.field(f"{title}  {len(lines):,}", listed))


class RemoveDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, folder: Folder) -> None:
        super().__init__(parent, f"Remove {folder.name}?", "Remove")
        self._session, self._folder = session, folder
        self.delete = QRadioButton("Delete its pages from the store")
        self.keep = QRadioButton("Keep its pages, and only stop watching")
        self.delete.setChecked(True)
        self.body.addWidget(self.delete)
        if folder.status == "watched":
            self.body.addWidget(self.keep)
        advice = "Entities that you have added to stay. No file is touched, and Undo brings it all back."
        self.body.addWidget(label(advice, "muted", wrap=True))

    async def submit(self) -> bool:
        await self._session.do("desktop.remove_folder", id=self._folder.id, keep=self.keep.isChecked())
        return True
