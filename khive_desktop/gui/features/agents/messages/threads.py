"""Shows messages by thread, and sends one."""

from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.features.agents.messages.browser import Browser
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import configured, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import Note
from khive_desktop.packs.comm.messages import latest_threads
from khive_desktop.runtime.identity import Actor
from khive_desktop.store.agents import known_agents

_MOST_SHOWN = 500

#: Its messages, newest first.
Thread = list[Note]


def _said(note: Note, name: str) -> str:
    return value if isinstance(value := (note.properties or {}).get(name), str) else ""


class MessagesDialog(Browser[Thread]):
    if_empty = "No messages yet. Write one below: it stays in this store, where an agent can read it."

    def __init__(self, parent: QWidget, session: Session) -> None:
        # By the id of the thread's newest message.
        self._thread_ids: dict[str, str] = {}
        super().__init__(parent, session, session.registry.runtime_of("comm").store, "Messages", "Send")
        self._owner = Actor.named(session.registry.identity.actor_id).id
        self.cancel_button.setText("Close")
        self.to, self.subject = QLineEdit(placeholderText="An agent's name"), QLineEdit()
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
        threads = await self.store.read(lambda reader: latest_threads(reader, _MOST_SHOWN))
        self._thread_ids |= {thread[0].id: thread_id for thread_id, thread in threads.items()}
        return list(threads.values())

    def key(self, item: Thread) -> str:
        return self._thread_ids[item[0].id]

    def row(self, item: Thread) -> Row:
        return Row(item[-1].name or item[-1].content, self._between(item[0]), when(item[0].created_at))

    async def passages_of(self, item: Thread) -> list[tuple[str, str]]:
        return [(f"{self._between(note)} · {when(note.created_at)}", note.content) for note in item]

    def _between(self, note: Note) -> str:
        names = (_said(note, end) or "unknown" for end in ("from_actor", "to_actor"))
        return " → ".join("You" if name == self._owner else name for name in names)

    def _address(self, is_reply: bool) -> None:
        if is_reply and (thread := self.listing.current):
            sender = _said(thread[0], "from_actor")
            self.to.setText(_said(thread[0], "to_actor") if sender == self._owner else sender)

    async def _offer_agents(self) -> None:
        self.to.setCompleter(QCompleter([agent.name for agent in await self.session.read(known_agents)], self.to))

    async def submit(self) -> bool:
        thread = self.listing.current if self.is_reply.isChecked() else None
        place = {"thread_id": self.key(thread), "namespace": thread[0].namespace} if thread else {}
        subject = self.subject.text().strip() or None
        await self.session.do(
            "comm.send", to=self.to.text(), content=self.content.toPlainText(), subject=subject, **place
        )
        self.content.clear()
        self.subject.clear()
        return False
