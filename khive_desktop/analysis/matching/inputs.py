"""What the matcher is given, and what it gives back. A record is known by its position in `Collection.records`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class Record(NamedTuple):
    """`sources` gave it: none if it was typed in, several after a merge. `name` may be empty.

    `page` is how the text of its page starts, without the front matter, if it has a page.
    """

    name: str
    kind: str = "concept"
    properties: Mapping[str, Any] = {}
    description: str = ""
    aliases: Sequence[str] = ()
    tags: Sequence[str] = ()
    sources: Sequence[str] = ()
    page: str | None = None


@dataclass(frozen=True)
class Collection:
    records: Sequence[Record]
    #: One row for each edge, holding its two ends.
    links: Rows = field(default_factory=lambda: np.empty((0, 2), np.int64))
    #: One unit vector for each record, or zeros where it has none.
    vectors: Floats | None = None
    #: Each verdict lists its sides. Records on different sides are not the same.
    rejected: Sequence[Sequence[Sequence[int]]] = ()
    #: Pairs that the user has merged. They are learnt from, and never suggested.
    accepted: Sequence[tuple[Record, Record]] = ()


class Match(NamedTuple):
    """Records that seem to be one thing, the one that should survive first."""

    score: float
    certain: bool
    reasons: tuple[str, ...]
    rows: tuple[int, ...]


class Versions(NamedTuple):
    """Records that seem to be versions of one work, the earliest first."""

    reasons: tuple[str, ...]
    rows: tuple[int, ...]


class Found(NamedTuple):
    groups: list[Match]
    versions: list[Versions]
