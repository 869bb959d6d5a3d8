"""Merges the selection."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import merging as api
from khive_desktop.gui.features.inbox.merge.editor import MergeEditor
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.theme import GAP_XL
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Endpoint, Node

_AROUND_THE_EDITOR = 150


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, records: Sequence[Endpoint]) -> None:
        members = [record for record in records if isinstance(record, Node)]
        width = min(260 + 270 * len(members), parent.window().width() - 2 * GAP_XL, 1200)
        super().__init__(parent, "Merge", "Merge", width)
        self._session = session
        self.editor = MergeEditor(session, self.background)
        self.body.addWidget(self.editor, 1)
        self.footer.insertWidget(0, label("Undo brings them all back", "muted"))
        self.editor.changed.connect(self._follow)
        self.editor.typing_ended.connect(self.submit_button.setFocus)
        self.editor.start(members)
        wanted = self.editor.height_wanted(self.minimumWidth() - 2 * GAP_XL) + _AROUND_THE_EDITOR
        self.resize(self.minimumWidth(), min(wanted, parent.window().height() - GAP_XL))
        self.submit_button.setFocus()

    def draft_fields(self) -> Fields:
        return self.editor.draft_fields()

    async def submit(self) -> bool:
        plan = self.editor.plan
        await api.merge(self._session, plan.as_merge())
        self._session.view.select([plan.members[plan.survivor].seq])
        return True

    def _follow(self) -> None:
        self.heading.setText(self.editor.plan.title)
        self.submit_button.setText(self.editor.plan.action)
        self.submit_button.setEnabled(not self.editor.is_refused)
