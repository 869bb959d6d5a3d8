"""One page of the answer to a query."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.pattern import pattern_of
from khive_desktop.model.query.syntax import Order, Query
from khive_desktop.model.values import Json
from khive_desktop.store.query.deadline import read_within
from khive_desktop.store.query.matching import Match, Matcher
from khive_desktop.store.query.rows import rows_of
from khive_desktop.store.query.shaping import Row, Shaper
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.vocabulary import read_vocabulary

MAX_SECONDS = 5.0
MAX_PAGE_SIZE = 10_000
_FARTHEST = 2**61


class Page(NamedTuple):
    """Each row has its match, or the first of those for which it stands."""

    matches: list[Match]
    rows: list[Json]
    has_more: bool


async def answer(
    store: Store,
    ontology: Ontology,
    query: Query,
    namespaces: Sequence[str] | None,
    size: int,
    *,
    skipped: int = 0,
    sorted_by: Order | None = None,
) -> Page:
    """With `namespaces` None, records of every namespace match. Cancelling it stops the work.

    `sorted_by` and then `skipped` apply to the query's whole answer, after its own ORDER BY, SKIP and LIMIT.
    """

    def read(reader: Reader, check: Callable[[], None]) -> Page:
        shaper = Shaper(reader, query, namespaces, check)
        # One row more than the page holds shows whether there are more.
        wanted = skipped + size + 1
        with Matcher(
            reader, pattern_of(query, ontology, read_vocabulary(reader)), namespaces, check
        ).matches() as found:
            rows = _rows(shaper, query, found, _FARTHEST if sorted_by else wanted)
            rest = list(islice(shaper.first(rows, [sorted_by], wanted) if sorted_by else rows, skipped, wanted))
        matches = [row.match for row in rest[:size]]
        return Page(matches, rows_of(reader, query, matches, [row.totals for row in rest[:size]]), len(rest) > size)

    return await read_within(store, MAX_SECONDS, read)


async def matches_behind(store: Store, ontology: Ontology, query: Query, most: int) -> list[Match]:
    """The first of the matches that the answer's rows stand for, in every namespace."""

    def read(reader: Reader, check: Callable[[], None]) -> list[Match]:
        shaper = Shaper(reader, query, None, check)
        pattern = pattern_of(query, ontology, read_vocabulary(reader))
        with Matcher(reader, pattern, None, check).matches() as found:
            rows = list(_rows(shaper, query, found, most))
        if not query.is_grouped:
            return [row.match for row in rows]
        with Matcher(reader, pattern, None, check).matches() as found:
            return list(islice(shaper.members(rows, found), most))

    return await read_within(store, MAX_SECONDS, read)


def _rows(shaper: Shaper, query: Query, matches: Iterator[Match], most: int) -> Iterator[Row]:
    start = min(query.skip, _FARTHEST)
    end = start + (most if query.limit is None else min(query.limit, most))
    rows = shaper.rows(matches)
    return islice(shaper.first(rows, query.order, end) if query.order else rows, start, end)
