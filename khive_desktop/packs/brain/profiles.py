"""Profiles and bindings as they are stored, and which profile serves a caller."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from khive_desktop.model.choices import ANY, RECALL, Binding, Feedback, Profile
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.estimates import Beta, Estimates, Signal
from khive_desktop.model.records import Event, Node, quoted
from khive_desktop.model.substrate import substrate_of
from khive_desktop.model.unshared import is_unshared
from khive_desktop.model.values import Json
from khive_desktop.runtime.identity import UNATTRIBUTED
from khive_desktop.runtime.settings import RuntimeSettings
from khive_desktop.store import brain
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import BINDINGS, PROFILES
from khive_desktop.store.transaction import Transaction

#: It has no row until it is first changed.
DEFAULT = Profile(0, "balanced-recall-v1", description="Weighs relevance most, then salience, then recency")
#: Keeps the feedback of callers whom no profile serves. It moves the memories that were rated, and not the weights.
UNBOUND = Profile(0, ANY)


def fields_of(record: Profile | Binding) -> Json:
    return {name: value for name, value in record._asdict().items() if name != "seq"}


def covers(binding: Binding, actor: str) -> bool:
    return binding.actor == ANY or binding.actor == actor != UNATTRIBUTED


def all_profiles(reader: Reader) -> dict[str, Profile]:
    return {each.id: each for each in (DEFAULT, *reader.select(PROFILES, "ORDER BY seq"))}


def all_bindings(reader: Reader) -> list[Binding]:
    return reader.select(BINDINGS, "ORDER BY seq")


def find(reader: Reader, profile_id: str) -> Profile:
    profiles = all_profiles(reader)
    if profile_id not in profiles:
        raise NotFound(f"no profile is called {profile_id!r}; there are: {', '.join(profiles)}", field="profile_id")
    return profiles[profile_id]


def find_writable(reader: Reader, profile_id: str) -> Profile:
    if (profile := find(reader, profile_id)).lifecycle == "archived":
        raise InvalidInput(f"the profile {profile_id} is archived, and so read-only", field="profile_id")
    return profile


def save(tx: Transaction, profile: Profile) -> None:
    if stored := tx.with_id(PROFILES, profile.id):
        tx.save(stored, profile)
    else:
        tx.add(profile._replace(seq=tx.next_seq(PROFILES)))


def bound(reader: Reader, consumer_kind: str, actor: str, namespace: str) -> str | None:
    """The id of the profile whose binding fits best."""
    matching = [
        each
        for each in all_bindings(reader)
        if covers(each, actor) and each.namespace in (ANY, namespace) and each.consumer_kind in (ANY, consumer_kind)
    ]
    usable = {each.id for each in all_profiles(reader).values() if each.lifecycle != "archived"} if matching else ()
    ranked = sorted(matching, key=lambda each: (-each.specificity, -each.priority, each.created_at))
    return next((each.profile_id for each in ranked if each.profile_id in usable), None)


def serving(reader: Reader, settings: RuntimeSettings, actor: str, namespace: str) -> str | None:
    """The profile for a caller's recalls and feedback: the configured one, else the bound one."""
    return settings.brain_profile or bound(reader, RECALL, actor, namespace)


def _books(profile: Profile, agent: str | None) -> set[brain.Book]:
    return {brain.Book(profile.id, profile.resets), brain.Book(profile.id, profile.resets, agent)}


def estimates_of(reader: Reader, profile: Profile, agent: str | None = None) -> Estimates:
    """For an `agent`, with the marks that count for it alone."""
    total: Counter[str] = Counter()
    for book in _books(profile, agent):
        total.update(brain.tally(reader, book))
    return Estimates().after(total)


def ratings_of(
    reader: Reader, profile: Profile, target_ids: Sequence[str] | None = None, agent: str | None = None
) -> dict[str, Beta]:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for book in _books(profile, agent):
        for target_id, tally in brain.tally_by_target(reader, book, target_ids).items():
            totals[target_id].update(tally)
    return {target_id: Beta().after(total) for target_id, total in totals.items()}


def serves_only(reader: Reader, settings: RuntimeSettings, profile_id: str, agent: str) -> bool:
    actors = {each.actor for each in all_bindings(reader) if each.profile_id == profile_id}
    return actors == {agent} and settings.brain_profile != profile_id


def give_feedback(
    tx: Transaction, profile: Profile, target: Node, signal: Signal, only_for: str | None = None
) -> tuple[Feedback, Event]:
    """With `only_for`, it counts in that agent's recalls and in no other's."""
    mark = brain.add_feedback(tx, brain.Book(profile.id, profile.resets, only_for), signal, target.id)
    tx.name = f"Rate {quoted(target)}: {signal.replace('_', ' ')}"
    payload = {"signal": signal, "served_by_profile_id": None if profile is UNBOUND else profile.id}
    namespace = target.namespace if is_unshared(target.namespace) else tx.author.namespace
    substrate = substrate_of(target.seq).label
    return mark, tx.log("feedback", payload, substrate=substrate, target_id=target.id, namespace=namespace)
