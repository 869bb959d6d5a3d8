"""Adds and removes tags on many records at once."""

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.api import editing as api
from khive_desktop.gui.api import records
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.filters import tag_counts
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import typed_list
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import counted, shortened

_TAGS_LISTED = 12
_HINT = "Separate tags with commas"


class TagDialog(Dialog):
    reopened_by = "edit.tag"

    def __init__(self, parent: QWidget, session: Session, nodes: Seqs) -> None:
        super().__init__(parent, f"Tag {counted(len(nodes), 'record')}", "Apply")
        self._session = session
        self._nodes = nodes
        self.add = QLineEdit(placeholderText=_HINT)
        self.remove = QLineEdit(placeholderText=_HINT)
        self.body.addLayout(self.field("Add", self.add, "add"))
        self.body.addLayout(self.field("Remove", self.remove, "remove"))
        held = tag_counts(session.graph.nodes.tags[session.graph.nodes.locate(nodes)])
        if listed := [f"{shortened(tag)} ({count:,})" for tag, count in held.items()][:_TAGS_LISTED]:
            self.body.addWidget(label(f"Now tagged: {', '.join(listed)}", "muted", wrap=True))
        self.add.setFocus()

    async def submit(self) -> bool:
        add = typed_list(self.add.text())
        remove = typed_list(self.remove.text())
        if not (add or remove):
            raise InvalidInput("type a tag to add or to remove", field="add")
        ids = await records.ids_of(self._session, self._nodes.tolist())
        # The status bar shows its progress and its outcome.
        self._session.background.spawn(api.tag(self._session, ids, add=add, remove=remove))
        return True
