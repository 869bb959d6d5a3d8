"""Cuts a long text into passages that an embedding model can take in whole."""

import math
import re
from typing import NamedTuple

#: What lies beyond is found by its words only.
MAX_CHARACTERS = 100_000
# Counted in UTF-8, because scripts that take more bytes a character also take more tokens.
_PASSAGE_BYTES = 900
_TITLE_CHARACTERS = 200
_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s+|[。！？\n]"), re.compile(r"\s+"))


class Passage(NamedTuple):
    """`start` is its place in the body."""

    start: int
    text: str


def passages(title: str, body: str) -> list[Passage]:
    """Of about equal length, each under the title, which often says what a passage takes for granted."""
    body = body[:MAX_CHARACTERS]
    count = max(1, math.ceil(len(body.encode()) / _PASSAGE_BYTES))
    length = len(body) // count
    starts = [0, *(_break_near(body, place * length, length // 4) for place in range(1, count))]
    head = title[: _TITLE_CHARACTERS if body else _PASSAGE_BYTES]
    ends = [*starts[1:], len(body)]
    return [Passage(start, f"{head}\n{body[start:end]}".strip()) for start, end in zip(starts, ends, strict=True)]


def _break_near(body: str, place: int, reach: int) -> int:
    """Between paragraphs if that is within reach, else between sentences, else between words."""
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(body, place - reach, place + reach)]:
            return min(ends, key=lambda end: abs(end - place))
    return place
