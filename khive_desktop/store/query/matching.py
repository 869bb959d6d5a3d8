"""Runs a compiled pattern, and gives its matches in a fixed order, no more of them than are asked for."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import Any, NamedTuple

from khive_desktop.model.query.pattern import Pattern, Test
from khive_desktop.model.query.syntax import Hops
from khive_desktop.store.query.compiler import Compiler
from khive_desktop.store.query.paths import Step, paths_from
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps

_FARTHEST = 2**62
# Sums of the same weights in another order differ in their last bits.
_WEIGHT_DIGITS = 12


class Match(NamedTuple):
    """`trail` holds the seqs of the nodes and edges in the pattern's order. Only a variable-length one has `weight`."""

    trail: tuple[int, ...]
    weight: float | None = None

    @property
    def depth(self) -> int:
        return len(self.trail) // 2

    def at(self, slot: int) -> int:
        """A variable-length edge stands for the last edge of its path."""
        return self.trail[slot if self.weight is None or slot == 0 else slot - 3]


class Matcher:
    def __init__(
        self, reader: Reader, pattern: Pattern, namespaces: Sequence[str] | None, check: Callable[[], None]
    ) -> None:
        self._db, self._pattern, self._check = reader.db, pattern, check
        self._compiler = Compiler(pattern, namespaces)

    def matches(self, skip: int, count: int) -> list[Match]:
        first, hops = min(skip, _FARTHEST), self._pattern.hops
        # A statement that is left half read would hold on to the connection's snapshot.
        with ExitStack() as cursors:
            statements = self._compiler.starts() if hops else self._compiler.whole_matches()
            rows = (
                row for sql in statements for row in cursors.enter_context(closing(self._run(sql, most=first + count)))
            )
            return list(islice(self._walks(rows, hops) if hops else map(Match, rows), first, first + count))

    def _run(self, sql: str, **values: Any) -> Any:
        self._check()
        return self._db.execute(sql, self._compiler.parameters | values)

    def _walks(self, starts: Iterator[tuple[int]], hops: Hops) -> Iterator[Match]:
        """A test on the edge holds for each edge of a path, so branches that differ in those are walked apart."""
        alike: dict[str, tuple[list[Test], list[list[Test]]]] = {}
        for branch in self._pattern.branches:
            tests = [test for test in branch if test.slot == 1]
            alike.setdefault(repr(tests), (tests, []))[1].append(branch)
        ways = [(self._compiler.steps(tests), self._compiler.ends(branches)) for tests, branches in alike.values()]
        for (start,) in starts:
            walks = [self._walk(start, hops, *way) for way in ways]
            ended: set[int] = set()
            for match in heapq.merge(*walks, key=lambda each: (each.depth, each.trail[-1], -(each.weight or 0))):
                if match.trail[-1] not in ended:
                    ended.add(match.trail[-1])
                    yield match._replace(trail=match.trail[::-1]) if self._compiler.anchor else match

    def _walk(self, start: int, hops: Hops, steps_sql: str, ends_sql: str) -> Iterator[Match]:
        def steps_from(seqs: list[int]) -> list[Step]:
            return list(self._run(steps_sql, seqs=dumps(seqs)).fetchall())

        for paths in paths_from(start, hops, steps_from, self._check):
            reached = dumps([path.trail[-1] for path in paths])
            ends = {end for (end,) in self._run(ends_sql, start=start, seqs=reached)}
            yield from (Match(p.trail, round(p.weight, _WEIGHT_DIGITS)) for p in paths if p.trail[-1] in ends)
