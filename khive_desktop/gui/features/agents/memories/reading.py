"""What the Memory tab shows, and the words for it. It knows no Qt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.gui.features.history.wording import name_of
from khive_desktop.model import memories
from khive_desktop.model.memories import MemoryType
from khive_desktop.model.records import Note, is_live, tags_of
from khive_desktop.model.sight import Sight
from khive_desktop.model.unshared import is_unshared, shared_as
from khive_desktop.model.values import DEFAULT_NAMESPACE
from khive_desktop.packs.memory.feedback import Tuning
from khive_desktop.packs.memory.ranking import Asker, Recalled, ranked
from khive_desktop.packs.memory.request import RecallParams
from khive_desktop.runtime.identity import UNATTRIBUTED
from khive_desktop.runtime.registry import Registry
from khive_desktop.store.memories import counts_by_namespace, intended_source, source_edges
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES

UNNAMED = "Unnamed"
_TRIAL_HITS = 50
_TYPES = {"episodic": "Episodic: an event", "semantic": "Semantic: a lasting fact"}


class Entry(NamedTuple):
    memory: Note
    source: str = ""
    source_seq: int | None = None


def entries(reader: Reader, seqs: Sequence[int]) -> dict[int, Entry]:
    edges = source_edges(reader, seqs)
    targets = reader.endpoints(edge.target_seq for edge in edges)
    sources = {
        edge.source_seq: (name_of(reader, target), target.seq)
        for edge in reversed(edges)
        if (target := targets.get(edge.target_seq)) and is_live(target)
    }
    found = reader.records(NOTES, seqs)
    for memory in found:
        if is_unshared(memory.namespace) and (source := intended_source(reader, memory)):
            sources[memory.seq] = name_of(reader, source), source.seq
    return {memory.seq: Entry(memory, *sources.get(memory.seq, ("", None))) for memory in found}


async def trial(
    registry: Registry, query: str, author: str | None, memory_type: MemoryType | None
) -> tuple[list[Recalled], Tuning]:
    """What that agent would recall, or with no `author` someone who sees every namespace. It leaves no audit row."""
    params = RecallParams.parse({"query": query, "memory_type": memory_type, "limit": _TRIAL_HITS})
    actor = author or UNATTRIBUTED
    if author is None:
        visible = (DEFAULT_NAMESPACE, *await registry.runtime_of("memory").store.read(counts_by_namespace))
    else:
        visible = Sight(actor).with_own([DEFAULT_NAMESPACE, actor])
    return await ranked(registry, Asker(actor, DEFAULT_NAMESPACE, visible, is_agent=author is not None), params)


def half_life(decay_factor: float) -> float:
    """In days; 0 for a memory that never fades."""
    return math.log(2) / decay_factor if decay_factor else 0.0


def facts(memory: Note, strength: float, rating: float | None) -> list[tuple[str, str]]:
    days = half_life(memories.decay_of(memory))
    fading = f"halves every {days:,.0f} days" if days >= 2 else f"halves in {days * 24:.0f} hours"
    lines = [
        ("Type", _TYPES[memories.type_of(memory)]),
        ("Strength", f"{strength:.0%} now, from {memories.salience_of(memory):.0%}"),
        ("Fading", fading.capitalize() if days else "Never fades"),
        ("Namespace", shared_as(memory.namespace)),
        ("Tags", ", ".join(tags_of(memory))),
        ("Usefulness", "" if rating is None else f"{rating:.0%}, going by feedback"),
    ]
    return [line for line in lines if line[1]]


def reasons(hit: Recalled) -> list[tuple[str, str]]:
    """Each part of its rank, and what that adds."""
    parts = hit.breakdown
    by_meaning = None if hit.cosine is None else f"meaning ({hit.cosine:.2f})"
    matched = " and ".join(filter(None, ["words" * hit.by_words, by_meaning]))
    lines = [
        (f"Matches by {matched}", f"{parts.weighted.relevance:.2f}"),
        ("Strength", f"+ {parts.weighted.salience:.2f}"),
        ("Recency", f"+ {parts.weighted.temporal:.2f}"),
    ]
    extras = [
        (parts.fresh_bonus, "Happened in the last 7 days", f"+ {parts.fresh_bonus:.2f}"),
        (parts.entity_boost != 1, "Names an entity in the query", f"× {parts.entity_boost:.2f}"),
        ((sum(parts.weighted) + parts.fresh_bonus) * parts.entity_boost > 1, "Capped at", "1.00"),
        (parts.feedback_factor != 1, "Feedback", f"× {parts.feedback_factor:.2f}"),
        (parts.repeat_penalty, "Repeats a better hit", f"− {parts.repeat_penalty:.2f}"),
    ]
    return [*lines, *((why, how) for applies, why, how in extras if applies), ("Rank", f"{parts.rank_score:.2f}")]
