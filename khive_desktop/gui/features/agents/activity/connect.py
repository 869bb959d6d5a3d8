"""The dialog that gives an agent's configuration, lists the agents seen, and sets their trust."""

from collections.abc import Awaitable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.api import agents as api
from khive_desktop.gui.api.agents import UNATTRIBUTED, Agent, agent_name
from khive_desktop.gui.api.serving import Serving
from khive_desktop.gui.features.agents.activity import configuration
from khive_desktop.gui.features.agents.activity.polling import Poll
from khive_desktop.gui.features.agents.activity.wording import agent_title
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Segments,
    button,
    column,
    configured,
    holder,
    label,
    row,
    scrolling,
    sentence,
    set_role,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.errors import Conflict, InvalidInput, KhiveError

TITLE = "Connect an agent"
_INTRODUCTION = (
    "An agent can read this store and propose changes while it is unlocked, or its key is in the keyring. "
    "What it reads may go to the company that runs it."
)
_TRUST = (
    "A trusted agent edits without asking, and History can undo each edit. It still cannot approve, undo, erase or "
    "touch files. A name is no password: this guards against mistakes only."
)


class _AgentRow(QWidget):
    def __init__(self, dialog: "ConnectDialog", name: str) -> None:
        super().__init__()
        title = ElidedLabel("strong")
        self.seen = label(role="muted")
        title.set_whole(agent_title(name))
        self.trust = configured(QCheckBox("Trusted"), accessibleName=f"Trust {agent_title(name)}")
        self.trust.clicked.connect(lambda checked: dialog.set_trust(name, checked))
        if name == UNATTRIBUTED:
            configured(self.trust, enabled=False, toolTip="Only an agent with a name can be trusted")
        line = row(title, self.seen, self.trust, gap=GAP_L)
        line.setStretch(0, 1)
        self.setLayout(line)

    def show_agent(self, agent: Agent) -> None:
        self.seen.setText(f"seen {when(agent.last_seen)}" if agent.last_seen else "not seen yet")
        self.trust.setChecked(agent.trusted)


class ConnectDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, serving: Serving) -> None:
        super().__init__(parent, TITLE, "Done", 620)
        self._session = session
        self._serving = serving
        self._rows: dict[str, _AgentRow] = {}
        self._unsaved = 0
        self.only_informs()
        if session.path is None:
            advice = "Agents cannot reach the sample, which lives only in this window. Create or open a store first."
            self.body.addWidget(label(advice, wrap=True))
            return
        self.name = QLineEdit("assistant")
        self.state = label(wrap=True)
        self.form = Segments("Form", list(configuration.FORMS), self._write_configuration)
        self.text = configured(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Configuration")
        self.text.setStyleSheet("font-family: monospace; font-size: 12px")
        self.text.setFixedHeight(156)
        self.copy = button("Copy", self._copy, icon="content-copy")
        self._nobody = label("None yet. An agent shows here after its first request.", "muted")
        self._list = column()
        rows = scrolling(holder(column(self._nobody, self._list, STRETCH, gap=0, margin=GAP_M)))
        rows.setStyleSheet("QScrollArea, QScrollArea > QWidget > QWidget { background: transparent }")
        agents = configured(QFrame(), role="card")
        agents.setLayout(column(rows, margin=GAP_S))
        agents.setFixedHeight(84)
        paste = row(label("Paste this into its MCP settings", "heading"), STRETCH, self.form, self.copy)
        self.body.addWidget(label(_INTRODUCTION, wrap=True))
        self.body.addLayout(self.field("A name for the agent", self.name, "name"))
        self.body.addLayout(column(paste, self.text, gap=GAP_S))
        self.body.addLayout(
            column(label("Agents seen", "heading"), agents, label(_TRUST, "muted", wrap=True), gap=GAP_S)
        )
        self.footer.insertWidget(0, self.state, 100)
        self.name.textChanged.connect(self._write_configuration)
        self.name.selectAll()
        self._write_configuration()
        # Left to itself, Qt gives a dialog two thirds of the screen at most, and the wrapped labels overlap.
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        self._poll = Poll(self, self.background, self._load)

    def set_trust(self, name: str, trusted: bool) -> None:
        self._unsaved += 1
        self.background.spawn(self._saved(api.set_trust(self._session, name, trusted=trusted)))

    async def _saved(self, write: Awaitable[object]) -> None:
        try:
            await write
        finally:
            self._unsaved -= 1

    def _write_configuration(self) -> None:
        self.clear_refusals()
        self.copy.setText("Copy")
        try:
            if (name := agent_name(self.name.text())) == UNATTRIBUTED:
                raise InvalidInput("choose a name for its proposals to show, other than 'local'", field="name")
        except KhiveError as error:
            self.refuse(error)
            self.text.clear()
        else:
            assert self._session.path
            write = list(configuration.FORMS.values())[self.form.current]
            self.text.setPlainText(write(configuration.command(self._session.path, name)))
        self.copy.setEnabled(bool(self.text.toPlainText()))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text.toPlainText())
        self.copy.setText("Copied")

    async def _load(self) -> None:
        self._show_state(self._serving.obstacle)
        was_saved = not self._unsaved
        agents = await api.known_agents(self._session)
        # What was read would take back a tick that is still being saved.
        for place, agent in enumerate(agents if was_saved and not self._unsaved else ()):
            if agent.name not in self._rows:
                self._rows[agent.name] = _AgentRow(self, agent.name)
                self._list.insertWidget(place, self._rows[agent.name])
            self._rows[agent.name].show_agent(agent)
        self._nobody.setVisible(not self._rows)

    def _show_state(self, obstacle: KhiveError | None) -> None:
        if obstacle is None:
            text = "Ready for agents"
            role = "success"
        elif isinstance(obstacle, Conflict):
            text = "Another window or a daemon serves the agents of this store."
            role = "caution"
        else:
            text = sentence(obstacle.reason)
            role = "error"
        self.state.setText(text)
        set_role(self.state, role)
