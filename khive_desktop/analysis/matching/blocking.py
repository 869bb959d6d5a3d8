"""Chooses the pairs worth comparing: each record's nearest by rare words and letters, and those that share a key."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from khive_desktop.analysis.compiled import compiled
from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.inputs import Rows
from khive_desktop.analysis.matching.names import Name, acronyms
from khive_desktop.analysis.matching.terms import Matrix

# How many other records one record's rarest terms may call up.
_POSTINGS = 2000
_ALWAYS_KEPT, _MOST_KEPT, _PAIR_BUDGET = 4, 30, 400_000
_FAINTLY_ALIKE, _WELL_ALIKE = 0.08, 0.45
_BLOCK_REACH = 12
_STRANGERS = 20_000


def distinct(left: Rows, right: Rows) -> Rows:
    """Each pair once, packed."""
    apart = left != right
    return np.unique(packed(left[apart], right[apart]))


def packed(left: Rows, right: Rows) -> Rows:
    """A pair as one sortable number, with the lower row first."""
    pairs: Rows = np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)
    return pairs


def unpacked(pairs: Rows) -> tuple[Rows, Rows]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def nearest(vectors: Matrix, source: Rows) -> Rows:
    """Looks in a record's own source and in the others separately, so that neither crowds the other out.

    Only the first rows take part, as many as `source` has.
    """
    count = len(source)
    kept = int(np.clip(_PAIR_BUDGET // count, _ALWAYS_KEPT, _MOST_KEPT))
    shortlist = np.full((count, 2, 2 * kept + 4), -1, np.int32)
    holders = terms.holders(vectors)
    telling = vectors[:, (holders > 1) & (holders <= _POSTINGS)]
    telling.resize((count, telling.shape[1]))
    compiled(_shortlist)(*terms.parts(telling), *terms.parts(telling.T.tocsr()), source, _POSTINGS, shortlist)
    listed = shortlist >= 0
    likeness = np.zeros(shortlist.shape, np.float32)
    rows = np.repeat(np.arange(count), listed.sum(axis=(1, 2)))
    likeness[listed] = terms.dots(vectors, vectors, rows, shortlist[listed].astype(np.int64))
    order = np.argsort(-likeness, axis=2, kind="stable")[:, :, :kept]
    floor = np.where(np.arange(kept) < max(_ALWAYS_KEPT, kept // 3), _FAINTLY_ALIKE, _WELL_ALIKE)
    chosen = np.take_along_axis(likeness, order, axis=2) >= floor
    return distinct(np.nonzero(chosen)[0], np.take_along_axis(shortlist, order, axis=2)[chosen].astype(np.int64))


def _shortlist(
    starts: Any,
    columns: Any,
    values: Any,
    term_starts: Any,
    term_rows: Any,
    term_values: Any,
    source: Any,
    postings: int,
    shortlist: Any,
) -> None:
    count, _, width = shortlist.shape
    scores = np.zeros(count, np.float32)
    touched = np.empty(count, np.int32)
    best = np.empty((2, width), np.float32)
    for row in range(count):
        own = columns[starts[row] : starts[row + 1]]
        sizes = term_starts[own + 1] - term_starts[own]
        reached, budget = 0, postings
        for nth in np.argsort(sizes):
            budget -= sizes[nth]
            if budget < 0:
                break
            for at in range(term_starts[own[nth]], term_starts[own[nth] + 1]):
                other = term_rows[at]
                gain = values[starts[row] + nth] * term_values[at]
                if scores[other] == 0 and gain > 0:
                    touched[reached] = other
                    reached += 1
                scores[other] += gain
        best[:] = 0
        for other in touched[:reached]:
            score, side = scores[other], int(source[other] != source[row])
            scores[other] = 0
            if other == row or score <= best[side, width - 1]:
                continue
            place = width - 1
            while place > 0 and best[side, place - 1] < score:
                best[side, place] = best[side, place - 1]
                shortlist[row, side, place] = shortlist[row, side, place - 1]
                place -= 1
            best[side, place] = score
            shortlist[row, side, place] = other


def at_random(count: int) -> Rows:
    """Strangers, to learn from. Where records come in large groups, the nearest ones are nearly all duplicates."""
    ends = np.random.default_rng(0).integers(count, size=(2, min(4 * count, _STRANGERS)))
    return distinct(*ends)


def name_keys(name: Name) -> Iterator[Hashable]:
    if name.letters:
        yield name.letters
    if len(name.words) > 1:
        yield tuple(sorted(name.words))
        if key := name.initial_and_family:
            yield "person", key


def sharing_a_key(keyed: Iterable[tuple[Hashable, int]]) -> Rows:
    """In a large block each record meets only the next few; the groups that this starts are completed later."""
    numbers: dict[Hashable, int] = {}
    entries = np.array([(numbers.setdefault(key, len(numbers)), row) for key, row in keyed], np.int64).reshape(-1, 2)
    key, row = entries[np.argsort(entries[:, 0], kind="stable")].T
    steps = [(step, np.flatnonzero(key[step:] == key[:-step])) for step in range(1, _BLOCK_REACH + 1)]
    return distinct(np.concatenate([row[at] for _, at in steps]), np.concatenate([row[at + s] for s, at in steps]))


def by_acronym(named: list[tuple[int, Name]]) -> Rows:
    spelt_out = defaultdict(list)
    for row, name in named:
        for acronym in acronyms(name):
            spelt_out[acronym].append(row)
    pairs = [
        (row, other)
        for row, name in named
        if len(name.words) <= 2
        for word in name.words
        if len(others := spelt_out.get(word, ())) <= _BLOCK_REACH
        for other in others
    ]
    return distinct(*np.array(pairs, np.int64).reshape(-1, 2).T)
