"""The policy that is asked before every verb."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from khive_desktop.model.sight import Sight
from khive_desktop.model.values import Json
from khive_desktop.runtime.identity import Actor


@dataclass(frozen=True)
class GateRequest:
    """`context` holds `timestamp`, `source` (owner, agent or folder) and, if there is one, `session_id`."""

    actor: Actor
    namespace: str
    verb: str
    args: Mapping[str, Any]
    context: Mapping[str, Any]


@dataclass(frozen=True)
class Allow:
    """Obligations, such as `{"kind": "audit", "tag": "pii"}`, are recorded in the audit event and not enforced."""

    obligations: tuple[Json, ...] = ()
    #: For a caller who is not to see all that the owner does.
    sight: Sight | None = None


@dataclass(frozen=True)
class Deny:
    reason: str


class Gate(Protocol):
    def check(self, request: GateRequest) -> Allow | Deny:
        """Raising, or answering anything else, refuses the call."""


class AllowAllGate:
    def check(self, request: GateRequest) -> Allow | Deny:
        return Allow()


class CallerEnrollmentGate:
    """Admits the actors named, and with `grant_unattributed` the caller who has no name. Nobody else passes."""

    def __init__(self, granted_actors: Iterable[str] = (), grant_unattributed: bool = False) -> None:
        self.granted_actors, self.grant_unattributed = frozenset(granted_actors), grant_unattributed

    def check(self, request: GateRequest) -> Allow | Deny:
        actor = request.actor
        is_admitted = self.grant_unattributed if actor.unattributed else actor.id in self.granted_actors
        return Allow() if is_admitted else Deny(f"the [gate] table of the config file does not admit {actor}")
