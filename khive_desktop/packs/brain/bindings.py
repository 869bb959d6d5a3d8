"""The verbs that say which profile serves whom. Their `namespace` is the one that every verb takes."""

from khive_desktop.model.choices import ANY, Binding
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.packs.brain import profiles
from khive_desktop.packs.brain.profiles import DEFAULT, fields_of
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.tables import BINDINGS
from khive_desktop.store.transaction import Transaction


class BindParams(Params):
    profile_id: str
    """The profile that is to serve."""
    actor: str = ANY
    """Whom it serves; by default anyone."""
    consumer_kind: str = ANY
    """What for, such as `recall`; by default anything."""
    priority: int = 0
    """Decides between bindings that are equally specific."""


class Filters(Params):
    profile_id: str | None = None
    """Only bindings of this profile."""
    actor: str | None = None
    """Only those for exactly this actor, or for `*`."""
    consumer_kind: str | None = None
    """Only those for exactly this kind, or for `*`."""


class ResolveParams(Params):
    consumer_kind: str
    """Such as `recall`."""
    actor: str | None = None
    """By default the caller."""


def _namespace(call: Call) -> str:
    return call.token.namespace if call.token.explicit_namespace else ANY


def _wanted(call: Call, filters: Filters) -> Json:
    named = {"namespace": call.token.namespace} if call.token.explicit_namespace else {}
    return filters.model_dump(exclude_none=True) | named


def _shown(binding: Binding) -> Json:
    return fields_of(binding) | {"created_at": micros_to_iso(binding.created_at)}


def _matches(binding: Binding, wanted: Json) -> bool:
    return all(getattr(binding, name) == value for name, value in wanted.items())


@verb("brain.bind", "Commissive")
async def bind(call: Call, params: BindParams) -> Json:
    """Lets a profile serve an actor. With `namespace` it serves only calls in that one."""
    valid = [*call.registry.brain_consumer_kinds(), ANY]
    if params.consumer_kind not in valid:
        message = f"unknown consumer kind {params.consumer_kind!r}; valid: {', '.join(valid)}"
        raise InvalidInput(message, field="consumer_kind")
    fields: Json = params.model_dump() | {"actor": check_not_blank(params.actor, "actor").strip()}

    def run(tx: Transaction) -> Json:
        profiles.find_writable(tx, params.profile_id)
        binding = Binding(tx.next_seq(BINDINGS), namespace=_namespace(call), created_at=tx.now, **fields)
        if same := next((each for each in profiles.all_bindings(tx) if each.key == binding.key), None):
            binding = tx.save(same, same._replace(priority=binding.priority))
        else:
            tx.add(binding)
        tx.name = f"Bind the profile “{binding.profile_id}”"
        return _shown(binding)

    return await call.write(run)


@verb("brain.unbind", "Declaration")
async def unbind(call: Call, params: Filters) -> Json:
    """Removes the bindings that match all the filters given, `namespace` among them. It needs at least one."""
    if not (wanted := _wanted(call, params)):
        raise InvalidInput("give at least one of profile_id, actor, namespace and consumer_kind")
    return await _remove(call, wanted)


async def _remove(call: Call, wanted: Json) -> Json:
    def run(tx: Transaction) -> Json:
        rows = [row for row in profiles.all_bindings(tx) if _matches(row, wanted)]
        tx.remove_all(rows)
        tx.name = f"Remove {counted(len(rows), 'profile binding')}"
        return {"removed": len(rows)}

    return await call.write(run)


class OneParams(Params):
    profile_id: str
    actor: str
    bound_in: str
    consumer_kind: str


@verb("brain.unbind_one", "Declaration", public=False)
async def unbind_one(call: Call, params: OneParams) -> Json:
    """For the window. A filter cannot name the wildcard namespace, and would take other bindings along."""
    return await _remove(call, params.model_dump(exclude={"bound_in"}) | {"namespace": params.bound_in})


@verb("brain.bindings", "Assertive")
async def list_bindings(call: Call, params: Filters) -> list[Json]:
    """Lists the bindings that match all the filters given, `namespace` among them; with none, the caller's."""
    wanted, stored = _wanted(call, params), await call.read(profiles.all_bindings)
    if not wanted:
        return [_shown(each) for each in stored if profiles.covers(each, call.token.actor.id)]
    return [_shown(each) for each in stored if _matches(each, wanted)]


@verb("brain.resolve", "Assertive")
async def resolve(call: Call, params: ResolveParams) -> Json:
    """Says which profile is bound for an actor, in `namespace` if that is given."""
    actor = call.token.actor.id if params.actor is None else params.actor
    found = await call.read(lambda reader: profiles.bound(reader, params.consumer_kind, actor, _namespace(call)))
    return {"resolved_profile_id": found or DEFAULT.id, "matched_binding": found is not None}
