"""The verbs that describe the runtime itself: `verbs` and `whoami`."""

from collections import Counter
from importlib.metadata import version

from khive_desktop.model.unshared import shared_as
from khive_desktop.model.values import Json
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params


class VerbsParams(Params):
    category: str | None = None
    """Assertive, Commissive, Declaration or Directive."""
    pack: str | None = None
    """Only this pack's verbs."""


@verb("verbs", "Assertive")
async def verbs(call: Call, params: VerbsParams) -> Json:
    """Lists the verbs of the loaded packs. Call any verb with `help=true` for its parameters."""
    public = [(pack, handler) for pack, handler in call.registry.all_handlers_with_names() if handler.public]
    rows = [
        {"verb": handler.name, "pack": pack, "description": handler.description, "category": handler.category}
        for pack, handler in public
        if params.pack in (None, pack) and (params.category or handler.category).lower() == handler.category.lower()
    ]
    counts = Counter(pack for pack, _ in public)
    return {"verbs": rows, "total": len(rows), "pack_counts": {p.name: counts[p.name] for p in call.registry.packs}}


@verb("whoami", "Assertive")
async def whoami(call: Call, params: Params) -> Json:
    """Who the caller is taken to be, and which namespaces they write and see."""
    token = call.token
    return {
        "actor_id": token.actor.id,
        "actor_kind": token.actor.kind,
        "unattributed": token.actor.unattributed,
        "namespace": token.namespace,
        "visible_namespaces": list(dict.fromkeys(map(shared_as, token.visible_namespaces))),
        "build": {"version": version("khive-desktop"), "revision": None},
    }
