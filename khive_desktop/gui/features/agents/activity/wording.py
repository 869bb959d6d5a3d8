"""An audit event in a person's words."""

from khive_desktop.gui.api.agents import TRUSTED, UNATTRIBUTED
from khive_desktop.gui.state.words import Line
from khive_desktop.model.records import Event
from khive_desktop.model.time import micros_to_datetime

#: Each outcome's word, and the theme's colour for it.
OUTCOMES = {"success": ("Done", "muted"), "error": ("Failed", "caution"), "denied": ("Denied", "danger")}


def agent_title(name: str) -> str:
    return "Unnamed agent" if name == UNATTRIBUTED else name


def caller(event: Event) -> str:
    name = event.actor.partition(":")[2]
    return "You" if name == UNATTRIBUTED and not event.session_id else agent_title(name)


def _decision(event: Event) -> str:
    if reason := event.payload.get("deny_reason"):
        return f"Denied, and told: “{reason}”"
    if event.payload.get("decision") == "gate_unavailable":
        return "Not run: the gate could not decide"
    allowed = "Allowed, as the agent is trusted" if TRUSTED in event.payload.get("obligations", ()) else "Allowed"
    return f"{allowed}, but it failed" if event.outcome == "error" else allowed


def details(event: Event) -> list[Line]:
    fields = {
        "Who": caller(event),
        "When": micros_to_datetime(event.created_at).astimezone().strftime("%Y-%m-%d %H:%M:%S"),
        "Outcome": _decision(event),
        "Took": f"{event.duration_us / 1000:,.1f} ms",
        "Namespace": event.namespace,
        "Session": event.session_id,
        "Request": event.payload.get("resource", {}).get("request_id"),
        "Audit event": event.id,
    }
    return [Line(name, text) for name, text in fields.items() if text]
