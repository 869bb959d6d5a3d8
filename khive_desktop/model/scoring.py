"""How recalled memories are scored: pure functions of signals that have been fetched already."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from khive_desktop.model import memories
from khive_desktop.model.records import Note

Fusion = Literal["weighted", "rrf", "union", "vector_only", "keyword_only"]
Scores = Mapping[int, float]

_VECTOR_SHARE, _TEXT_SHARE, _RRF_K = 0.7, 0.3, 60
_LEAST_RELEVANCE, _MOST_RELEVANCE, _CONVINCING_SCORE = 0.15, 0.82, 0.025
_RECENCY_HALF_LIFE_DAYS = 30
_FRESH_DAYS, _FRESH_BONUS, _NAMED_BOOST = 7, 0.05, 1.3


def clamped(value: float, least: float = 0.0, most: float = 1.0) -> float:
    return min(max(value, least), most)


def decayed_salience(salience: float, age_days: float, rate: float = memories.DEFAULT_DECAY) -> float:
    return salience * math.exp(-rate * age_days)


def strength(memory: Note, now: int) -> float:
    """Its salience, decayed by its own factor."""
    return decayed_salience(memories.salience_of(memory), memories.age_days(memory, now), memories.decay_of(memory))


class Candidate(NamedTuple):
    relevance: float
    salience: float
    decay_factor: float
    age_days: float


@dataclass(frozen=True)
class DecayAware:
    """Salience decayed at one fixed rate, whatever the candidate's own."""

    rate: float = memories.DEFAULT_DECAY

    def __call__(self, candidate: Candidate) -> float:
        return decayed_salience(candidate.salience, candidate.age_days, self.rate)


def amplified(candidate: Candidate) -> float:
    """The power widens the gap between what matters and what does not."""
    return math.pow(DecayAware(candidate.decay_factor)(candidate), 1.5)


def recency(candidate: Candidate) -> float:
    return math.pow(0.5, candidate.age_days / _RECENCY_HALF_LIFE_DAYS)


class Weights(NamedTuple):
    relevance: float = 0.70
    salience: float = 0.20
    temporal: float = 0.10


class Breakdown(NamedTuple):
    """`weighted` holds the three terms of the base score. The others are added to it, or multiply it, in order."""

    relevance: float
    effective_salience: float
    temporal: float
    weighted: Weights
    fresh_bonus: float
    entity_boost: float
    feedback_factor: float
    repeat_penalty: float = 0.0

    @property
    def composite(self) -> float:
        return clamped((sum(self.weighted) + self.fresh_bonus) * self.entity_boost) * self.feedback_factor

    @property
    def rank_score(self) -> float:
        return max(0.0, self.composite - self.repeat_penalty)


def scored(
    candidate: Candidate, weights: Weights, *, is_episodic: bool, names_entity: bool, feedback: float | None
) -> Breakdown:
    """`feedback` is the mean of the memory's own estimate, if it has been rated."""
    temporal = recency(candidate)
    return Breakdown(
        candidate.relevance,
        DecayAware(candidate.decay_factor)(candidate),
        temporal,
        Weights(
            weights.relevance * candidate.relevance,
            weights.salience * amplified(candidate),
            weights.temporal * temporal,
        ),
        _FRESH_BONUS if is_episodic and candidate.age_days <= _FRESH_DAYS else 0.0,
        _NAMED_BOOST if names_entity else 1.0,
        1.0 if feedback is None else clamped(1 + 0.3 * (feedback - 0.5), 0.85, 1.15),
    )


def _share_of_best(arm: Scores) -> dict[int, float]:
    best = max(arm.values(), default=0.0)
    return {key: score / best if best > 0 else 1.0 for key, score in arm.items()}


def fused(strategy: Fusion, text: Scores, cosines: Scores) -> dict[int, float]:
    """Each arm is in order, best first. BM25 has no scale of its own, so it always counts as a share of its best."""
    text = {} if strategy == "vector_only" else _share_of_best(text)
    cosines = {} if strategy == "keyword_only" else cosines
    if strategy == "rrf":
        text, cosines = ({key: 1 / (_RRF_K + rank) for rank, key in enumerate(arm, 1)} for arm in (text, cosines))
        return {key: text.get(key, 0) + cosines.get(key, 0) for key in (*text, *cosines)}
    if strategy == "weighted":
        shares = _share_of_best(cosines)
        return {key: _TEXT_SHARE * text.get(key, 0) + _VECTOR_SHARE * shares.get(key, 0) for key in (*text, *shares)}
    return {key: max(text.get(key, 0), cosines.get(key, 0)) for key in (*text, *cosines)}


def relevances(strategy: Fusion, scores: Scores) -> dict[int, float]:
    """Spreads fused scores over one band, which shrinks when even the best of them is next to nothing."""
    worst, best = min(scores.values(), default=0.0), max(scores.values(), default=0.0)
    conviction = 1.0 if strategy == "rrf" else min(1.0, best / _CONVINCING_SCORE)
    if best == worst:
        level = _MOST_RELEVANCE if strategy == "rrf" else clamped(best, _LEAST_RELEVANCE, _MOST_RELEVANCE)
        return dict.fromkeys(scores, level * conviction)
    slope = (_MOST_RELEVANCE - _LEAST_RELEVANCE) / (best - worst)
    return {key: (_LEAST_RELEVANCE + slope * (score - worst)) * conviction for key, score in scores.items()}
