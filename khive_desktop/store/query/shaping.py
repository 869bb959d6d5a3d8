"""Groups and orders matches. It sees every match before any row is cut off, so a limit never changes a value."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice, repeat
from typing import Any, NamedTuple, TypeVar

from khive_desktop.model.property_types import Property, SortKey, sort_key
from khive_desktop.model.query.fields import NUMBERS, OF_PATH, TIMES
from khive_desktop.model.query.syntax import Column, Order, Query
from khive_desktop.model.readings import ALONE
from khive_desktop.store import properties
from khive_desktop.store.query.aggregates import Aggregate, Count, Distinct, Extreme, Sum, identity
from khive_desktop.store.query.matching import Match
from khive_desktop.store.query.rows import values_of
from khive_desktop.store.reader import Reader

T = TypeVar("T")

_BATCH = 4000
_REMEMBERED = 50_000
# As they are stored, these sort right letter by letter.
_PLAIN = ("id", "source", "target", *TIMES)
_NO_TOTALS: Mapping[Column, Any] = {}


class Row(NamedTuple):
    """A match, or the first of a group with the group's aggregates. That of no matches at all has an empty trail."""

    match: Match
    totals: Mapping[Column, Any] = _NO_TOTALS


class Shaper:
    def __init__(
        self, reader: Reader, query: Query, namespaces: Sequence[str] | None, check: Callable[[], None]
    ) -> None:
        self._reader, self._query, self._namespaces, self._check = reader, query, namespaces, check
        columns = dict.fromkeys([*(each.column for each in query.returned), *(each.column for each in query.order)])
        self._aggregates = [column for column in columns if column.function]
        self._grouping = [each.column for each in query.returned if not each.column.function]
        self._known: dict[Column, dict[int, Any]] = {}
        self._sort_keys: dict[Column, Callable[[Any], SortKey]] = {}

    def rows(self, matches: Iterator[Match]) -> Iterator[Row]:
        """In the order in which each is first matched."""
        if self._aggregates:
            return self._aggregated(matches)
        return self._distinct(matches) if self._query.is_distinct else map(Row, matches)

    def members(self, rows: list[Row], matches: Iterator[Match]) -> Iterator[Match]:
        """All the matches for which these rows stand."""
        wanted = set(self._groups_of([row.match for row in rows]))
        for batch in self._batches(matches):
            yield from (match for match, group in zip(batch, self._groups_of(batch), strict=True) if group in wanted)

    def first(self, rows: Iterator[Row], order: Sequence[Order], count: int) -> Iterator[Row]:
        """The first so many in that order, holding few more at a time. Rows that tie stay as they came."""
        kept: list[tuple[Any, ...]] = []
        for batch in self._batches(rows):
            kept += zip(*(self._keys(each.column, batch) for each in order), batch, strict=True)
            if len(kept) > 2 * count:
                self._sort(kept, order)
                del kept[count:]
        self._sort(kept, order)
        return (entry[-1] for entry in kept[:count])

    def _sort(self, entries: list[tuple[Any, ...]], order: Sequence[Order]) -> None:
        for place, each in reversed(list(enumerate(order))):
            self._check()
            entries.sort(key=lambda entry: entry[place], reverse=each.is_descending)
            if each.is_descending:
                # What does not fit, and what is empty, comes last either way.
                entries.sort(key=lambda entry: entry[place][0])

    def _batches(self, items: Iterator[T]) -> Iterator[list[T]]:
        while batch := list(islice(items, _BATCH)):
            self._check()
            yield batch

    def _values(self, column: Column, matches: list[Match]) -> list[Any]:
        self._check()
        known = self._known.setdefault(column, {})
        # Only along edges does a record come up again.
        if len(known) > _REMEMBERED or not self._query.edges:
            known.clear()
        return values_of(self._reader, column, matches, known)

    def _groups_of(self, matches: list[Match]) -> Iterable[Hashable]:
        if not self._grouping:
            return repeat((), len(matches))
        columns = ((column, self._values(column, matches)) for column in self._grouping)
        return zip(*(values if column.is_whole else map(identity, values) for column, values in columns), strict=True)

    def _distinct(self, matches: Iterator[Match]) -> Iterator[Row]:
        seen: set[Hashable] = set()
        for batch in self._batches(matches):
            for match, group in zip(batch, self._groups_of(batch), strict=True):
                if group not in seen:
                    seen.add(group)
                    yield Row(match)

    def _aggregated(self, matches: Iterator[Match]) -> Iterator[Row]:
        groups: dict[Hashable, tuple[Match, list[Aggregate]]] = {}
        makers = [self._maker(column) for column in self._aggregates]
        operands = {column.operand for column in self._aggregates}
        for batch in self._batches(matches):
            values = {operand: self._values(operand, batch) for operand in operands}
            of_matches = []
            for match, group in zip(batch, self._groups_of(batch), strict=True):
                if group not in groups:
                    groups[group] = match, [make() for make in makers]
                of_matches.append(groups[group][1])
            for place, column in enumerate(self._aggregates):
                for aggregates, value in zip(of_matches, values[column.operand], strict=True):
                    aggregates[place].add(value)
        if not (groups or self._grouping):
            groups[()] = Match(()), [make() for make in makers]
        for match, aggregates in groups.values():
            yield Row(match, {column: each.result() for column, each in zip(self._aggregates, aggregates, strict=True)})

    def _maker(self, column: Column) -> Callable[[], Aggregate]:
        if column.function in ("min", "max"):
            return partial(Extreme, self._sort_key(column.operand), is_greatest=column.function == "max")
        make: Callable[[], Count | Sum] = Count
        if column.function != "count":
            notation = self._property(column.keys[0]).notation if len(column.keys) == 1 else ALONE
            make = partial(Sum, notation, is_mean=column.function == "avg")
        return (lambda: Distinct(make())) if column.is_distinct else make

    def _keys(self, column: Column, rows: list[Row]) -> Iterator[SortKey]:
        if column.function:
            values = [row.totals[column] for row in rows]
        else:
            values = self._values(column, [row.match for row in rows])
        return map(self._sort_key(column.operand if column.function in ("min", "max") else column), values)

    def _sort_key(self, column: Column) -> Callable[[Any], SortKey]:
        if column not in self._sort_keys:
            key = self._order_of(column)
            of_text = lru_cache(_REMEMBERED)(key)
            self._sort_keys[column] = lambda value: of_text(value) if isinstance(value, str) else key(value)
        return self._sort_keys[column]

    def _property(self, name: str) -> Property:
        return properties.named(self._reader, [name], self._namespaces)[name]

    def _order_of(self, column: Column) -> Callable[[Any], SortKey]:
        # A value inside a property has no type, and numbers come before any other.
        if column.function or column.field in (*NUMBERS, *OF_PATH) or len(column.keys) > 1:
            return partial(sort_key, type_="number")
        if column.keys:
            named = self._property(column.keys[0])
            return partial(sort_key, type_=named.type, notation=named.notation)
        return _plain_key if column.field in _PLAIN else partial(sort_key, type_="text")


def _plain_key(value: str | None) -> SortKey:
    return sort_key(None, "text") if value is None else (0, 0, value)
