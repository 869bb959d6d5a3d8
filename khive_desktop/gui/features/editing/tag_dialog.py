"""Adds and removes tags on many records at once."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.filters import tag_counts
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import typed_list
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import counted, shortened
from khive_desktop.store import browsing

_TAGS_LISTED = 12


class TagDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, nodes: Seqs) -> None:
        super().__init__(parent, f"Tag {counted(len(nodes), 'record')}", "Apply")
        self._session, self._nodes = session, nodes
        self.add, self.remove = (QLineEdit(placeholderText="Separate tags with commas") for _ in range(2))
        self.body.addLayout(self.field("Add", self.add, "add"))
        self.body.addLayout(self.field("Remove", self.remove, "remove"))
        held = tag_counts(session.graph.nodes.tags[session.graph.nodes.locate(nodes)])
        if listed := [f"{shortened(tag)} ({count:,})" for tag, count in held.items()][:_TAGS_LISTED]:
            self.body.addWidget(label(f"Now tagged: {', '.join(listed)}", "muted", wrap=True))
        self.add.setFocus()

    async def submit(self) -> bool:
        add, remove = typed_list(self.add.text()), typed_list(self.remove.text())
        if not (add or remove):
            raise InvalidInput("type a tag to add or to remove", field="add")
        ids = await self._session.read(partial(browsing.ids_of, seqs=self._nodes.tolist()))
        # The status bar shows its progress and its outcome.
        self._session.background.spawn(self._session.do("desktop.tag", ids=ids, add=add, remove=remove))
        return True
