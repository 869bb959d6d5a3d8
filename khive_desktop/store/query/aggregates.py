"""The aggregates. Each takes its group's values one at a time, and keeps no more of them than it needs."""

import math
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import Any

import orjson

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.other_values import is_blank
from khive_desktop.model.property_types import SortKey
from khive_desktop.model.readings import Notation, as_number
from khive_desktop.model.value_text import value_text


def identity(value: Any) -> Hashable:
    """Values that are written alike are one, so `2018` and `"2018"` make one group."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    return value_text(int(value) if isinstance(value, float) and value.is_integer() else value)


class Count:
    """Of the values that are not null."""

    __slots__ = ("_count",)

    def __init__(self) -> None:
        self._count = 0

    def add(self, value: Any) -> None:
        self._count += value is not None

    def result(self) -> Any:
        return self._count


class Sum:
    """Of the values that read as numbers. It adds in decimal, so that 0.1 and 0.2 make 0.3."""

    __slots__ = ("_count", "_is_mean", "_notation", "_total")

    def __init__(self, notation: Notation, *, is_mean: bool) -> None:
        self._notation = notation
        self._is_mean = is_mean
        self._count = 0
        self._total: int | Decimal = 0

    def add(self, value: Any) -> None:
        if (number := as_number(value, self._notation)) is not None:
            self._count += 1
            self._total += number if isinstance(number, int) else Decimal(repr(number))

    def result(self) -> Any:
        if self._is_mean:
            return float(self._total / self._count) if self._count else None
        if isinstance(self._total, int) and -(2**63) <= self._total < 2**63:
            return self._total
        if not math.isfinite(total := float(self._total)):
            raise InvalidInput("a sum is too large to be a number", field="query")
        return total


class Extreme:
    """The value that would come first if they were ordered, up or down: one that fits its type, if any does."""

    __slots__ = ("_best", "_is_greatest", "_key", "_value")

    def __init__(self, key: Callable[[Any], SortKey], *, is_greatest: bool) -> None:
        self._key, self._is_greatest = key, is_greatest
        self._best: SortKey | None = None
        self._value: Any = None

    def add(self, value: Any) -> None:
        if is_blank(value):
            return
        key, best = self._key(value), self._best
        if best is None or (key > best if self._is_greatest and key[0] == best[0] else key < best):
            self._best, self._value = key, value

    def result(self) -> Any:
        return self._value


class Distinct:
    __slots__ = ("_inner", "_seen")

    def __init__(self, inner: Count | Sum | Extreme) -> None:
        self._inner = inner
        self._seen: set[Hashable] = set()

    def add(self, value: Any) -> None:
        if (known := identity(value)) not in self._seen:
            self._seen.add(known)
            self._inner.add(value)

    def result(self) -> Any:
        return self._inner.result()


Aggregate = Count | Sum | Extreme | Distinct
