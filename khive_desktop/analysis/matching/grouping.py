"""Gathers pairs into groups by average linkage, so that one likely pair does not chain two crowds together."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from khive_desktop.analysis.matching import blocking
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows

_LARGEST_COMPLETED = 400
_COMPLETION_BUDGET = 500_000
_MEAN_CHANCE = 0.4
# In two large groups of messy records, a stray pair of look-alikes is more likely a typo than a warning.
_VETOED_SHARE = 0.05


class Verdicts:
    """Which records the user has told apart."""

    def __init__(self, rejected: Sequence[Sequence[Sequence[int]]]) -> None:
        self._sides: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for verdict, sides in enumerate(rejected):
            for side, rows in enumerate(sides):
                for row in rows:
                    self._sides[row][verdict].add(side)

    def part(self, ours: Sequence[int], theirs: Sequence[int]) -> bool:
        """Whether any of `ours` was told apart from any of `theirs`."""
        held: dict[int, set[int]] = defaultdict(set)
        for row in filter(self._sides.__contains__, ours):
            for verdict, sides in self._sides[row].items():
                held[verdict] |= sides
        return any(
            verdict in held and len(held[verdict] | sides) > 1
            for row in filter(self._sides.__contains__, theirs)
            for verdict, sides in self._sides[row].items()
        )

    def of_pairs(self, left: Rows, right: Rows) -> Flags:
        parted = np.isin(left, list(self._sides)) & np.isin(right, list(self._sides))
        parted[parted] = [self.part([a], [b]) for a, b in zip(left[parted], right[parted], strict=True)]
        return parted


def components(left: Rows, right: Rows, count: int) -> Rows:
    graph = sparse.coo_array((np.ones(len(left)), (left, right)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def pairs_within(component: Rows) -> Rows:
    """All pairs inside each component, smallest components first, as far as the budget goes."""
    sizes, order = np.bincount(component), np.argsort(component, kind="stable")
    starts = np.cumsum(sizes) - sizes
    found, spent = [np.empty(0, np.int64)], 0
    for size in np.unique(sizes[(sizes > 2) & (sizes <= _LARGEST_COMPLETED)]):
        first = starts[sizes == size][:, None]
        ours, theirs = np.triu_indices(size, 1)
        if (spent := spent + len(first) * len(ours)) > _COMPLETION_BUDGET:
            break
        found.append(blocking.packed(order[first + ours].ravel(), order[first + theirs].ravel()))
    return np.concatenate(found)


class _Link:
    """The compared pairs between two groups."""

    __slots__ = ("best", "chance", "pairs", "vetoes")

    def __init__(self, odds: float, chance: float, vetoed: bool) -> None:
        self.best, self.chance, self.pairs, self.vetoes = odds, chance, 1, int(vetoed)

    def absorb(self, other: "_Link") -> None:
        self.best = max(self.best, other.best)
        self.chance += other.chance
        self.pairs += other.pairs
        self.vetoes += other.vetoes

    @property
    def holds(self) -> bool:
        return self.best > 0 and self.chance >= _MEAN_CHANCE * self.pairs and self.vetoes <= _VETOED_SHARE * self.pairs

    @property
    def rank(self) -> tuple[float, float]:
        return -round(self.chance / self.pairs, 2), -self.best


def gather(left: Rows, right: Rows, odds: Floats, vetoed: Flags, verdicts: Verdicts) -> list[list[int]]:
    links: dict[int, dict[int, _Link]] = defaultdict(dict)
    for a, b, *pair in zip(*(each.tolist() for each in (left, right, odds, expit(odds), vetoed)), strict=True):
        links[a][b] = links[b][a] = _Link(*pair)
    members = {row: [row] for row in links}
    queue = [(link.rank, a, b) for a, around in links.items() for b, link in around.items() if a < b and link.holds]
    heapq.heapify(queue)
    while queue:
        rank, kept, gone = heapq.heappop(queue)
        link = links[kept].get(gone)
        if link is None or link.rank != rank or not link.holds or verdicts.part(members[kept], members[gone]):
            continue
        if len(links[kept]) < len(links[gone]):
            kept, gone = gone, kept
        members[kept] += members.pop(gone)
        del links[kept][gone], links[gone][kept]
        for other, moved in links.pop(gone).items():
            del links[other][gone]
            if (link := links[kept].setdefault(other, moved)) is not moved:
                link.absorb(moved)
            links[other][kept] = link
            if link.holds:
                heapq.heappush(queue, (link.rank, kept, other))
    return [sorted(rows) for rows in members.values() if len(rows) > 1]
