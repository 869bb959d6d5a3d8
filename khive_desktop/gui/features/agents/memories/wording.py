"""A memory, and the reasons for its rank, in a person's words. It knows no Qt."""

import math

from khive_desktop.gui.api.memories import Recalled
from khive_desktop.model import memories
from khive_desktop.model.records import Note, tags_of
from khive_desktop.model.unshared import shared_as

UNNAMED = "Unnamed"
_TYPES = {"episodic": "Episodic: an event", "semantic": "Semantic: a lasting fact"}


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
    by_words = "words" if hit.by_words else None
    matched = " and ".join(filter(None, [by_words, by_meaning]))
    lines = [
        (f"Matches by {matched}", f"{parts.weighted.relevance:.2f}"),
        ("Strength", f"+ {parts.weighted.salience:.2f}"),
        ("Recency", f"+ {parts.weighted.temporal:.2f}"),
    ]
    if parts.fresh_bonus:
        lines.append(("Happened in the last 7 days", f"+ {parts.fresh_bonus:.2f}"))
    if parts.entity_boost != 1:
        lines.append(("Names an entity in the query", f"× {parts.entity_boost:.2f}"))
    if (sum(parts.weighted) + parts.fresh_bonus) * parts.entity_boost > 1:
        lines.append(("Capped at", "1.00"))
    if parts.feedback_factor != 1:
        lines.append(("Feedback", f"× {parts.feedback_factor:.2f}"))
    if parts.repeat_penalty:
        lines.append(("Repeats a better hit", f"− {parts.repeat_penalty:.2f}"))
    return [*lines, ("Rank", f"{parts.rank_score:.2f}")]
