"""The latest report on the open store. It knows no Qt."""

import asyncio
import weakref
from typing import NamedTuple

from psygnal import Signal

from khive_desktop.gui.api import health as api
from khive_desktop.gui.api.health import OPTIONAL_RULES, OptionalRule, Report, RuleResult, Standards
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.graph import Graph
from khive_desktop.model.validation import SEVERITIES


class _Checked(NamedTuple):
    """What a report is of. The session makes a new `Graph` for every change to a record."""

    graph: "weakref.ref[Graph]"
    standards: Standards


def _gravity(rule: RuleResult) -> int:
    if rule.findings:
        return SEVERITIES.index(rule.severity)
    return len(SEVERITIES) if rule.dismissed else len(SEVERITIES) + 1


class Checkup:
    """While it is watched, it follows each change. `changed` fires when a run starts or ends.

    `failure` says why the last run gave no report.
    """

    changed = Signal()

    def __init__(self, session: Session) -> None:
        self._session = session
        self.report: Report | None = None
        self.failure = ""
        self.is_running = False
        self._checked: _Checked | None = None
        self._is_watched = False
        session.changed.connect(self.refresh)

    @property
    def rules(self) -> list[RuleResult | OptionalRule]:
        """The gravest first, then those that passed, then those that are off."""
        if self.report is None:
            return []
        ran = sorted(self.report.rules, key=_gravity)
        return [*ran, *(rule for rule in OPTIONAL_RULES if all(rule.id != each.id for each in ran))]

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self.refresh()

    def refresh(self) -> None:
        if self._is_watched:
            self._start()

    async def keep_up(self) -> None:
        """Once, whether it is watched or not."""
        self._start()
        await self._session.background.wait(self)

    def _start(self) -> None:
        """A run under way is left to end, or a stream of changes would keep every report from arriving."""
        self._session.background.again(self, self._catch_up)

    async def _catch_up(self) -> None:
        graph = self._session.graph
        standards = await api.standards(self._session)
        before = self._checked.standards if self._checked and self._checked.graph() is graph else None
        if before == standards:
            return
        self.is_running = True
        self.changed.emit()
        try:
            if self.report and before and before.rules == standards.rules:
                self.report = await asyncio.to_thread(self.report.dismissing, standards.dismissed)
            else:
                self.report = await api.check(self._session, standards.rules)
        except KhiveError as error:
            self.report = None
            self.failure = error.reason
            self._checked = None
        else:
            self.failure = ""
            self._checked = _Checked(weakref.ref(graph), standards)
        finally:
            self.is_running = False
        self.changed.emit()
