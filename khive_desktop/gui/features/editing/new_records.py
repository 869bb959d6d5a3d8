"""The dialogs that add an entity or a note."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import configured, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Endpoint, counted, quoted
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.store.tables import ENTITIES, NOTES

_LOOK_ALIKES = 3
_MADE_ELSEWHERE = ("task", "message", "memory", "commit", "issue", "pull_request")


def kind_box(kinds: Sequence[str], chosen: str, *, of_notes: bool = False) -> QComboBox:
    box = QComboBox()
    for kind in kinds:
        box.addItem(theme.kind_icon(kind, is_note=of_notes), kind)
    box.setCurrentText(chosen)
    return box


class EntityDialog(Dialog):
    """`then` is given the new entity's seq and kind."""

    def __init__(self, parent: QWidget, session: Session, kind: str, then: Callable[[int, str], None]) -> None:
        super().__init__(parent, "New entity", "Add")
        self._session, self._then = session, then
        self.name, self.kind = QLineEdit(), kind_box(session.ontology.entity_kinds, kind)
        self.description = configured(QPlainTextEdit(), tabChangesFocus=True, maximumHeight=96)
        self.look_alikes = label(role="caution", wrap=True)
        self.look_alikes.hide()
        self.body.addLayout(first := row(self.field("Name", self.name, "name"), self.field("Kind", self.kind, "kind")))
        first.setStretch(0, 1)
        self.body.addWidget(self.look_alikes)
        self.body.addLayout(self.field("Description (optional)", self.description, "description"))
        self.name.textChanged.connect(lambda name: self.background.latest("alike", self._warn(name)))
        self.name.setFocus()

    async def submit(self) -> bool:
        kind, description = self.kind.currentText(), self.description.toPlainText().strip() or None
        fields = {"name": self.name.text().strip(), "description": description, "properties": fitted_to(kind, None)}
        made = await self._session.do("create", kind=kind, **fields)
        self._then((await self._session.read(lambda reader: reader.find(made["id"], [ENTITIES]))).seq, kind)
        return True

    async def _warn(self, name: str) -> None:
        kind = self.kind.currentText()
        alike = await self._session.read(lambda reader: look_alikes(reader, name, kind, _LOOK_ALIKES))
        listed = ", ".join(f"{quoted(entity)} ({entity.kind})" for entity in alike)
        show_text(self.look_alikes, listed and f"You already have {listed}.")


class NoteDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, about: Sequence[Endpoint]) -> None:
        super().__init__(parent, "Add a note", "Add", 520)
        self.heading.setText(f"A note on {quoted(about[0]) if len(about) == 1 else counted(len(about), 'record')}")
        self._session, self._about = session, about
        self.content, self.name = configured(QPlainTextEdit(), tabChangesFocus=True, maximumHeight=160), QLineEdit()
        kinds = [kind for kind in session.ontology.note_kinds if kind not in _MADE_ELSEWHERE]
        self.kind = kind_box(kinds, "observation", of_notes=True)
        self.body.addLayout(self.field("Note", self.content, "content"))
        rest = row(self.field("Title (optional)", self.name, "name"), self.field("Kind", self.kind, "kind"))
        rest.setStretch(0, 1)
        self.body.addLayout(rest)
        self.footer.insertWidget(0, label("Ctrl+Enter adds it", "muted"))
        self.content.setFocus()

    async def submit(self) -> bool:
        made = await self._session.do(
            "create",
            kind=self.kind.currentText(),
            content=self.content.toPlainText(),
            name=self.name.text().strip() or None,
            annotates=[record.id for record in self._about],
            namespace=self._about[0].namespace,
        )
        note = await self._session.read(lambda reader: reader.find(made["id"], [NOTES]))
        self._session.view.reveal([note.seq, *(record.seq for record in self._about)])
        return True
