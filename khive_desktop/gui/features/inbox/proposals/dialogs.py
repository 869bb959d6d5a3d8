"""The dialogs that a decision may need: a comment, or a stored entity to use."""

from collections.abc import Awaitable, Callable

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.api.search import find_nodes
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.finding import Results
from khive_desktop.gui.kit.widgets import label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, shortened


class CommentDialog(Dialog):
    """Asks for the words that go to the agent with a decision."""

    def __init__(
        self, parent: QWidget, title: str, action: str, prompt: str, send: Callable[[str], Awaitable[object]]
    ) -> None:
        super().__init__(parent, title, action, 500)
        self._send = send
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setMaximumHeight(140)
        self.body.addLayout(self.field(prompt, self.text, "comment"))
        self.footer.insertWidget(0, label("Ctrl+Enter sends it", "muted"))
        self.text.setFocus()

    async def submit(self) -> bool:
        if not (comment := self.text.toPlainText().strip()):
            raise InvalidInput("write what the agent should know", field="comment")
        await self._send(comment)
        return True


class SwapDialog(Dialog):
    """Finds a stored entity to use in place of a proposed one, or of an edge's end."""

    def __init__(
        self, parent: QWidget, session: Session, name: str, use: Callable[[Entity], None], *, is_new: bool = True
    ) -> None:
        super().__init__(parent, "Use an entity that you have", "Use it", 540)
        self.heading.setText(f"In place of {'the new ' if is_new else ''}“{shortened(name)}”")
        self._session = session
        self._use = use
        self.search = QLineEdit()
        self.results = Results(self.search)
        self.results.setFixedHeight(260)
        self.body.addLayout(self.field("Use", self.search))
        self.body.addWidget(self.results)
        self.submit_button.hide()
        self.results.picked.connect(self._take)
        self.search.textChanged.connect(lambda query: self.background.latest("find", self._find(query)))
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
