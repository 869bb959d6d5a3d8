"""Finds, for each node that a start leads to, the shortest path in a range of hops that passes no node twice.

Of several such paths it gives the heaviest. Listing them all would take exponential time, so the walk goes a hop at a
time and keeps at each node only paths that could lead somewhere that the better ones there cannot.

A shortest path never returns to a node that it passed at `hops.least` or later, since leaving the loop out would give
a shorter one in range. So only its earlier nodes, its `stem`, can be in its way. With a least of 1 there are none,
each node keeps one path, and this is a breadth-first search.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from khive_desktop.model.query.syntax import Hops

#: An edge's near end, far end, seq and weight.
Step = tuple[int, int, int, float]
Steps = Callable[[list[int]], Iterable[Step]]


class Goals:
    """How far each node near the wanted ends is from them, which lets a walk meet them halfway. By default, any end."""

    def __init__(self) -> None:
        self._distances: dict[int, int] = {}
        self._radius = -1

    def measure(self, ends: list[int], radius: int, steps_back: Steps) -> None:
        self._distances, self._radius, ring = dict.fromkeys(ends, 0), radius, ends
        for distance in range(1, radius + 1):
            ring = list({far for _, far, _, _ in steps_back(ring) if far not in self._distances})
            self._distances |= dict.fromkeys(ring, distance)

    def may_be_within(self, hops: int, node: int) -> bool:
        return self._distances.get(node, self._radius + 1) <= hops


class Path(NamedTuple):
    """`trail` holds the seqs of its nodes and edges in turn."""

    weight: float
    trail: tuple[int, ...]
    stem: frozenset[int]


def _can_block(stems: list[frozenset[int]], count: int) -> bool:
    """Whether some `count` nodes include one of every stem."""
    if not stems:
        return True
    return count > 0 and any(
        _can_block([stem for stem in stems if node not in stem], count - 1) for node in min(stems, key=len)
    )


class _Kept:
    """The stems of the paths kept at one node, best first."""

    def __init__(self) -> None:
        self._stems: list[frozenset[int]] = []
        self.is_full = False

    def admit(self, stem: frozenset[int], hops_left: int) -> bool:
        """A path is needed if there can be a way on that avoids its stem and runs into those of all the better ones."""
        if not _can_block([better - stem for better in self._stems], hops_left):
            return False
        self._stems.append(stem)
        self.is_full = not _can_block(self._stems, hops_left)
        return True


def paths_from(start: int, hops: Hops, steps_from: Steps, goals: Goals, check: Callable[[], None]) -> Iterator[Path]:
    """Yields them by length, then in the order of their ends. `check` may raise, to stop the walk."""
    frontier = {start: [Path(0.0, (start,), frozenset())]}
    kept: dict[int, _Kept] = {}
    answered: set[int] = set()
    for depth in range(1, hops.most + 1):
        hops_left = hops.most - depth
        if depth <= hops.least:
            # A path that is too short cannot stand in for a longer one.
            kept = {}
        arrivals: dict[int, list[Step]] = {}
        for step in steps_from(list(frontier)):
            far = step[1]
            if far != start and not (far in kept and kept[far].is_full) and goals.may_be_within(hops_left, far):
                arrivals.setdefault(far, []).append(step)
        reached: dict[int, list[Path]] = {}
        for far, steps in sorted(arrivals.items()):
            here = kept.setdefault(far, _Kept())
            ways = [(-path.weight - w, edge, path) for near, _, edge, w in steps for path in frontier[near]]
            for lightness, edge, path in sorted(ways):
                check()
                if far not in path.stem and here.admit(path.stem, hops_left):
                    stem = path.stem | {far} if depth < hops.least else path.stem
                    reached.setdefault(far, []).append(Path(-lightness, (*path.trail, edge, far), stem))
                if here.is_full:
                    break
            if depth >= hops.least and far in reached and far not in answered:
                answered.add(far)
                yield reached[far][0]
        if not (frontier := reached):
            return
