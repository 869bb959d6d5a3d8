"""Builds the one audit event of each dispatch that reaches the gate."""

import asyncio
import logging
import time
from typing import Any, Literal

from khive_desktop.model.errors import InternalError
from khive_desktop.model.records import Event
from khive_desktop.model.steps import Author
from khive_desktop.model.time import now_micros
from khive_desktop.model.values import Json, full_id, new_id
from khive_desktop.runtime.gate import Allow, Deny, GateRequest
from khive_desktop.store.store import Store

log = logging.getLogger(__name__)

Outcome = Literal["success", "error", "denied"]

_LOST_RECEIPT = (
    "git_digest_receipt_persist_failed: the digest's writes may have committed, but its receipt was not stored"
)


def cost_unit(verb: str, params: Json, pack_models: int) -> int:
    """1, plus 1 for each embedding model that the call sets to work."""
    if verb in ("update", "memory.recall") or (verb == "memory.remember" and params.get("embedding_model")):
        return 2
    if verb == "memory.remember" or (verb == "create" and params.get("items") is None):
        return 1 + pack_models
    return 1


def _link_fields(result: Any) -> Json | None:
    """What envelope v2 adds for a single link, unless the result is of another shape."""
    if not isinstance(result, dict):
        return None
    ids = {"edge_id": result.get("id"), "source_id": result.get("source_id"), "target_id": result.get("target_id")}
    relation, weight = result.get("relation"), result.get("weight")
    well_formed = all(isinstance(value, str) and full_id(value) for value in ids.values())
    if well_formed and isinstance(relation, str) and isinstance(weight, int | float):
        return ids | {"relation": relation, "weight": weight}
    return None


class AuditEntry:
    """Started before the gate is asked. `verdict` stays `None` if the gate fails."""

    def __init__(self, request: GateRequest, gate_name: str, request_id: str | None) -> None:
        self.verdict: Allow | Deny | None = None
        self.request = request
        self._gate_name = gate_name
        self._request_id = request_id
        self._started = time.perf_counter_ns()

    @property
    def decision(self) -> str:
        return "gate_unavailable" if self.verdict is None else "allow" if isinstance(self.verdict, Allow) else "deny"

    def event(self, outcome: Outcome, *, result: Any = None, cost: int | None = None) -> Event:
        request, verdict = self.request, self.verdict
        session_id = request.context.get("session_id")
        envelope = {
            "timestamp": request.context["timestamp"],
            "actor": {"kind": request.actor.kind, "id": request.actor.id},
            "namespace": request.namespace,
            "verb": request.verb,
            "decision": self.decision,
            "deny_reason": verdict.reason if isinstance(verdict, Deny) else None,
            "obligations": list(verdict.obligations) if isinstance(verdict, Allow) else [],
            "gate_impl": self._gate_name,
            "session_id": session_id,
            "resource": _present({"work_class": "interactive", "cost_unit": cost, "request_id": self._request_id}),
        }
        link = _link_fields(result) if request.verb == "link" else None
        return Event(
            seq=0,
            id=new_id(),
            namespace=request.namespace,
            verb=request.verb,
            actor=str(request.actor),
            kind="audit",
            substrate="event",
            payload=_present(envelope) | (link or {}),
            created_at=now_micros(),
            outcome=outcome,
            payload_schema_version=2 if link else 1,
            duration_us=(time.perf_counter_ns() - self._started) // 1000,
            target_id=link["edge_id"] if link else None,
            session_id=session_id,
        )


class ReceiptLost(InternalError):
    """Its text starts with its own stable word, and says nothing of the store or the source."""

    prefix = ""


async def record_success(store: Store, audit: AuditEntry, result: Any, cost: int) -> Any:
    """Returns what the caller gets. Only the event of a `git.digest`, its receipt, is waited for and must be stored."""
    if audit.request.verb != "git.digest":
        store.queue_event(audit.event("success", result=result, cost=cost))
        return result
    project_id = result.get("project_id") if isinstance(result, dict) else None
    if not (isinstance(project_id, str) and (target_id := full_id(project_id))):
        store.queue_event(audit.event("error"))
        raise ReceiptLost(_LOST_RECEIPT)
    event = audit.event("success", cost=cost)
    result = result | {"receipt_id": event.id}
    receipt = event._replace(payload=event.payload | {"result": result}, payload_schema_version=2, target_id=target_id)
    try:
        # A caller that has hung up is the very one who will look for the receipt.
        await asyncio.shield(store.write(Author("audit"), lambda tx: tx.append_event(receipt)))
    except Exception as error:
        log.warning("the receipt of a digest was not stored: %s", type(error).__name__)
        raise ReceiptLost(_LOST_RECEIPT) from None
    return result


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
