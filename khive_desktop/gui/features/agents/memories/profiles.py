"""The dialog of brain profiles, and of whom each serves."""

from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QSpinBox, QWidget

from khive_desktop.gui.kit.dialog import Dialog, LineDialog
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, configured, holder, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.choices import ANY, Binding, Profile
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.scoring import Weights
from khive_desktop.packs.brain import profiles
from khive_desktop.store import brain
from khive_desktop.store.agents import known_agents
from khive_desktop.store.reader import Reader

_COLOURS = {"active": "success", "inactive": "muted", "archived": "caution"}
_ANYONE = "Anyone"


class _Shown(NamedTuple):
    profile: Profile
    weights: Weights
    marks: int
    bindings: list[Binding]


def _read(reader: Reader) -> list[_Shown]:
    bindings = profiles.all_bindings(reader)
    return [
        _Shown(
            profile,
            profiles.estimates_of(reader, profile).weights,
            brain.count_feedback(reader, profile.id),
            [binding for binding in bindings if binding.profile_id == profile.id],
        )
        for profile in profiles.all_profiles(reader).values()
    ]


def _row(shown: _Shown) -> Row:
    detail = f"{counted(len(shown.bindings), 'binding')} · {counted(shown.marks, 'mark')}"
    return Row(shown.profile.id, detail, shown.profile.lifecycle.capitalize(), _COLOURS[shown.profile.lifecycle])


def _in_words(binding: Binding) -> str:
    parts = [
        _ANYONE if binding.actor == ANY else binding.actor,
        f"in {binding.namespace}" * (binding.namespace != ANY),
        f"for {binding.consumer_kind}" * (binding.consumer_kind != ANY),
        f"with priority {binding.priority}" * bool(binding.priority),
    ]
    return shortened(" ".join(filter(None, parts)), 80)


class ProfilesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Recall profiles", "Close", 860)
        self.only_informs()
        self._session, self._brain = session, session.registry.runtime_of("brain")
        self._name, self._about = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self._weights = label(wrap=True)
        self._switch = button("Deactivate", self._switch_over)
        self._reset = button("Reset", partial(self._act, "brain.reset"))
        self._archive = button("Archive", partial(self._act, "brain.archive"))
        self._reset.setToolTip("Goes back to the weights that it started with")
        self._archive.setToolTip("Makes it read-only, and it serves nobody")
        self.bindings = configured(QListWidget(), role="boxed", accessibleName="Serves", maximumHeight=100)
        self._unbind, self._bind = button("Remove", self._remove_binding), button("Bind", self._add_binding)
        self.actor = configured(QComboBox(), editable=True, minimumWidth=130)
        self.namespace = QLineEdit(placeholderText="Any")
        self.priority = configured(QSpinBox(), minimum=-99, maximum=99)
        self.listing = Listing("Profiles", _row, row(button("New profile…", self._ask_for_name)), self._page())
        self.listing.setSizes([260, 540])
        self.listing.side.setContentsMargins(0, GAP_M, GAP_M, 0)
        purpose = "A profile keeps the feedback on what it has served, and learns from it how to rank."
        if configured_one := self._brain.settings.brain_profile:
            purpose += f" The config file names {configured_one}, which serves everyone ahead of these bindings."
        self.body.addWidget(label(purpose, "muted", wrap=True))
        self.body.addWidget(self.listing)
        self.listing.moved.connect(self._show)
        self.bindings.currentRowChanged.connect(lambda line: self._unbind.setEnabled(line >= 0))
        subscribers = self._brain.store.subscribers
        subscribers.append(self._refresh)
        self.finished.connect(lambda: subscribers.remove(self._refresh))
        self._refresh()
        self.background.spawn(self._offer_agents())
        self.listing.setFocus()

    def _page(self) -> QWidget:
        fields = (
            ("Agent", self.actor, "actor"),
            ("Namespace", self.namespace, "namespace"),
            ("Priority", self.priority),
        )
        return holder(
            column(
                column(self._name, self._about, self._weights, gap=GAP_S),
                row(self._switch, self._reset, self._archive, STRETCH),
                column(label("Serves", "heading"), row(self.bindings, column(self._unbind, STRETCH)), gap=GAP_S),
                row(
                    *(self.field(*each) for each in fields),
                    column(label(role="heading"), self._bind, STRETCH, gap=GAP_S),
                ),
                STRETCH,
                gap=GAP_L,
                margin=GAP_M + GAP_S,
            )
        )

    def _refresh(self, *_changed: object) -> None:
        self.background.again("load", self._load)

    async def _load(self) -> None:
        if (stored := await self._brain.store.read(_read)) != self.listing.model.items:
            self.listing.show_items(stored, lambda shown: shown.profile.id, "")

    async def _offer_agents(self) -> None:
        self.actor.addItems([_ANYONE, *(agent.name for agent in await self._session.read(known_agents))])

    def _show(self) -> None:
        if (shown := self.listing.current) is None:
            return
        profile, (relevance, salience, recency) = shown.profile, shown.weights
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

    def _act(self, verb: str, **params: Any) -> None:
        if shown := self.listing.current:
            self.clear_refusals()
            self.background.spawn(self._session.do(verb, profile_id=shown.profile.id, **params))

    def _switch_over(self) -> None:
        shown = self.listing.current
        self._act("brain.deactivate" if shown and shown.profile.lifecycle == "active" else "brain.activate")

    def _add_binding(self) -> None:
        actor, namespace = self.actor.currentText().strip(), self.namespace.text().strip()
        where = {} if namespace in ("", ANY) else {"namespace": namespace}
        self._act("brain.bind", actor=ANY if actor in ("", _ANYONE) else actor, priority=self.priority.value(), **where)

    def _remove_binding(self) -> None:
        if shown := self.listing.current:
            binding = shown.bindings[self.bindings.currentRow()]
            self._act(
                "brain.unbind_one", actor=binding.actor, bound_in=binding.namespace, consumer_kind=binding.consumer_kind
            )

    def _ask_for_name(self) -> None:
        LineDialog(self, "New profile", "Add", "Name (letters, digits and hyphens)", "", self._create).open()

    async def _create(self, name: str) -> None:
        await self._session.do("brain.create_profile", name=name.strip())
        await self._load()
        self.listing.go_to(len(self.listing.model.items) - 1)
