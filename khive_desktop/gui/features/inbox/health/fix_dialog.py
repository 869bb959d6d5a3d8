"""Shows what a fix would change, and makes it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QAbstractItemView, QRadioButton, QWidget

from khive_desktop.gui.api import health as api
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.health import Finding, FixChange, FixRequest, RuleResult
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import column, label, sentence, without_mnemonics
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import counted, shortened

_ICONS = {"delete": "trash-can-outline", "reverse": "swap-horizontal", "loosen": "link-variant"}
_ROWS_IN_SIGHT = 10


def _change_row(change: FixChange) -> Row:
    if change.refusal:
        icon = theme.icon("cancel", theme.current().danger)
        return Row(f"Not possible: {sentence(change.refusal)} ({change.summary})", "", icon=icon)
    return Row(change.summary, "", icon=theme.icon(_ICONS.get(change.action, "pencil-outline")))


class FixDialog(Dialog):
    """The preview is a dry run, and the act is refused if it would differ from that."""

    def __init__(self, parent: QWidget, session: Session, rule: RuleResult, findings: Sequence[Finding]) -> None:
        super().__init__(parent, f"Fix: {shortened(rule.title)}", "Fix", 640)
        self._session = session
        self._job = Job()
        self._plan = ""
        is_all = len(findings) == len(rule.findings)
        self._request = FixRequest(rule.id, None if is_all else [each.id for each in findings])
        self.outlook = label(role="muted", wrap=True)
        self.changes = LazyList("Changes", _change_row)
        self.changes.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.changes.setProperty("role", "boxed")
        fixes = findings[0].fixes if len(findings) == 1 else ()
        self.choices = [QRadioButton(without_mnemonics(fix.summary)) for fix in fixes if len(fixes) > 1]
        for place, choice in enumerate(self.choices):
            choice.setChecked(place == 0)
            choice.toggled.connect(partial(self._chosen, place))
        self.body.addLayout(column(*self.choices, self.changes, self.outlook))
        self.changes.setVisible(not self.choices)
        # Sized ahead of the preview, so that the buttons stay where they are.
        rows = min(sum(1 for each in findings if each.fixes), _ROWS_IN_SIGHT)
        self.changes.setFixedHeight(rows * (self.fontMetrics().height() + theme.GAP_M + theme.GAP_S) + theme.GAP_S)
        self.finished.connect(self._stop)
        self._chosen(0, True)

    def _stop(self) -> None:
        self._job.cancel()

    def _chosen(self, choice: int, is_on: bool) -> None:
        if is_on:
            self._request = self._request._replace(choice=choice)
            self.background.latest("preview", self._preview())

    async def _preview(self) -> None:
        self.submit_button.setEnabled(False)
        self.outlook.setText("Working out what would change…")
        self._stop()
        self._job = Job()
        try:
            preview = await api.preview_fix(self._session, self._request, self._job)
        finally:
            self.outlook.setText("")
        self._plan = preview.plan
        count = len(preview.changes)
        refused = len(preview.refused)
        self.changes.replace(preview.refused + preview.changes)
        self.changes.setVisible(bool(refused) or not self.choices)
        left = f" {refused:,} cannot be made." if refused else ""
        made = f"{counted(count, 'change')}, in one step that Undo takes back."
        self.outlook.setText((made if count else "There is nothing to change.") + left)
        self.submit_button.setEnabled(bool(count))

    async def submit(self) -> bool:
        self._job = Job()
        try:
            await api.fix(self._session, self._request, self._plan, self._job)
        except Conflict:
            await self._preview()
            raise
        return True
