"""Shows messages by thread, and sends one."""

from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.api import agents
from khive_desktop.gui.api import messages as api
from khive_desktop.gui.api.messages import Thread
from khive_desktop.gui.features.agents.messages.browser import Browser, Passage
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import configured, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import Note

_MOST_SHOWN = 500


def _said(note: Note, name: str) -> str:
    return value if isinstance(value := (note.properties or {}).get(name), str) else ""


class MessagesDialog(Browser[Thread]):
    reopened_by = "messages.show"
    if_empty = "No messages yet. Write one below: it stays in this store, where an agent can read it."

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Messages", "Send", pack="comm")
        self._owner = api.owner_name(session)
        self.cancel_button.setText("Close")
        self.to = QLineEdit(placeholderText="An agent's name")
        self.subject = QLineEdit()
        self.content = configured(QPlainTextEdit(), tabChangesFocus=True, maximumHeight=72)
        self.is_reply = configured(QCheckBox("Reply in the selected thread"), enabled=False)
        self.is_reply.toggled.connect(self._address)
        self.listing.moved.connect(lambda: self.is_reply.setEnabled(self.listing.current is not None))
        self.body.addLayout(row(self.field("To", self.to, "to"), self.field("Subject (optional)", self.subject)))
        self.body.addLayout(self.field("Message", self.content, "content"))
        self.footer.insertWidget(0, self.is_reply)
        self.background.spawn(self._offer_agents())
        self.to.setFocus()

    async def items(self) -> list[Thread]:
        return await api.threads(self.session, _MOST_SHOWN)

    def key(self, item: Thread) -> str:
        return item.id

    def row(self, item: Thread) -> Row:
        first = item.messages[-1]
        newest = item.messages[0]
        return Row(first.name or first.content, self._between(newest), when(newest.created_at))

    async def passages_of(self, item: Thread) -> list[Passage]:
        return [Passage(f"{self._between(note)} · {when(note.created_at)}", note.content) for note in item.messages]

    def _between(self, note: Note) -> str:
        names = (_said(note, end) or "unknown" for end in ("from_actor", "to_actor"))
        return " → ".join("You" if name == self._owner else name for name in names)

    def _address(self, is_reply: bool) -> None:
        if is_reply and (thread := self.listing.current):
            newest = thread.messages[0]
            sender = _said(newest, "from_actor")
            self.to.setText(_said(newest, "to_actor") if sender == self._owner else sender)

    async def _offer_agents(self) -> None:
        names = [agent.name for agent in await agents.known_agents(self.session)]
        self.to.setCompleter(QCompleter(names, self.to))

    async def submit(self) -> bool:
        await api.send(
            self.session,
            to=self.to.text(),
            subject=self.subject.text().strip(),
            content=self.content.toPlainText(),
            thread=self.listing.current if self.is_reply.isChecked() else None,
        )
        self.content.clear()
        self.subject.clear()
        return False
