"""Runs a compiled pattern, and gives its matches in a fixed order."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from khive_desktop.model.query.pattern import Pattern, Term, Test
from khive_desktop.model.query.syntax import Hops
from khive_desktop.store import properties
from khive_desktop.store.query.anchor import anchor_of, is_named
from khive_desktop.store.query.compiler import Compiler
from khive_desktop.store.query.paths import Goals, paths_from
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps

_ENDS_AT_ONCE = 64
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
        self._db, self._pattern, self._namespaces, self._check = reader.db, pattern, namespaces, check
        self._notation_of = cache(lambda name: properties.named(reader, [name], namespaces)[name].notation)
        self._compiler = Compiler(pattern, namespaces, anchor_of(pattern), self._notation_of)
        self._cursors = ExitStack()

    @contextmanager
    def matches(self) -> Iterator[Iterator[Match]]:
        """They are found as they are asked for."""
        hops, compiler = self._pattern.hops, self._compiler
        # A statement that is left half read would hold on to the connection's snapshot.
        with self._cursors:
            yield self._walks(hops) if hops else map(Match, self._rows(compiler, compiler.whole_matches()))

    def _rows(self, compiler: Compiler, statements: list[str]) -> Iterator[tuple[int, ...]]:
        for sql in statements:
            yield from self._cursors.enter_context(closing(self._db.execute(sql, compiler.parameters)))

    def _about(self, compiler: Compiler, sql: str, seqs: list[int], **values: int) -> list[Any]:
        self._check()
        return self._db.execute(sql, compiler.parameters | values | {"seqs": dumps(seqs)}).fetchall()

    def _goals(self, hops: Hops) -> Goals:
        goals, far_end = Goals(), 2 - self._compiler.anchor
        if is_named(self._pattern, far_end):
            back = Compiler(self._pattern, self._namespaces, far_end, self._notation_of)
            ends = [end for (end,) in self._rows(back, back.starts())]
            goals.measure(ends, hops.most // 2, partial(self._about, back, back.steps([])))
        return goals

    def _walks(self, hops: Hops) -> Iterator[Match]:
        """A test on the edge holds for each edge of a path, so branches that differ in those are walked apart."""
        compiler, goals = self._compiler, self._goals(hops)
        alike: dict[str, tuple[list[Test], list[list[Term]]]] = {}
        for branch in self._pattern.branches:
            tests = [test for test in branch if isinstance(test, Test) and test.slot == 1]
            alike.setdefault(repr(tests), (tests, []))[1].append(branch)
        ways = [(compiler.steps(tests), compiler.ends(branches)) for tests, branches in alike.values()]

        def walk(start: int, steps_sql: str, ends_sql: str) -> Iterator[Match]:
            found = paths_from(start, hops, partial(self._about, compiler, steps_sql), goals, self._check)
            while paths := list(islice(found, _ENDS_AT_ONCE)):
                reached = [path.trail[-1] for path in paths]
                ends = {end for (end,) in self._about(compiler, ends_sql, reached, start=start)}
                yield from (Match(p.trail, round(p.weight, _WEIGHT_DIGITS)) for p in paths if p.trail[-1] in ends)

        for (start,) in self._rows(compiler, compiler.starts()):
            walks = [walk(start, *way) for way in ways]
            ended: set[int] = set()
            for match in heapq.merge(*walks, key=lambda each: (each.depth, each.trail[-1], -(each.weight or 0))):
                if match.trail[-1] not in ended:
                    ended.add(match.trail[-1])
                    yield match._replace(trail=match.trail[::-1]) if compiler.anchor else match
