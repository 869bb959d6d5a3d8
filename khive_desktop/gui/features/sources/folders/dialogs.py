"""A folder's report, and the question before it is removed."""

from PySide6.QtWidgets import QPlainTextEdit, QRadioButton, QWidget

from khive_desktop.gui.api import folders as api
from khive_desktop.gui.api.folders import Folder, Report
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.session import Session

_MOST_LINES = 2000


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Folder, standing: str, report: Report) -> None:
        super().__init__(parent, folder.name, "Close", 600)
        self.only_informs()
        self.body.addWidget(label(folder.path, "muted", wrap=True, selectable=True))
        self.body.addWidget(label(standing, wrap=True))
        self._list("Problems", report.problems)
        self._list("Passed over" if folder.holds == "pages" else "Remarks", report.passed_over)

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
        self._session = session
        self._folder = folder
        given = "pages" if folder.holds == "pages" else "papers"
        self.delete = QRadioButton(f"Delete its {given} from the store")
        self.keep = QRadioButton(f"Keep its {given}, and only stop watching")
        self.delete.setChecked(True)
        self.body.addWidget(self.delete)
        if folder.status == "watched":
            self.body.addWidget(self.keep)
        advice = "Entities that you have added to stay. No file is touched, and Undo brings it all back."
        self.body.addWidget(label(advice, "muted", wrap=True))

    async def submit(self) -> bool:
        await api.remove(self._session, self._folder, keep_pages=self.keep.isChecked())
        return True
