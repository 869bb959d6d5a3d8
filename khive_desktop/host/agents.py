"""What agents may do: the gate of every store that serves them."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from khive_desktop.host.agents_config import GateTable, load_config
from khive_desktop.host.boot import boot
from khive_desktop.model.steps import Origin
from khive_desktop.runtime.gate import Allow, Deny, GateRequest
from khive_desktop.runtime.identity import Actor
from khive_desktop.runtime.registry import Registry
from khive_desktop.store.keys import StoreKey

Access = Literal["any agent", "trusted agents", "owner only"]

# Verbs are listed by name and not by category, since one that only reads may still read a file.
_FOR_ANY_AGENT = frozenset(
    (
        *("get", "list", "search", "neighbors", "traverse", "context", "resolve", "query", "stats", "verbs", "whoami"),
        *("desktop.page", "desktop.history", "desktop.duplicates", "desktop.validate", "desktop.rules"),
        *("blob.get", "blob.stat"),
        *("gtd.next", "gtd.tasks", "comm.delivered", "stream.read", "stream.stat"),
        *("brain.profiles", "brain.profile", "brain.bindings", "brain.resolve"),
        *("propose", "withdraw", "memory.remember", "memory.recall", "memory.feedback"),
    )
)
# Each is an edit of the graph that the owner can undo. `review` is not here: a name is only a claim, so an agent
# could propose under one and approve under another.
_FOR_TRUSTED_AGENTS = frozenset(
    (
        *("create", "update", "delete", "restore", "link", "merge"),
        *("desktop.merge", "desktop.merge_groups", "desktop.not_duplicates", "desktop.reclassify"),
        *("desktop.tag", "desktop.delete", "desktop.restore", "desktop.save_page"),
        *("gtd.assign", "gtd.transition", "gtd.complete", "comm.send", "stream.append", "stream.batch"),
        *("attach", "blob.put", "desktop.rename_attachment", "desktop.detach"),
    )
)

TRUSTED = {"kind": "audit", "tag": "trusted agent"}


def access_to(verb: str) -> Access:
    if verb in _FOR_ANY_AGENT:
        return "any agent"
    return "trusted agents" if verb in _FOR_TRUSTED_AGENTS else "owner only"


class AgentGate:
    """Goes by the transport. Whoever serves an agent fills `offered` and `trusted`: a gate cannot wait for a read."""

    def __init__(self, enrolment: GateTable | None = None, *, allows_every_verb: bool = False) -> None:
        self.enrolment = enrolment
        self.allows_every_verb = allows_every_verb
        self.trusted: set[str] = set()
        self.offered: Collection[str] | None = None

    def check(self, request: GateRequest) -> Allow | Deny:
        if request.context["source"] in (Origin.OWNER, Origin.FOLDER):
            return Allow()
        if not self._admits(request.actor):
            return Deny(f"the [gate] table of the config file does not admit {request.actor}")
        access = access_to(request.verb)
        # Dispatch goes on to refuse it, and lists the verbs that there are.
        is_mistyped = self.offered is not None and request.verb not in self.offered
        if access == "any agent" or self.allows_every_verb or is_mistyped:
            return Allow()
        if access == "owner only":
            return Deny("only the owner does this; an agent reads, and calls propose to suggest a change")
        if request.actor.id in self.trusted and not request.actor.unattributed:
            return Allow((TRUSTED,))
        return Deny("this agent is not trusted to write directly; call propose, and the owner will review the change")

    def _admits(self, actor: Actor) -> bool:
        if self.enrolment is None:
            return True
        return self.enrolment.grant_unattributed if actor.unattributed else actor.id in self.enrolment.granted_actors


def boot_with_gate(path: Path, key: StoreKey) -> Registry:
    """For the window, which takes only the `[gate]` table from the config file."""
    return boot(path, key, gate=AgentGate(load_config(path).gate))
