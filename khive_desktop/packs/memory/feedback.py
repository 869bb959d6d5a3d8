"""The `memory.feedback` verb, and what a recall learns from it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from khive_desktop.model.errors import KhiveError
from khive_desktop.model.estimates import Beta, Signal
from khive_desktop.model.scoring import Weights
from khive_desktop.model.values import Json
from khive_desktop.packs.brain import profiles
from khive_desktop.packs.brain.lifecycle import find_target
from khive_desktop.packs.memory.state import state_of
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import FullId, Params
from khive_desktop.runtime.registry import Registry
from khive_desktop.store.reader import Reader


class Tuning(NamedTuple):
    """`means` are those of the rated memories, by id."""

    weights: Weights
    means: dict[str, float]
    attribution: str
    profile_id: str | None = None


async def serving_profile(registry: Registry, actor: str, namespace: str) -> str | None:
    brain = registry.runtime_of("brain")
    return await brain.store.read(lambda reader: profiles.serving(reader, brain.settings, actor, namespace))


async def tuning_for(registry: Registry, profile_id: str | None, ids: Sequence[str], *, must_exist: bool) -> Tuning:
    """A profile that the caller did not ask for must not cost them their recall."""

    def read(reader: Reader, profile_id: str) -> Tuning:
        profile = profiles.find(reader, profile_id)
        means = {id_: rating.mean for id_, rating in profiles.ratings_of(reader, profile, ids).items()}
        return Tuning(profiles.estimates_of(reader, profile).weights, means, "profile", profile.id)

    if profile_id is None:
        given = state_of(registry).feedback
        return Tuning(Weights(), {id_: Beta().after(given[id_]).mean for id_ in ids if id_ in given}, "unspecified")
    try:
        return await registry.runtime_of("brain").store.read(partial(read, profile_id=profile_id))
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
    if profile_id := await serving_profile(call.registry, token.actor.id, token.namespace):
        await call.registry.runtime_of("brain").store.write(
            token.author(call.verb), lambda tx: profiles.give_feedback(tx, profile_id, target, params.signal)
        )
    else:
        state_of(call.registry).feedback[target.id][params.signal] += 1
    return {"ok": True, "target_id": target.id, "signal": params.signal}
