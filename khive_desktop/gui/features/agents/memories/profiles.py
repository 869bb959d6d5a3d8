"""The dialog of brain profiles, and of whom each serves."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QSpinBox, QWidget

from khive_desktop.gui.api import agents, changes
from khive_desktop.gui.api import profiles as api
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.profiles import ProfileState
from khive_desktop.gui.kit.dialog import Dialog, LineDialog
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, configured, holder, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.choices import ANY, Binding, Profile
from khive_desktop.model.records import counted, shortened

_COLOURS = {"active": "success", "inactive": "muted", "archived": "caution"}
_ANYONE = "Anyone"


def _row(shown: ProfileState) -> Row:
    detail = f"{counted(len(shown.bindings), 'binding')} · {counted(shown.marks, 'mark')}"
    return Row(shown.profile.id, detail, shown.profile.lifecycle.capitalize(), _COLOURS[shown.profile.lifecycle])


def _in_words(binding: Binding) -> str:
    words = _ANYONE if binding.actor == ANY else binding.actor
    if binding.namespace != ANY:
        words += f" in {binding.namespace}"
    if binding.consumer_kind != ANY:
        words += f" for {binding.consumer_kind}"
    if binding.priority:
        words += f" with priority {binding.priority}"
    return shortened(words, 80)


class ProfilesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Recall profiles", "Close", 860)
        self.only_informs()
        self._session = session
        self._name = label(role="strong", wrap=True)
        self._about = label(role="muted", wrap=True)
        self._weights = label(wrap=True)
        self._switch = button("Deactivate", self._switch_over)
        self._reset = button("Reset", partial(self._act, api.reset))
        self._archive = button("Archive", partial(self._act, api.archive))
        self._reset.setToolTip("Goes back to the weights that it started with")
        self._archive.setToolTip("Makes it read-only, and it serves nobody")
        self.bindings = configured(QListWidget(), role="boxed", accessibleName="Serves", maximumHeight=100)
        self._unbind = button("Remove", self._remove_binding)
        self._bind = button("Bind", self._add_binding)
        self.actor = configured(QComboBox(), editable=True, minimumWidth=130)
        self.namespace = QLineEdit(placeholderText="Any")
        self.priority = configured(QSpinBox(), minimum=-99, maximum=99)
        self.listing = Listing(
            "Profiles", _row, row(button("New profile…", self._ask_for_name)), self._page(), list_width=260
        )
        self.listing.side.setContentsMargins(0, GAP_M, GAP_M, 0)
        purpose = "A profile keeps the feedback on what it has served, and learns from it how to rank."
        if configured_one := api.configured_profile(session):
            purpose += f" The config file names {configured_one}, which serves everyone ahead of these bindings."
        self.body.addWidget(label(purpose, "muted", wrap=True))
        self.body.addWidget(self.listing)
        self.listing.moved.connect(self._show)
        self.bindings.currentRowChanged.connect(lambda line: self._unbind.setEnabled(line >= 0))
        steps = changes.steps_of(session, "brain")
        steps.connect(self._refresh)
        self.finished.connect(lambda _result: steps.disconnect(self._refresh))
        self._refresh()
        self.background.spawn(self._offer_agents())
        self.listing.setFocus()

    def _page(self) -> QWidget:
        about = column(self._name, self._about, self._weights, gap=GAP_S)
        actions = row(self._switch, self._reset, self._archive, STRETCH)
        serves = column(label("Serves", "heading"), row(self.bindings, column(self._unbind, STRETCH)), gap=GAP_S)
        binding = row(
            self.field("Agent", self.actor, "actor"),
            self.field("Namespace", self.namespace, "namespace"),
            self.field("Priority", self.priority),
            column(label(role="heading"), self._bind, STRETCH, gap=GAP_S),
        )
        return holder(column(about, actions, serves, binding, STRETCH, gap=GAP_L, margin=GAP_M + GAP_S))

    def _refresh(self) -> None:
        self.background.again("load", self._load)

    async def _load(self) -> None:
        if (stored := await api.all_profiles(self._session)) != self.listing.model.items:
            self.listing.show_items(stored, lambda shown: shown.profile.id, "")

    async def _offer_agents(self) -> None:
        self.actor.addItems([_ANYONE, *(agent.name for agent in await agents.known_agents(self._session))])

    def _show(self) -> None:
        if (shown := self.listing.current) is None:
            return
        profile = shown.profile
        relevance, salience, recency = shown.weights
        self._name.setText(shortened(profile.id, 60))
        show_text(self._about, shortened(profile.description, 200))
        self._weights.setText(f"Relevance {relevance:.0%} · Strength {salience:.0%} · Recency {recency:.0%}")
        self._switch.setText("Deactivate" if profile.lifecycle == "active" else "Activate")
        self._reset.setEnabled(profile.lifecycle == "active")
        for each in (self._switch, self._archive, self._bind):
            each.setEnabled(profile.lifecycle != "archived")
        self.bindings.clear()
        self.bindings.addItems([_in_words(each) for each in shown.bindings] or ["Nobody yet. Bind an agent below."])
        self.bindings.setEnabled(bool(shown.bindings))
        self.bindings.setCurrentRow(0 if shown.bindings else -1)
        self._unbind.setEnabled(bool(shown.bindings))

    def _act(self, change: Callable[[Core, Profile], Awaitable[object]]) -> None:
        if shown := self.listing.current:
            self.clear_refusals()
            self.background.spawn(change(self._session, shown.profile))

    def _switch_over(self) -> None:
        shown = self.listing.current
        self._act(api.deactivate if shown and shown.profile.lifecycle == "active" else api.activate)

    def _add_binding(self) -> None:
        typed = self.actor.currentText().strip()
        actor = ANY if typed in ("", _ANYONE) else typed
        namespace = self.namespace.text().strip() or ANY
        self._act(partial(api.bind, actor=actor, namespace=namespace, priority=self.priority.value()))

    def _remove_binding(self) -> None:
        if shown := self.listing.current:
            self.clear_refusals()
            self.background.spawn(api.unbind(self._session, shown.bindings[self.bindings.currentRow()]))

    def _ask_for_name(self) -> None:
        LineDialog(self, "New profile", "Add", "Name (letters, digits and hyphens)", "", self._create).open()

    async def _create(self, name: str) -> None:
        await api.create(self._session, name.strip())
        await self._load()
        self.listing.go_to(len(self.listing.model.items) - 1)
