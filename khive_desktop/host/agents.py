"""What agents may do: the gate of every store that serves them."""

from collections.abc import Collection, Iterable
from typing import Literal

from khive_desktop.host.config import GateTable
from khive_desktop.model.sight import Sight
from khive_desktop.model.steps import Origin
from khive_desktop.model.unshared import is_unshared
from khive_desktop.runtime.gate import Allow, Deny, GateRequest
from khive_desktop.runtime.pack import Pack

Access = Literal["any agent", "trusted agents", "owner only"]

# Verbs are listed by name and not by category, since one that only reads may still read a file.
_FOR_ANY_AGENT = frozenset(
    (
        *("get", "list", "search", "neighbors", "traverse", "context", "resolve", "query", "stats", "verbs", "whoami"),
        *("desktop.page", "desktop.history", "desktop.duplicates", "desktop.validate", "desktop.rules"),
        *("desktop.vocabulary", "desktop.suggest_links"),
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
        *("desktop.tag", "desktop.delete", "desktop.restore", "desktop.save_page", "desktop.link_versions"),
        *("desktop.define_kind", "desktop.define_relation"),
        *("gtd.assign", "gtd.transition", "gtd.complete", "comm.send", "stream.append", "stream.batch"),
        *("attach", "blob.put", "desktop.rename_attachment", "desktop.detach"),
    )
)

TRUSTED = {"kind": "audit", "tag": "trusted agent"}


def access_to(verb: str, packs: Iterable[Pack] = ()) -> Access:
    if verb in _FOR_ANY_AGENT or any(verb in pack.open_to_agents for pack in packs):
        return "any agent"
    return "trusted agents" if verb in _FOR_TRUSTED_AGENTS else "owner only"


class AgentGate:
    """Goes by the transport. Whoever serves an agent fills `packs`, `offered` and `trusted`."""

    def __init__(self, enrolment: GateTable | None = None, *, allows_every_verb: bool = False) -> None:
        self.enrolment = enrolment and enrolment.as_gate()
        self.packs: Collection[Pack] = ()
        self.allows_every_verb = allows_every_verb
        self.trusted: set[str] = set()
        self.offered: Collection[str] | None = None

    def check(self, request: GateRequest) -> Allow | Deny:
        if request.context["source"] in (Origin.OWNER, Origin.FOLDER):
            return Allow()
        if self.enrolment and isinstance(verdict := self.enrolment.check(request), Deny):
            return verdict
        access = access_to(request.verb, self.packs)
        # Dispatch goes on to refuse it, and lists the verbs that there are.
        is_mistyped = self.offered is not None and request.verb not in self.offered
        if self.allows_every_verb or is_mistyped:
            return Allow()
        if is_unshared(request.namespace) or is_unshared(request.actor.id):
            return Deny("that namespace is reserved for memories that the owner has not shared")
        is_trusted = request.actor.id in self.trusted and not request.actor.unattributed
        sight = Sight(request.actor.id, is_trusted, request.context.get("session_id"))
        if access == "any agent":
            return Allow(sight=sight)
        if access == "owner only":
            return Deny("only the owner does this; an agent reads, and calls propose to suggest a change")
        if sight.is_trusted:
            return Allow((TRUSTED,), sight)
        return Deny("this agent is not trusted to write directly; call propose, and the owner will review the change")
