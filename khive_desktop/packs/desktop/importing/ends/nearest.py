"""Finds the name that a mistyped one was meant to be."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from khive_desktop.model.text import folded

_ALIKE = 0.8
_DIGITS = re.compile(r"\d+")


class Named(NamedTuple):
    name: str
    entity_id: str


class NearestNames:
    """Numbers must agree: "Issue 12" is no slip for "Issue 13"."""

    def __init__(self, known: Iterable[Named]) -> None:
        self._by_spelling: dict[str, set[Named]] = defaultdict(set)
        for each in known:
            self._by_spelling[_spelling(each.name)].add(each)
        self._by_numbers: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for spelling in self._by_spelling:
            self._by_numbers[tuple(_DIGITS.findall(spelling))].append(spelling)

    def to(self, name: str) -> Named | None:
        """None if none is near, or two are equally so."""
        spelling = _spelling(name)
        pool = self._by_numbers.get(tuple(_DIGITS.findall(spelling)), [])
        best = process.extract(spelling, pool, scorer=OSA.normalized_similarity, score_cutoff=_ALIKE - 1e-6, limit=2)
        nearest = [each for found, score, _ in best if score == best[0][1] for each in self._by_spelling[found]]
        return nearest[0] if spelling and len({each.entity_id for each in nearest}) == 1 else None


def _spelling(name: str) -> str:
    return " ".join(folded(name).replace("_", " ").split())
