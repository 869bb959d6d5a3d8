"""The profiles that learn from feedback how to rank memories, and whom each serves."""

from collections.abc import Awaitable
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.choices import ANY, Binding, Profile
from khive_desktop.model.scoring import Weights
from khive_desktop.packs.brain import profiles
from khive_desktop.store import brain
from khive_desktop.store.reader import Reader


class ProfileState(NamedTuple):
    """A profile with what it has learnt from its `marks` of feedback."""

    profile: Profile
    weights: Weights
    marks: int
    bindings: list[Binding]


def configured_profile(core: Core) -> str | None:
    """The one that the config file names, which serves everyone."""
    return core.registry.runtime_of("brain").settings.brain_profile


async def all_profiles(core: Core) -> list[ProfileState]:
    return await core.registry.runtime_of("brain").store.read(_read_profiles)


def _read_profiles(reader: Reader) -> list[ProfileState]:
    bindings = profiles.all_bindings(reader)
    return [
        ProfileState(
            profile,
            weights=profiles.estimates_of(reader, profile).weights,
            marks=brain.count_feedback(reader, profile.id),
            bindings=[binding for binding in bindings if binding.profile_id == profile.id],
        )
        for profile in profiles.all_profiles(reader).values()
    ]


def create(core: Core, name: str) -> Awaitable[object]:
    return core.do("brain.create_profile", name=name)


def activate(core: Core, profile: Profile) -> Awaitable[object]:
    return core.do("brain.activate", profile_id=profile.id)


def deactivate(core: Core, profile: Profile) -> Awaitable[object]:
    return core.do("brain.deactivate", profile_id=profile.id)


def reset(core: Core, profile: Profile) -> Awaitable[object]:
    return core.do("brain.reset", profile_id=profile.id)


def archive(core: Core, profile: Profile) -> Awaitable[object]:
    return core.do("brain.archive", profile_id=profile.id)


def bind(core: Core, profile: Profile, *, actor: str, namespace: str, priority: int) -> Awaitable[object]:
    """`actor` and `namespace` may be `ANY`."""
    where = {} if namespace == ANY else {"namespace": namespace}
    return core.do("brain.bind", profile_id=profile.id, actor=actor, priority=priority, **where)


def unbind(core: Core, binding: Binding) -> Awaitable[object]:
    return core.do(
        "brain.unbind_one",
        profile_id=binding.profile_id,
        actor=binding.actor,
        bound_in=binding.namespace,
        consumer_kind=binding.consumer_kind,
    )
