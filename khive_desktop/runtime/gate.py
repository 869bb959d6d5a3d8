"""The policy that is asked before every verb."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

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


@dataclass(frozen=True)
class Deny:
    reason: str


class Gate(Protocol):
    def check(self, request: GateRequest) -> Allow | Deny:
        """Raising, or answering anything else, refuses the call."""


class AllowAllGate:
    def check(self, request: GateRequest) -> Allow | Deny:
        return Allow()
