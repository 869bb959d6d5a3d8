"""The dialogs that add an entity or a note."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.api import editing as api
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.kind_box import kind_box
from khive_desktop.gui.kit.widgets import configured, label, row, show_text
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Endpoint, counted, kind_word, quoted

_LOOK_ALIKES = 3
_KIND_WIDTH = 170
_MADE_ELSEWHERE = ("highlight", "task", "message", "memory", "commit", "issue", "pull_request")


class EntityDialog(Dialog):
    """`then` is given the new entity's seq and kind."""

    reopened_by = "edit.create"

    def __init__(self, parent: QWidget, session: Session, kind: str, then: Callable[[int, str], None]) -> None:
        super().__init__(parent, "New entity", "Add", 500)
        self._session = session
        self._then = then
        self.name = QLineEdit()
        self.kind = WordBox("kind").offer_kinds(session.ontology, session.graph.vocabulary, kind)
        self.kind.setFixedWidth(_KIND_WIDTH)
        self.description = configured(QPlainTextEdit(), tabChangesFocus=True, maximumHeight=96)
        self.look_alikes = label(role="caution", wrap=True)
        self.look_alikes.hide()
        first = row(self.field("Name", self.name, "name"), self.field("Kind", self.kind, "kind"))
        first.setStretch(0, 1)
        self.body.addLayout(first)
        self.body.addWidget(self.look_alikes)
        self.body.addLayout(self.field("Description (optional)", self.description, "description"))
        self.name.textChanged.connect(lambda name: self.background.latest("alike", self._warn(name)))
        self.name.setFocus()

    async def submit(self) -> bool:
        entity = await api.add_entity(
            self._session,
            kind=self.kind.word,
            name=self.name.text().strip(),
            description=self.description.toPlainText().strip(),
        )
        self._then(entity.seq, kind_word(entity))
        return True

    async def _warn(self, name: str) -> None:
        kind = self.kind.word
        alike = await api.look_alikes(self._session, name, kind, _LOOK_ALIKES)
        listed = ", ".join(f"{quoted(entity)} ({kind_word(entity)})" for entity in alike)
        show_text(self.look_alikes, f"You already have {listed}." if alike else "")


class NoteDialog(Dialog):
    reopened_by = "edit.annotate"

    def __init__(self, parent: QWidget, session: Session, about: Sequence[Endpoint]) -> None:
        super().__init__(parent, "Add a note", "Add", 520)
        self.heading.setText(f"A note on {quoted(about[0]) if len(about) == 1 else counted(len(about), 'record')}")
        self._session = session
        self._about = about
        self.content = configured(QPlainTextEdit(), tabChangesFocus=True, maximumHeight=160)
        self.name = QLineEdit()
        kinds = [kind for kind in session.ontology.note_kinds if kind not in _MADE_ELSEWHERE]
        self.kind = kind_box(kinds, "observation", of_notes=True)
        self.body.addLayout(self.field("Note", self.content, "content"))
        rest = row(self.field("Title (optional)", self.name, "name"), self.field("Kind", self.kind, "kind"))
        rest.setStretch(0, 1)
        self.body.addLayout(rest)
        self.footer.insertWidget(0, label("Ctrl+Enter adds it", "muted"))
        self.content.setFocus()

    async def submit(self) -> bool:
        note = await api.add_note(
            self._session,
            self._about,
            kind=self.kind.currentText(),
            name=self.name.text().strip(),
            content=self.content.toPlainText(),
        )
        self._session.view.reveal([note.seq, *(record.seq for record in self._about)])
        return True
