"""What the dialogs of bulk changes share: a form above, and below it a preview that follows the typing."""

import asyncio
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLayout, QLineEdit, QWidget

from khive_desktop.gui.api import bulk as api
from khive_desktop.gui.api.properties import all_properties
from khive_desktop.gui.api.records import ids_of
from khive_desktop.gui.features.bulk.preview import Preview
from khive_desktop.gui.features.bulk.rows import ColumnBox, Rows
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.theme import GAP_L
from khive_desktop.gui.kit.widgets import STRETCH, announce, column, holder, label, row
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.property_types import Property
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json

_TYPING_SECONDS = 0.25
# Of more rows than this, the first are shown while the rest are worked out.
_FIRST_ROWS = 2000
_WIDTH = 820
_HEIGHT = 560
_TALL = 648


class Unfinished(InvalidInput):
    """A field has yet to be filled in, which is no fault until the button is pressed."""


def needed(text: str, field: str, request: str) -> str:
    if not text:
        raise Unfinished(request, field=field)
    return text


class BulkDialog(WorkingDialog):
    """A subclass names its `verb`, fills the form in `build`, and says in `arguments` what the form holds."""

    #: The change is made, and has filled the columns with these keys.
    filled = Signal(list)

    verb = ""
    title = ""
    action = ""
    #: Whether the form has a list of its own, which then gets more room than the preview.
    is_form_tall = False
    #: How many rows it needs to be of use.
    least_rows = 1

    def __init__(self, parent: QWidget, session: Session, *scopes: Rows) -> None:
        """The user chooses among `scopes`, from the first that has enough rows."""
        super().__init__(parent, session, self.title, 640)
        first = next((place for place, rows in enumerate(scopes) if len(rows.seqs) >= self.least_rows), 0)
        self.rows = scopes[first]
        self.scope = ChoiceBox(lambda place: self._turn_to(scopes[place]))
        self.scope.offer({place: rows.words for place, rows in enumerate(scopes)}, first)
        self.scope.setAccessibleName("Records to change")
        self.properties: dict[str, Property] = {}
        self._ids: list[str] = []
        self._is_done = False
        self.submit_button.setText(self.action)
        self._lines = column(gap=GAP_L)
        self._form = holder(self._lines)
        self.preview = Preview()
        self.summary = label(wrap=True)
        self.body.addWidget(self._form, 4 * self.is_form_tall)
        scope = self.scope if len(scopes) > 1 else label(self.rows.words, "muted")
        self.body.addLayout(row(label("Preview", "heading"), STRETCH, scope))
        self.body.addWidget(self.preview, 1)
        self.body.addWidget(self.summary)
        self.footer.insertLayout(0, self.progress_row, 2)
        self.build()
        self.resize(_WIDTH, _TALL if self.is_form_tall else _HEIGHT)
        self.refresh()

    def build(self) -> None:
        raise NotImplementedError

    def arguments(self) -> Json:
        """Those of the verb, but for the records."""
        raise NotImplementedError

    def remark(self, report: api.Report) -> str:
        """What the preview has to say beside the counts, after a space."""
        return ""

    def columns_filled(self) -> list[str]:
        """The table's keys of those that the change may have brought about."""
        return []

    def add_line(self, *fields: QLayout) -> None:
        line = row(gap=GAP_L)
        for each in fields:
            line.addLayout(each, 1)
            line.setAlignment(each, Qt.AlignmentFlag.AlignTop)
        self._lines.addLayout(line)

    def add_options(self, *options: QAbstractButton) -> None:
        self._lines.addLayout(row(*options, STRETCH, gap=GAP_L))
        for each in options:
            each.toggled.connect(self.refresh)

    def add_widget(self, widget: QWidget, stretch: int = 0) -> None:
        self._lines.addWidget(widget, stretch)

    def field(self, title: str, editor: QWidget, name: str = "") -> QLayout:
        if isinstance(editor, QLineEdit):
            editor.textChanged.connect(self.refresh)
        elif isinstance(editor, QComboBox):
            editor.currentTextChanged.connect(self.refresh)
        return super().field(title, editor, name)

    def column_box(self, *, has_fields: bool = True, is_editable: bool = False) -> ColumnBox:
        box = ColumnBox(self.rows, has_fields=has_fields, is_editable=is_editable)
        self.background.spawn(self._offer_properties(box))
        return box

    async def _offer_properties(self, box: ColumnBox) -> None:
        listed = await all_properties(self._session)
        self.properties = {each.property.name: each.property for each in listed}
        holders = {Substrate.ENTITY: "entities", Substrate.NOTE: "notes", Substrate.EDGE: "edges"}[self.rows.substrate]
        box.offer_properties(each.property.name for each in listed if getattr(each, holders))

    def _turn_to(self, rows: Rows) -> None:
        self.rows = rows
        self._ids = []
        self.start_over()

    def start_over(self) -> None:
        """The rows are others."""
        self.refresh()

    async def ids(self) -> list[str]:
        self._ids = self._ids or await ids_of(self._session, self.rows.seqs.tolist())
        return self._ids

    def refresh(self) -> None:
        if not self.background.is_running("submit"):
            self._job.cancel()
            self.background.latest("preview", self.look_ahead())

    async def look_ahead(self) -> None:
        await asyncio.sleep(_TYPING_SECONDS if self._ids else 0)
        ids = await self.ids()
        self.clear_refusals()
        try:
            if len(ids) > _FIRST_ROWS:
                await self._show_preview(ids[:_FIRST_ROWS], f"Of the first {_FIRST_ROWS:,}, ")
            await self._show_preview(ids)
        except KhiveError as error:
            self._show_fault(error)

    async def _show_preview(self, ids: list[str], lead: str = "") -> None:
        report = await self.work("Previewing", partial(api.preview, self._session, self.verb, ids, self.arguments()))
        self.rest("")
        self.preview.show_report(report)
        self._say(lead + self._account(report, "would change") + self.remark(report))

    def _show_fault(self, error: KhiveError) -> None:
        """It leaves the keyboard where the user is typing."""
        self.rest("")
        self.preview.empty()
        self.summary.setText(f"{error.reason.capitalize()}." if isinstance(error, Unfinished) else "")
        if not isinstance(error, Unfinished):
            typing_in = self.focusWidget()
            self.refuse(error)
            if typing_in:
                typing_in.setFocus()

    def _say(self, text: str) -> None:
        self.summary.setText(text)
        announce(self.summary, text)

    def _account(self, report: api.Report, happening: str) -> str:
        counts = [f"{counted(report['changed'], self.rows.substrate.label)} {happening}"]
        counts += [f"{report['unchanged']:,} unchanged"] if report["unchanged"] else []
        counts += [f"{report['refused']:,} cannot be changed"] if report["refused"] else []
        return f"{', '.join(counts)}."

    async def submit(self) -> bool:
        if self._is_done:
            return True
        arguments = self.arguments()
        self.background.cancel("preview")
        self._let_edit(False)
        try:
            report = await self.work(
                "Changing", partial(api.change, self._session, self.verb, await self.ids(), arguments)
            )
        except Exception:
            self._let_edit(True)
            self.rest("")
            raise
        self._session.say(self._account(report, "changed"))
        if report["changed"]:
            self.filled.emit(self.columns_filled())
        if report["refused"]:
            self._stay_for_refusals(report)
        return not report["refused"]

    def _let_edit(self, is_allowed: bool) -> None:
        self._form.setEnabled(is_allowed)
        self.scope.setEnabled(is_allowed)

    def _stay_for_refusals(self, report: api.Report) -> None:
        self._is_done = True
        self.rest("")
        self.preview.show_refusals(report)
        self._say(self._account(report, "changed"))
        self.submit_button.setText("Done")
        self.only_informs()
