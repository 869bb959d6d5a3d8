"""Exports: the choice of a format, with what it leaves out, then a place, progress, and what was written."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFileDialog, QFrame, QGridLayout, QRadioButton, QWidget

from khive_desktop.formats.registry import TITLES, WRITERS, Writer
from khive_desktop.gui.api import transfer as api
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.records import ids_of
from khive_desktop.gui.features.sources.transfer.additions import Additions, ties_of
from khive_desktop.gui.features.sources.transfer.scopes import Scope
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import Segments, column, label, show_text
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import SAMPLING
from khive_desktop.model.values import Json

_UNENCRYPTED = "An export is not encrypted: anyone who gets the files can read them."


class ExportDialog(WorkingDialog):
    def __init__(self, parent: QWidget, session: Session, scopes: Sequence[Scope], additions: Additions) -> None:
        super().__init__(parent, session, "Export", 680)
        self._additions = additions
        self._scopes = [None, *scopes]
        titles = ["Everything", *(scope.title for scope in scopes)]
        self._scope = Segments("What to export", titles, self._say_what_is_left_out)
        self.is_done = False
        self.submit_button.setText("Export…")
        self._formats = QButtonGroup(self)
        self._card = QFrame()
        self._card.setProperty("role", "card")
        grid = QGridLayout(self._card)
        grid.setContentsMargins(GAP_L, GAP_L, GAP_L, GAP_L)
        grid.setHorizontalSpacing(GAP_L)
        grid.setVerticalSpacing(GAP_M)
        grid.setColumnStretch(1, 1)
        for place, (name, each) in enumerate(WRITERS.items()):
            option = QRadioButton(TITLES[name])
            self._formats.addButton(option, place)
            option.setAccessibleDescription(each.purpose)
            grid.addWidget(option, place, 0)
            grid.addWidget(label(each.purpose, "muted"), place, 1)
        self._account = label(wrap=True, selectable=True)
        self._files = label(role="muted", wrap=True, selectable=True)
        self._account.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for the longest, so that the buttons stay where they are.
        self._account.setMinimumHeight(2 * self._account.fontMetrics().lineSpacing())
        self._files.hide()
        self.body.addWidget(self._scope, alignment=Qt.AlignmentFlag.AlignLeft)
        if not scopes:
            self._scope.hide()
        self.body.addLayout(column(self._card, additions, self._account, self._files, gap=GAP_M + GAP_S))
        self.body.addWidget(label(_UNENCRYPTED, "caution", wrap=True))
        self.footer.insertLayout(0, self.progress_row, 2)
        self._formats.idToggled.connect(self._say_what_is_left_out)
        self._formats.button(0).setChecked(True)
        self._formats.button(0).setFocus()

    def start_with_rows(self) -> None:
        self._scope.buttons[:2][-1].setChecked(True)
        workbook = self._formats.button(list(WRITERS).index("xlsx"))
        workbook.setChecked(True)
        workbook.setFocus()

    @property
    def _format(self) -> str:
        return list(WRITERS)[self._formats.checkedId()]

    async def submit(self) -> bool:
        if self.is_done:
            return True
        if (path := await self._ask_where()) is None:
            return False
        self._card.setEnabled(False)
        self._scope.setEnabled(False)
        try:
            exported = await self.work("Exporting", partial(self._export, path))
        except Exception:
            self._scope.setEnabled(True)
            self._card.setEnabled(True)
            self.rest("")
            raise
        self.is_done = True
        self.rest("")
        self.heading.setText(f"Exported: {TITLES[self._format]}")
        self._account.setText(f"{exported.summary} {SAMPLING}" if self._additions.has_estimates else exported.summary)
        show_text(self._files, "\n".join(filter(None, [*exported.files, exported.content_hash])))
        self._card.hide()
        self._additions.hide()
        self._scope.hide()
        self.submit_button.setText("Done")
        self.only_informs()
        self.adjustSize()
        return False

    async def _export(self, path: Path, job: Job) -> api.Exported:
        chosen: Json = {}
        takes_additions = WRITERS[self._format].takes_additions
        if scope := self._scopes[self._scope.current]:
            chosen["ids"] = await ids_of(self._session, scope.seqs.tolist())
            chosen["only_listed_edges"] = scope.only_listed_edges
            if scope.projected and takes_additions:
                chosen["ties"] = await ties_of(self._session, scope.projected)
        if takes_additions:
            chosen["columns"] = await self._additions.columns()
        return await api.export(self._session, path, self._format, job, **chosen)

    def _say_what_is_left_out(self) -> None:
        self._additions.setEnabled(WRITERS[self._format].takes_additions)
        self._account.setText(f"Leaves out {WRITERS[self._format].left_out(of_some=self._scope.current > 0)}.")

    async def _ask_where(self) -> Path | None:
        store = self._session.path
        suffix = WRITERS[self._format].suffix
        name = store.stem if store else "graph"
        picker = QFileDialog(self, "Export, unencrypted, to")
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if suffix:
            picker.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            picker.setNameFilter(f"{TITLES[self._format]} (*{suffix})")
            picker.setDefaultSuffix(suffix)
            picker.selectFile(name + suffix)
        else:
            picker.setFileMode(QFileDialog.FileMode.Directory)
            picker.setOption(QFileDialog.Option.ShowDirsOnly)
        answer: asyncio.Future[list[str]] = asyncio.get_running_loop().create_future()

        def take(is_accepted: int) -> None:
            if not answer.done():
                answer.set_result(picker.selectedFiles() if is_accepted else [])

        picker.finished.connect(take)
        picker.open()
        if not (chosen := await answer):
            return None
        return await asyncio.to_thread(_target, Path(chosen[0]), WRITERS[self._format], name)


def _target(chosen: Path, writer: Writer, name: str) -> Path:
    """Markdown goes into a new folder inside the chosen one."""
    if writer.takes == "pages":
        names = (f"{name} Markdown" if number == 1 else f"{name} Markdown {number}" for number in count(1))
        return next(chosen / each for each in names if not (chosen / each).exists())
    # The picker has asked about the one file only. If both are there, they are an earlier export.
    for other in writer.targets(chosen)[1:] if writer.suffix else ():
        if other.exists() and not chosen.exists():
            raise InvalidInput(f"the edges would replace {other.name}; choose another name")
    return chosen
