"""The preview of a Zotero library or a bibliography that is to be followed."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFrame, QPlainTextEdit, QWidget

from khive_desktop.gui.api import libraries as api
from khive_desktop.gui.api.libraries import Preview
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.theme import GAP_L, GAP_S
from khive_desktop.gui.kit.widgets import ElidedLabel, button, column, configured, label, row, show_text
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.choices import Holds
from khive_desktop.model.errors import Cancelled, KhiveError
from khive_desktop.model.records import counted

_COUNTED = {"zotero": ("Items", "Authors", "Notes", "Highlights", "PDFs"), "bibliography": ("Items", "Authors")}
_PROMISES = {
    "zotero": "Collections become tags. Zotero may stay open, and is never written to.",
    "bibliography": "Nothing is ever written into the file.",
}
_MOST_LINES = 500
_LINES_IN_SIGHT = 6


class LibraryDialog(WorkingDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path, holds: Holds) -> None:
        is_zotero = holds == "zotero"
        super().__init__(parent, session, "Watch Zotero" if is_zotero else f"Watch {path.name}", 600)
        self._path = path
        self._is_zotero = is_zotero
        self.place = ElidedLabel()
        self.other_button = button(
            "Another folder…", lambda: ask_for_folder(self, "Zotero's data folder", self._turn_to)
        )
        self.counts = {noun: label("–", "subtitle") for noun in _COUNTED[holds]}
        self.outcome = label(role="strong", wrap=True)
        self.remarks = configured(QPlainTextEdit(readOnly=True), accessibleName="Remarks", tabChangesFocus=True)
        self.remarks.setFixedHeight((_LINES_IN_SIGHT + 1) * self.remarks.fontMetrics().lineSpacing())
        self.follow = configured(QCheckBox("Keep following its changes"), checked=True)

        place = row(self.place, self.other_button)
        place.setStretch(0, 1)
        card = QFrame()
        card.setProperty("role", "card")
        counts = (column(count, label(noun, "muted"), gap=0) for noun, count in self.counts.items())
        card.setLayout(row(*counts, margin=GAP_L))
        self.body.addLayout(place)
        self.body.addLayout(column(self.progress_row, card, gap=GAP_S))
        for widget in (self.outcome, self.remarks, self.follow, label(_PROMISES[holds], "muted", wrap=True)):
            self.body.addWidget(widget)
        self.other_button.setVisible(is_zotero)
        self.follow.toggled.connect(self._name_the_action)
        self._name_the_action()
        self._turn_to(path)

    def refuse(self, error: KhiveError) -> None:
        if not isinstance(error, Cancelled):
            self.rest("")
            self.other_button.setEnabled(True)
            super().refuse(error)

    def _name_the_action(self) -> None:
        self.submit_button.setText("Watch" if self.follow.isChecked() else "Import")

    def _turn_to(self, path: Path) -> None:
        self._path = path
        self.place.set_whole(str(path))
        self.clear_refusals()
        self.submit_button.setEnabled(False)
        self.remarks.hide()
        show_text(self.outcome, "")
        for count in self.counts.values():
            count.setText("–")
        self.background.latest("preview", self._look())

    async def _look(self) -> None:
        self._show(await self.work("Reading", lambda job: api.preview(self._session, self._path, job)))
        self.rest("New to the store")
        self.submit_button.setEnabled(True)
        self.submit_button.setFocus()

    def _show(self, preview: Preview) -> None:
        for noun, count in self.counts.items():
            count.setText(f"{preview.counts.get(noun, 0):,}")
        others = [f"{counted(count, 'item')} {fate}." for fate, count in preview.others.items() if count]
        show_text(self.outcome, " ".join([preview.to_copy, *others] if self._is_zotero else others))
        lines = preview.remarks
        more = [f"… and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
        self.remarks.setPlainText("\n".join([*lines[:_MOST_LINES], *more]))
        self.remarks.setVisible(bool(lines))

    async def submit(self) -> bool:
        self.other_button.setEnabled(False)
        follow = self.follow.isChecked()
        await self.work("Reading", lambda job: api.add(self._session, self._path, job, follow=follow))
        return True
