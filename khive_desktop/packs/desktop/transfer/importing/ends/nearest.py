"""Finds the name that a mistyped one was meant to be."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from khive_desktop.model.text import folded

# Four letters in five, with room for rounding.
_ALIKE = 0.799
_DIGITS = re.compile(r"\d+")


class Named(NamedTuple):
    name: str
    entity_id: str


class NearestNames:
    """Numbers must agree: "Issue 12" is no slip for "Issue 13"."""

    def __init__(self, known: Iterable[Named]) -> None:
        self._known = list(known)
        self._spellings = [_spelling(name) for name, _ in self._known]

    def to(self, name: str) -> Named | None:
        """None if none is near, or two are equally so."""
        if not any(map(str.isalpha, name)):
            return None
        spelling = _spelling(name)
        numbers = _DIGITS.findall(spelling)
        near = process.extract(
            spelling, self._spellings, scorer=OSA.normalized_similarity, score_cutoff=_ALIKE, limit=None
        )
        near = [each for each in near if _DIGITS.findall(each[0]) == numbers]
        nearest = [self._known[place] for _, score, place in near if score == near[0][1]]
        return nearest[0] if len({each.entity_id for each in nearest}) == 1 else None


def _spelling(name: str) -> str:
    return name.lower() if name.isascii() else folded(name)
