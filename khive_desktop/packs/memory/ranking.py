"""Finds the memories that answer a query, and puts them in order."""

import asyncio
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from khive_desktop.model import memories, scoring
from khive_desktop.model.records import Note, tags_of
from khive_desktop.model.scoring import Breakdown, Candidate
from khive_desktop.model.text import UNSPACED, folded, indexed
from khive_desktop.model.time import now_micros
from khive_desktop.packs.memory.feedback import Tuning, serving_profile, tuning_for
from khive_desktop.packs.memory.request import RecallParams
from khive_desktop.packs.memory.state import state_of
from khive_desktop.runtime.registry import Registry
from khive_desktop.search import text
from khive_desktop.search.names import Names
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.memories import by_words, entity_names_among
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES

_CANDIDATES_AN_ARM = 150
_COMPARED_START, _REPEAT_PENALTY = 100, 0.1
_PIECE = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+|\S")
_MOST_PIECES, _MOST_PIECES_A_NAME = 128, 10


class Asker(NamedTuple):
    actor: str
    namespace: str
    visible: Sequence[str]
    #: Whether it is an agent, whose own marks then count.
    is_agent: bool = False


class Recalled(NamedTuple):
    memory: Note
    breakdown: Breakdown
    cosine: float | None
    by_words: bool

    @property
    def score(self) -> float:
        return scoring.clamped(self.breakdown.composite) if self.cosine is None else self.cosine


def _any_word(reader: Reader, query: str, names: Names) -> str:
    """The words that note search would use, in the text index's syntax. A last one that is unknown is a prefix."""
    # Asked for no hits, it only picks the words. The full stop keeps out a last word that says nothing.
    telling, typed = text.ranked(reader, NOTES, f"{query}.", Filter(), 0, names).words, text.words(query)
    unfinished = [last for last in typed[-1:] if last in telling and len(last) > 2 and query[-1].isalnum()]
    prefixes = [f'"{word}"*' for word in unfinished if not listing.has_match(reader, NOTES, f'"{word}"')]
    return " OR ".join([*(f'"{word}"' for word in telling), *prefixes])


def _phrases(query: str) -> list[str]:
    """Each run of its words that could be a name."""
    query = " ".join(folded(query).split())
    pieces = list(_PIECE.finditer(query))[:_MOST_PIECES]
    runs = ((first, last) for at, first in enumerate(pieces) for last in pieces[at : at + _MOST_PIECES_A_NAME])
    return [query[first.start() : last.end()] for first, last in runs]


def _mentioning(names: Sequence[str]) -> Callable[[str], bool]:
    """Tests a text for any of the names, as whole words and whatever their case."""
    spelt = [r"\s+".join(map(re.escape, words)) for name in names if (words := indexed(name).split())]
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(spelt)})(?!\w)") if spelt else None
    return lambda content: bool(pattern and pattern.search(indexed(content)))


def _passes(hit: Recalled, params: RecallParams) -> bool:
    memory, (start, end) = hit.memory, params.window
    if params.tags:
        own = {tag.casefold() for tag in tags_of(memory)}
        if not (all if params.tag_mode == "all" else any)(tag.casefold() in own for tag in params.tags):
            return False
    return (
        params.memory_type in (None, memories.type_of(memory))
        and start <= memory.created_at < end
        and memories.salience_of(memory) >= params.min_salience
        and hit.score >= params.floor
    )


def _in_order(hits: Sequence[Recalled]) -> list[Recalled]:
    return sorted(hits, key=lambda hit: (-hit.breakdown.rank_score, hit.memory.id))


def _repeats_lowered(hits: Sequence[Recalled]) -> list[Recalled]:
    first: dict[str, Recalled] = {}
    return [
        hit
        if first.setdefault(hit.memory.content[:_COMPARED_START], hit) is hit
        else hit._replace(breakdown=hit.breakdown._replace(repeat_penalty=_REPEAT_PENALTY))
        for hit in _in_order(hits)
    ]


async def _arms(registry: Registry, asker: Asker, params: RecallParams) -> tuple[dict[int, float], dict[int, float]]:
    runtime, query = registry.runtime_of("memory"), params.query
    meaning = runtime.engine(params.embedding_model)

    def read_words(reader: Reader) -> dict[int, float]:
        expression = params.fusion_strategy != "vector_only" and _any_word(reader, query, runtime.search.names)
        return by_words(reader, expression, asker.visible, _CANDIDATES_AN_ARM) if expression else {}

    by_text = runtime.store.read(read_words)
    if params.fusion_strategy == "keyword_only" or meaning.embedder() is None:
        return await by_text, {}
    # Only now, since it needs numpy.
    from khive_desktop.packs.memory.by_meaning import nearest

    by_vector = nearest(state_of(registry), runtime.store, meaning, query, asker.visible, _CANDIDATES_AN_ARM)
    return await asyncio.gather(by_text, by_vector)


async def _entity_names(registry: Registry, asker: Asker, params: RecallParams) -> Sequence[str]:
    if params.entity_names is not None:
        return params.entity_names
    graph = registry.runtime_of("kg").store
    return await graph.read(lambda reader: entity_names_among(reader, _phrases(params.query), asker.visible))


async def ranked(registry: Registry, asker: Asker, params: RecallParams) -> tuple[list[Recalled], Tuning]:
    """Best first, up to the limit."""
    by_text, cosines = await _arms(registry, asker, params)
    relevance = scoring.relevances(params.fusion_strategy, scoring.fused(params.fusion_strategy, by_text, cosines))
    current = Filter().among("seq", list(relevance)).live().not_superseded()
    found, names, serving = await asyncio.gather(
        registry.runtime_of("memory").store.read(lambda r: listing.in_order(r, NOTES, current) if relevance else []),
        _entity_names(registry, asker, params),
        serving_profile(registry, asker.actor, asker.namespace),
    )
    is_named = params.profile_id is not None
    ids = [memory.id for memory in found]
    agent = asker.actor if asker.is_agent else None
    tuning = await tuning_for(
        registry, params.profile_id if is_named else serving, ids, must_exist=is_named, agent=agent
    )

    def rank() -> list[Recalled]:
        now, mentions, hits = now_micros(), _mentioning(names), []
        for memory in found:
            signals = memories.salience_of(memory), memories.decay_of(memory), memories.age_days(memory, now)
            breakdown = scoring.scored(
                Candidate(relevance[memory.seq], *signals),
                tuning.weights,
                is_episodic=memories.type_of(memory) == "episodic",
                names_entity=mentions(memory.content),
                feedback=tuning.means.get(memory.id),
            )
            hits.append(Recalled(memory, breakdown, cosines.get(memory.seq), memory.seq in by_text))
        return _in_order(_repeats_lowered([hit for hit in hits if _passes(hit, params)]))[: params.most_hits]

    return await asyncio.to_thread(rank), tuning
