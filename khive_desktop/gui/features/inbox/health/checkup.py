"""The latest report on the open store, kept current while someone looks at it. It knows no Qt."""

import weakref
from typing import NamedTuple

from khive_desktop.gui.state.events import Event
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.graph import Graph
from khive_desktop.model.validation import SEVERITIES
from khive_desktop.packs.desktop.health import running
from khive_desktop.packs.desktop.health.report import Report, RuleResult
from khive_desktop.packs.desktop.health.sections import OPTIONAL_RULES, OptionalRule
from khive_desktop.store import health


class _Checked(NamedTuple):
    """What a report is of. The session makes a new `Graph` for every change to a record."""

    graph: "weakref.ref[Graph]"
    rules: str


class Checkup:
    """`changed` fires when a run starts or ends. `failure` says why the last one gave no report."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.report: Report | None = None
        self.failure = ""
        self.changed = Event()
        self._checked: _Checked | None = None
        self._is_watched = False
        self._run: object | None = None
        session.changed.subscribe(self.refresh)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    @property
    def rules(self) -> list[RuleResult | OptionalRule]:
        """The gravest first, then those that passed, then those that are off."""
        if self.report is None:
            return []
        ran = sorted(self.report.rules, key=lambda rule: SEVERITIES.index(rule.severity) if rule.findings else 3)
        return [*ran, *(rule for rule in OPTIONAL_RULES if all(rule.id != each.id for each in ran))]

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        if is_watched:
            self.refresh()
        else:
            self._session.background.cancel(self)
            self._run = None

    def refresh(self) -> None:
        """A run under way is left to end, or a stream of changes would keep every report from arriving."""
        if self._is_watched and not self.is_running:
            self._run = run = object()
            self._session.background.latest(self, self._catch_up(run))

    async def _catch_up(self, run: object) -> None:
        session = self._session
        try:
            while True:
                rules = await session.read(health.saved_rules)
                if self._checked and self._checked.graph() is session.graph and self._checked.rules == rules:
                    return
                checked = _Checked(weakref.ref(session.graph), rules)
                self.changed.emit()
                checker = running.checker_for(session.registry, rules=rules)
                self.report, self.failure = await running.check_store(session.registry, checker), ""
                self._checked = checked
        except KhiveError as error:
            self.report, self.failure, self._checked = None, error.reason, None
        finally:
            if self._run is run:
                self._run = None
                self.changed.emit()
