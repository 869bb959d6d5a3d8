"""What agents remember and how it ranks. It may be in a store of its own."""

from collections.abc import Awaitable, Sequence
from functools import partial
from typing import NamedTuple, TypedDict

from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.naming import name_of
from khive_desktop.model.estimates import Signal
from khive_desktop.model.memories import MemoryType, author_of
from khive_desktop.model.records import Note, is_live
from khive_desktop.model.sight import Sight
from khive_desktop.model.unshared import is_unshared
from khive_desktop.model.values import DEFAULT_NAMESPACE
from khive_desktop.packs.memory import upkeep
from khive_desktop.packs.memory.feedback import serving_profile, tuning_for
from khive_desktop.packs.memory.ranking import Asker, Recalled, ranked
from khive_desktop.packs.memory.request import RecallParams
from khive_desktop.runtime.identity import UNATTRIBUTED
from khive_desktop.store import memories
from khive_desktop.store.browsing import ids_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import NOTES

__all__ = ["Recalled"]

_TRIAL_HITS = 50


class Entry(NamedTuple):
    """A memory, with the name and seq of the record that it came from."""

    memory: Note
    source: str = ""
    source_seq: int | None = None


class Counts(NamedTuple):
    by_author: dict[str, int]
    unshared: int


class Trial(NamedTuple):
    """What a recall would give, and the profile that would serve it."""

    hits: list[Recalled]
    profile_id: str | None


class Correction(TypedDict, total=False):
    """The fields of a memory that are to change."""

    content: str
    properties: dict[str, str]
    salience: float
    decay_factor: float
    tags: list[str]


def _store(core: Core) -> Store:
    return core.registry.runtime_of("memory").store


async def has_memories(core: Core) -> bool:
    return await _store(core).read(memories.has_any)


async def is_memory(core: Core, seq: int) -> bool:
    """`seq` is of the main store."""
    return bool(await core.read(partial(memories.namespaces_of, seqs=[seq])))


async def counts(core: Core) -> Counts:
    return await _store(core).read(
        lambda reader: Counts(memories.counts_by_author(reader), memories.count_unshared(reader))
    )


async def newest_first(
    core: Core, author: str | None, memory_type: MemoryType | None, *, only_unshared: bool
) -> list[int]:
    return await _store(core).read(
        lambda reader: memories.newest_first(reader, author, memory_type, only_unshared=only_unshared)
    )


async def entries(core: Core, seqs: Sequence[int]) -> dict[int, Entry]:
    return await _store(core).read(partial(_read_entries, seqs=seqs))


def _read_entries(reader: Reader, seqs: Sequence[int]) -> dict[int, Entry]:
    edges = memories.source_edges(reader, seqs)
    targets = reader.endpoints(edge.target_seq for edge in edges)
    annotated = {
        edge.source_seq: target
        for edge in reversed(edges)
        if (target := targets.get(edge.target_seq)) and is_live(target)
    }
    found = {}
    for memory in reader.records(NOTES, seqs):
        intended = memories.intended_source(reader, memory) if is_unshared(memory.namespace) else None
        source = intended or annotated.get(memory.seq)
        found[memory.seq] = Entry(memory, name_of(reader, source), source.seq) if source else Entry(memory)
    return found


async def try_recall(core: Core, query: str, author: str | None, memory_type: MemoryType | None) -> Trial:
    """What that agent would recall, or with no `author` someone who sees every namespace. It leaves no audit row."""
    params = RecallParams.parse({"query": query, "memory_type": memory_type, "limit": _TRIAL_HITS})
    actor = author or UNATTRIBUTED
    if author is None:
        visible = (DEFAULT_NAMESPACE, *await _store(core).read(memories.counts_by_namespace))
    else:
        visible = Sight(actor).with_own([DEFAULT_NAMESPACE, actor])
    asker = Asker(actor, DEFAULT_NAMESPACE, visible, is_agent=author is not None)
    hits, tuning = await ranked(core.registry, asker, params)
    return Trial(hits, tuning.profile_id)


async def _profile_for(core: Core, memory: Note) -> str | None:
    """The one that serves the agent whose memory it is."""
    return await serving_profile(core.registry, author_of(memory) or UNATTRIBUTED, DEFAULT_NAMESPACE)


async def usefulness(core: Core, memory: Note) -> float | None:
    """From 0 to 1, if it has had feedback."""
    tuning = await tuning_for(core.registry, await _profile_for(core, memory), [memory.id], must_exist=False)
    return tuning.means.get(memory.id)


async def rate(core: Core, memory: Note, signal: Signal) -> None:
    if profile_id := await _profile_for(core, memory):
        await core.do("brain.feedback", target_id=memory.id, signal=signal, served_by_profile_id=profile_id)
    else:
        await core.do("memory.feedback", target_id=memory.id, signal=signal)


def correct(core: Core, memory: Note, correction: Correction) -> Awaitable[object]:
    return core.do("update", id=memory.id, namespace=memory.namespace, **correction)


def forget(core: Core, memory: Note) -> Awaitable[object]:
    return core.do("delete", id=memory.id, namespace=memory.namespace)


async def forget_all(core: Core, seqs: Sequence[int]) -> None:
    if ids := await _store(core).read(partial(ids_of, seqs=seqs)):
        await core.do("desktop.delete", ids=ids)


async def share(core: Core, seqs: Sequence[int]) -> None:
    if ids := await _store(core).read(partial(ids_of, seqs=seqs)):
        await core.do("memory.share", ids=ids)


async def counts_to_prune(core: Core) -> dict[str, int]:
    """The memories of each namespace."""
    return await _store(core).read(upkeep.counts_to_prune)


async def prunable(core: Core, namespace: str, *, weaker_than: float, now: int) -> list[Note]:
    params = upkeep.PruneParams(min_effective_salience=weaker_than)
    return await _store(core).read(partial(upkeep.prunable, namespace=namespace, params=params, now=now))


def prune(core: Core, namespace: str, *, weaker_than: float) -> Awaitable[object]:
    return core.do("memory.prune", namespace=namespace, min_effective_salience=weaker_than)
