"""The dialogs that a decision may need: a comment, an edit, or a stored entity to use."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.finding import Results, find_nodes
from khive_desktop.gui.panes.inspector.fields import GrowingEdit
from khive_desktop.gui.review.draft import Draft
from khive_desktop.gui.session import Session
from khive_desktop.gui.widgets import STRETCH, column, holder, label, scrolling
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, shortened

_MOST_FIELDS = 200


class CommentDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, prompt: str, send: Callable[[str], Awaitable[object]]) -> None:
        super().__init__(parent, title, "Send", 500)
        self._send, self.text = send, QPlainTextEdit(tabChangesFocus=True)
        self.text.setMaximumHeight(140)
        self.body.addLayout(self.field(prompt, self.text, "comment"))
        self.footer.insertWidget(0, label("Ctrl+Enter sends it", "muted"))
        self.text.setFocus()

    async def submit(self) -> bool:
        if not (comment := self.text.toPlainText().strip()):
            raise InvalidInput("write what the agent should know", field="comment")
        await self._send(comment)
        return True


class EditDialog(Dialog):
    def __init__(self, parent: QWidget, draft: Draft, approve: Callable[[Draft], Awaitable[object]]) -> None:
        super().__init__(parent, "Edit and approve", "Approve", 540)
        self._draft, self._approve = draft, approve
        fields, form = draft.fields()[:_MOST_FIELDS], column()
        self.editors = {
            each.path: GrowingEdit(one_line=each.path[-1] not in ("description", "content")) for each in fields
        }
        for each in fields:
            self.editors[each.path].setPlainText(each.text)
            form.addLayout(self.field(each.title, self.editors[each.path], repr(each.path)))
        self.body.addWidget(scrolling(holder(column(form, STRETCH))), 1)
        self.footer.insertWidget(0, label("Ctrl+Enter approves", "muted"))
        self.resize(self.minimumWidth(), min(190 + 68 * len(fields), parent.window().height() - 80))
        first = next(iter(self.editors.values()))
        first.setFocus()
        first.selectAll()

    async def submit(self) -> bool:
        typed = {path: editor.text() for path, editor in self.editors.items()}
        await self._approve(
            replace(self._draft, retyped={p: t for p, t in typed.items() if t != self._draft.text_at(p)})
        )
        return True


class SwapDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, name: str, use: Callable[[Entity], None]) -> None:
        super().__init__(parent, "Use an entity that you have", "Use it", 540)
        self.heading.setText(f"In place of the new “{shortened(name)}”")
        self._session, self._use = session, use
        self.search = QLineEdit()
        self.results = Results(self.search)
        self.results.setFixedHeight(260)
        self.body.addLayout(self.field("Use", self.search))
        self.body.addWidget(self.results)
        self.submit_button.hide()
        self.results.picked.connect(self._take)
        self.search.textChanged.connect(lambda query: self.tasks.latest("find", self._find(query)))
        self.search.setText(name)
        self.search.selectAll()
        self.search.setFocus()

    async def _find(self, query: str) -> None:
        hits = await find_nodes(self._session, query, 12, 0)
        self.results.start_over()
        for hit in hits:
            if isinstance(hit.node, Entity):
                self.results.add_hit(hit)
        self.results.finish("Nothing matches.")

    def _take(self, entity: Entity) -> None:
        self._use(entity)
        self.accept()
