"""The verbs that make, show and change profiles."""

import re
from dataclasses import replace

from khive_desktop.model.choices import RECALL, Lifecycle, Profile
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.estimates import Beta, Signal
from khive_desktop.model.records import Node
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.packs.brain import profiles
from khive_desktop.packs.brain.profiles import DEFAULT
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import brain
from khive_desktop.store.reader import NODE_TABLES, Reader
from khive_desktop.store.transaction import Transaction

_NAME, _CONSUMER_KIND = re.compile(r"[A-Za-z0-9-]{1,256}"), re.compile(r"[^\s*]{1,256}")


class ListParams(Params):
    lifecycle: Lifecycle | None = None
    """Only those that are `active`, `inactive` or `archived`."""


class ProfileParams(Params):
    profile_id: str
    """The profile's name."""


class ResetParams(Params):
    profile_id: str = DEFAULT.id
    """An active profile; by default `balanced-recall-v1`."""


class CreateParams(Params):
    name: str
    """Letters, digits and hyphens. It becomes the profile's id."""
    description: str = ""
    """What it is for."""
    consumer_kind: str = RECALL
    """What it tunes."""


class FeedbackParams(Params):
    target_id: str
    """The note or entity that is rated."""
    signal: Signal
    """As for `memory.feedback`."""
    served_by_profile_id: str | None = None
    """The profile that learns. By default the one that serves the caller's recalls, else `balanced-recall-v1`."""


def _summary(reader: Reader, profile: Profile) -> Json:
    shown = profiles.fields_of(profile) | {"created_at": micros_to_iso(profile.created_at)}
    del shown["resets"]
    return shown | {"total_events": brain.count_feedback(reader, profile.id)}


def _shown(estimate: Beta) -> Json:
    return estimate._asdict() | {"mean": estimate.mean}


@verb("brain.profiles", "Assertive")
async def list_profiles(call: Call, params: ListParams) -> list[Json]:
    """Lists the profiles, which learn from feedback how recall should weigh its signals."""

    def read(reader: Reader) -> list[Json]:
        stored = profiles.all_profiles(reader).values()
        return [_summary(reader, each) for each in stored if params.lifecycle in (None, each.lifecycle)]

    return await call.read(read)


@verb("brain.profile", "Assertive")
async def show_profile(call: Call, params: ProfileParams) -> Json:
    """Returns a profile with its `state`: the estimates of the three signals, and of each rated record."""

    def read(reader: Reader) -> Json:
        profile = profiles.find(reader, params.profile_id)
        state = {name: _shown(each) for name, each in profiles.estimates_of(reader, profile)._asdict().items()}
        records = {target: _shown(each) for target, each in profiles.ratings_of(reader, profile).items()}
        return _summary(reader, profile) | {"state": state | {"records": records}}

    return await call.read(read)


@verb("brain.create_profile", "Commissive")
async def create_profile(call: Call, params: CreateParams) -> Json:
    """Adds an active profile with the starting estimates."""
    if not _NAME.fullmatch(params.name):
        raise InvalidInput("a profile's name is 1 to 256 letters, digits and hyphens", field="name")
    if not _CONSUMER_KIND.fullmatch(params.consumer_kind):
        raise InvalidInput("a profile's consumer_kind is one word, such as recall", field="consumer_kind")

    def run(tx: Transaction) -> Json:
        if params.name in profiles.all_profiles(tx):
            raise InvalidInput(f"a profile called {params.name} already exists", field="name")
        profile = Profile(0, params.name, created_at=tx.now, **params.model_dump(exclude={"name"}))
        profiles.save(tx, profile)
        tx.name = f"Add the profile “{profile.id}”"
        return _summary(tx, profile)

    return await call.write(run)


async def _move(call: Call, profile_id: str, lifecycle: Lifecycle, action: str) -> Json:
    def run(tx: Transaction) -> Json:
        profile = profiles.find(tx, profile_id)
        if profile.lifecycle != lifecycle:
            profile = profiles.find_writable(tx, profile_id)._replace(lifecycle=lifecycle)
            profiles.save(tx, profile)
            tx.name = f"{action} the profile “{profile_id}”"
        return _summary(tx, profile)

    return await call.write(run)


@verb("brain.activate", "Declaration")
async def activate(call: Call, params: ProfileParams) -> Json:
    """Makes a profile active."""
    return await _move(call, params.profile_id, "active", "Activate")


@verb("brain.deactivate", "Declaration")
async def deactivate(call: Call, params: ProfileParams) -> Json:
    """Makes a profile inactive. Its bindings still hold, but it cannot be reset."""
    return await _move(call, params.profile_id, "inactive", "Deactivate")


@verb("brain.archive", "Declaration")
async def archive(call: Call, params: ProfileParams) -> Json:
    """Makes a profile read-only. Its bindings no longer count."""
    return await _move(call, params.profile_id, "archived", "Archive")


@verb("brain.reset", "Declaration")
async def reset(call: Call, params: ResetParams) -> Json:
    """Returns an active profile to its starting estimates. Its events remain."""

    def run(tx: Transaction) -> Json:
        profile = profiles.find(tx, params.profile_id)
        if profile.lifecycle != "active":
            message = f"only an active profile can be reset, and {profile.id} is {profile.lifecycle}"
            raise InvalidInput(message, field="profile_id")
        profiles.save(tx, profile._replace(resets=profile.resets + 1))
        tx.name = f"Reset the profile “{profile.id}”"
        return _summary(tx, profile)

    return await call.write(run)


async def find_target(call: Call, reference: str) -> Node:
    """Memories may be on another backend than the graph."""

    def find(reader: Reader) -> Node:
        return reader.find_live(reference, NODE_TABLES)

    try:
        return await replace(call, placed_on=call.registry.runtime_of("memory")).read(find)
    except NotFound:
        return await replace(call, placed_on=call.registry.runtime_of("kg")).read(find)


@verb("brain.feedback", "Commissive")
async def feedback(call: Call, params: FeedbackParams) -> Json:
    """Appends a feedback event about a record, from which a profile learns."""
    target, token = await find_target(call, params.target_id), call.token

    def run(tx: Transaction) -> Json:
        if (profile_id := params.served_by_profile_id) is None:
            profile_id = profiles.serving(tx, call.runtime.settings, token.actor.id, token.namespace) or DEFAULT.id
        _, event = profiles.give_feedback(tx, profiles.find_writable(tx, profile_id), target, params.signal)
        given = {"target_id": target.id, "signal": params.signal, "served_by_profile_id": profile_id}
        return {"ok": True, "event_id": event.id} | given

    return await call.write(run)
