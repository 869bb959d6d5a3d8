"""Imports files: a preview of what would happen, progress, and then the account of what did."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLayout, QPlainTextEdit, QProgressBar, QWidget

from khive_desktop.formats.suffixes import RECORDS as ARCHIVE_SUFFIXES
from khive_desktop.formats.suffixes import TABLES as TABLE_SUFFIXES
from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.dialogs.new_records import kind_box
from khive_desktop.gui.session import Job, Session
from khive_desktop.gui.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.widgets import STRETCH, column, configured, empty_out, holder, label, row
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json

IMPORTED_FILES = [
    f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
    for name, suffixes in (
        ("Tables and archives", (*TABLE_SUFFIXES, *ARCHIVE_SUFFIXES)),
        ("Tables of nodes or edges", TABLE_SUFFIXES),
        ("khive-kg archives", ARCHIVE_SUFFIXES),
    )
]
_ENCODINGS = {
    "UTF-8": None,
    "UTF-16": "utf-16",
    "Western (Windows)": "cp1252",
    "Western (Mac)": "mac-roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Chinese (GB)": "gb18030",
    "Chinese (Big5)": "big5",
    "Japanese": "cp932",
    "Korean": "cp949",
}
_CONFLICTS = {"Refuse the import": "error", "Keep mine": "skip", "Take the archive's": "update"}
_PROBLEMS_LISTED = 2000


def _choices(values: dict[str, Any]) -> QComboBox:
    box = QComboBox()
    for title, value in values.items():
        box.addItem(title, value)
    return box


class ImportDialog(Dialog):
    """`report` is the preview until `is_done`, and then the real account."""

    def __init__(self, parent: QWidget, session: Session, paths: list[Path]) -> None:
        super().__init__(parent, "Import", "Import", 660)
        self._session, self._paths = session, paths
        self._job = Job()
        self.report: Json | None = None
        self.is_done = False
        self._files = " and ".join(shortened(p.name) for p in paths) if len(paths) < 3 else counted(len(paths), "file")
        self.heading.setText(f"Import {self._files}")
        self.kind = kind_box(session.ontology.entity_kinds, "concept")
        self.encoding, self.on_conflict = _choices(_ENCODINGS), _choices(_CONFLICTS)
        self.state, self.bar = label(role="heading"), QProgressBar(textVisible=False)
        self.problems = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._counts = QGridLayout(card := configured(QFrame(), minimumHeight=104))
        self._counts.setContentsMargins(GAP_L, GAP_M + GAP_S, GAP_L, GAP_M + GAP_S)
        card.setProperty("role", "card")
        self._options = holder(self._option_row())
        self.body.addWidget(self._options)
        self.body.addLayout(column(row(self.state, self.bar), card, gap=GAP_S))
        self.body.addLayout(self.field("Rows left out, and why", self.problems))
        for box in (self.kind, self.encoding, self.on_conflict):
            box.currentIndexChanged.connect(self._preview)
        self._unsubscribe = session.progressed.subscribe(self._show_progress)
        self.finished.connect(self._abandon)
        self.submit_button.setFocus()
        self._preview()

    async def submit(self) -> bool:
        if self.is_done:
            return True
        self.tasks.cancel("preview")
        self._options.setEnabled(False)
        try:
            await self._run(dry_run=False)
        except Exception:
            self._options.setEnabled(True)
            raise
        self.is_done = True
        self.heading.setText(f"Imported {self._files}")
        self.submit_button.setText("Done")
        self._options.hide()
        self.only_informs()
        return False

    def _abandon(self) -> None:
        self._job.cancel()
        self._unsubscribe()

    def _option_row(self) -> QLayout:
        suffixes, options = {path.suffix.lower() for path in self._paths}, row(gap=GAP_L)
        if suffixes & set(TABLE_SUFFIXES):
            options.addLayout(self.field("Kind of rows that name none", self.kind, "kind"))
            options.addLayout(self.field("Encoding", self.encoding))
        if suffixes & set(ARCHIVE_SUFFIXES):
            options.addLayout(self.field("If a record is already here", self.on_conflict))
        return row(options, STRETCH)

    def _preview(self) -> None:
        self.clear_refusals()
        self.tasks.latest("preview", self._run(dry_run=True))

    async def _run(self, *, dry_run: bool) -> None:
        self._job.cancel()
        job = self._job = Job()
        self._show(None, "Looking through the files" if dry_run else "Importing")
        self.bar.setValue(0)
        self.bar.show()
        try:
            report = await self._session.do(
                "desktop.import",
                job,
                paths=[str(path) for path in self._paths],
                kind=self.kind.currentText(),
                encoding=self.encoding.currentData(),
                on_conflict=self.on_conflict.currentData(),
                dry_run=dry_run,
            )
        except Exception:
            self._show(None, "Nothing was imported")
            raise
        self._show(report, "Preview: nothing is written yet" if dry_run else "One step, which Undo takes back")

    def _show_progress(self) -> None:
        if self.bar.isVisible() and self._job.stage:
            self.state.setText(self._job.stage)
            self.bar.setValue(round(100 * self._job.fraction))

    def _show(self, report: Json | None, state: str) -> None:
        self.report = report
        self.state.setText(state)
        self.bar.hide()
        empty_out(self._counts)
        self.problems.clear()
        self.problems.setPlaceholderText("None" if report else "")
        if report is None:
            return
        right = Qt.AlignmentFlag.AlignRight
        for line, name in enumerate(("entities", "edges"), 1):
            self._counts.addWidget(label(name.capitalize(), "strong"), line, 0)
            for place, (fate, count) in enumerate(report[name].items(), 1):
                role = "muted" if not count else "caution" if fate == "skipped" else ""
                self._counts.addWidget(label(f"{count:,}", role), line, place, right)
        for place, fate in enumerate(report["entities"], 1):
            self._counts.addWidget(label(fate.capitalize(), "muted"), 0, place, right)
        problems = report["problems"]
        lines = [warning for archive in report.get("archives", ()) for warning in archive.get("warnings", ())]
        lines += (f"{Path(p['file']).name}, line {p['line']:,}: {p['reason']}" for p in problems[:_PROBLEMS_LISTED])
        if len(problems) > _PROBLEMS_LISTED:
            lines.append(f"… and {len(problems) - _PROBLEMS_LISTED:,} more")
        self.problems.setPlainText("\n".join(lines))
