"""One page of the answer to a query."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.pattern import pattern_of
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.values import Json
from khive_desktop.store.query.deadline import read_within
from khive_desktop.store.query.matching import Match, Matcher
from khive_desktop.store.query.rows import rows_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store

MAX_SECONDS = 5.0
MAX_PAGE_SIZE = 10_000


class Page(NamedTuple):
    """There is a row for each match."""

    matches: list[Match]
    rows: list[Json]
    has_more: bool


async def answer(store: Store, ontology: Ontology, query: Query, namespaces: Sequence[str] | None, size: int) -> Page:
    """With `namespaces` None, records of every namespace match. Cancelling it stops the work."""
    pattern = pattern_of(query, ontology)
    # One match more than the page holds shows whether there are more, unless the query's own limit ends it here.
    wanted = size + 1 if query.limit is None else min(query.limit, size + 1)

    def read(reader: Reader, check: Callable[[], None]) -> Page:
        found = Matcher(reader, pattern, namespaces, check).matches(query.skip, wanted)
        return Page(found[:size], rows_of(reader, query, found[:size]), len(found) > size)

    return await read_within(store, MAX_SECONDS, read)
