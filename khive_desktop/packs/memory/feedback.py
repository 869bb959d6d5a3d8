"""The `memory.feedback` verb, and what a recall learns from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from khive_desktop.model.errors import KhiveError
from khive_desktop.model.estimates import Signal
from khive_desktop.model.scoring import Weights
from khive_desktop.model.values import Json
from khive_desktop.packs.brain import profiles
from khive_desktop.packs.brain.lifecycle import find_target
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import FullId, Params
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import quotas
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class Tuning(NamedTuple):
    """`means` are those of the rated memories, by id."""

    weights: Weights
    means: dict[str, float]
    attribution: str
    profile_id: str | None = None


async def serving_profile(registry: Registry, actor: str, namespace: str) -> str | None:
    brain = registry.runtime_of("brain")
    return await brain.store.read(lambda reader: profiles.serving(reader, brain.settings, actor, namespace))


async def tuning_for(
    registry: Registry, profile_id: str | None, ids: Sequence[str], *, must_exist: bool, agent: str | None = None
) -> Tuning:
    """A profile that the caller did not ask for must not cost them their recall."""

    def read(reader: Reader) -> Tuning:
        profile = profiles.UNBOUND if profile_id is None else profiles.find(reader, profile_id)
        means = {id_: rating.mean for id_, rating in profiles.ratings_of(reader, profile, ids, agent).items()}
        if profile_id is None:
            return Tuning(Weights(), means, "unspecified")
        return Tuning(profiles.estimates_of(reader, profile, agent).weights, means, "profile", profile.id)

    try:
        return await registry.runtime_of("brain").store.read(read)
    except KhiveError:
        if must_exist:
            raise
        return Tuning(Weights(), {}, "unattributed")


class FeedbackParams(Params):
    target_id: FullId
    """The `full_id` of a recalled memory."""
    signal: Signal
    """For it: `useful`, `explicit_positive`, `implicit_positive`. Against it: `not_useful`, `wrong`,
    `explicit_negative`, `implicit_negative`, `correction`."""


@verb("memory.feedback", "Commissive")
async def feedback(call: Call, params: FeedbackParams) -> Json:
    """Says whether a memory helped, which moves it up or down in later recalls."""
    target, token = await find_target(call, params.target_id), call.token
    brain, actor = call.registry.runtime_of("brain"), token.actor.id

    def run(tx: Transaction) -> None:
        profile_id = profiles.serving(tx, brain.settings, actor, token.namespace)
        profile = profiles.find_writable(tx, profile_id) if profile_id else profiles.UNBOUND
        # An untrusted agent must not reorder what others recall.
        is_private = token.is_untrusted and not profiles.serves_only(tx, brain.settings, profile.id, actor)
        mark, _ = profiles.give_feedback(tx, profile, target, params.signal, only_for=actor if is_private else None)
        if token.is_untrusted:
            quotas.charge_mark(tx, actor, mark.seq)

    await replace(call, placed_on=brain).write(run)
    return {"ok": True, "target_id": target.id, "signal": params.signal}
