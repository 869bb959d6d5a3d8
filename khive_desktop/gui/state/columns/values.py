"""The distinct values of a column. Each is read and put in order once, however many rows and steps it lasts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from khive_desktop.model.graph import Indices, Mask
from khive_desktop.model.property_types import PropertyType
from khive_desktop.model.readings import Notation, as_address, as_boolean, as_date, as_number
from khive_desktop.model.text import folded
from khive_desktop.model.value_text import by_name

Numbers = NDArray[np.float64]
_Scale = tuple[PropertyType, Notation]

# For each type that a value may not fit, the value's place on a scale.
_SCALES: dict[PropertyType, Callable[[str, Notation], float | None]] = {
    "number": as_number,
    "date": lambda text, notation: date.start if (date := as_date(text, notation)) else None,
    "boolean": lambda text, _: as_boolean(text),
    "address": lambda text, _: 0 if as_address(text) else None,
}
_SORTED_CHARACTERS = 200
# numpy keeps the interpreter's lock while it converts a list.
_CONVERTED_AT_ONCE = 20_000
_MOST_INSERTED = 500


class Values:
    """A value's code is its place in `texts`. What is worked out of them is slow at first, so ask on a thread."""

    def __init__(self, texts: list[str], numbers: dict[_Scale, Numbers] | None = None) -> None:
        self.texts = texts
        self._numbers = numbers or {}
        self._order: Indices | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def numbers(self, type_: PropertyType, notation: Notation) -> Numbers:
        """NaN where a value does not fit. A date is its `start`. Everything fits text, and is 0."""
        if (type_, notation) not in self._numbers:
            self._numbers[type_, notation] = _on_scale(self.texts, type_, notation)
        return self._numbers[type_, notation]

    @property
    def order(self) -> Indices:
        """The codes, as a person would sort their texts."""
        if self._order is None:
            self._order = sorted_places(self.texts)
        return self._order

    @cached_property
    def _folded(self) -> list[str]:
        return [folded(text) for text in self.texts]

    def holding(self, sought: str) -> Mask:
        """`sought` is folded."""
        return np.fromiter((sought in text for text in self._folded), bool, len(self))

    def being(self, sought: str) -> Mask:
        """Likewise, in full."""
        return np.fromiter((sought == text for text in self._folded), bool, len(self))

    def among(self, wanted: Collection[str]) -> Mask:
        return np.array([text in wanted for text in self.texts], bool) if wanted else np.zeros(len(self), bool)

    def with_those(self, texts: Sequence[str]) -> tuple[Values, Indices]:
        """These values and any of the distinct `texts` that are new, with the code of each of `texts`."""
        wanted = set(texts)
        code_of = {text: code for code, text in enumerate(self.texts) if text in wanted} if wanted else {}
        new = [text for text in texts if text not in code_of]
        code_of |= {text: code for code, text in enumerate(new, len(self))}
        return self._extended(new) if new else self, np.array([code_of[text] for text in texts], np.int32)

    def _extended(self, new: list[str]) -> Values:
        numbers = {scale: np.append(known, _on_scale(new, *scale)) for scale, known in list(self._numbers.items())}
        more = Values(self.texts + new, numbers)
        if self._order is not None and len(new) <= _MOST_INSERTED:
            added = sorted_places(new)
            places = [
                bisect_right(self._order, _sort_key(new[each]), key=lambda code: _sort_key(self.texts[code]))
                for each in added.tolist()
            ]
            more._order = np.insert(self._order, places, added + len(self))
        return more


def sorted_places(texts: Sequence[str]) -> Indices:
    """By numpy, whose sort lets the window run meanwhile."""
    keys = np.empty(len(texts), np.dtypes.StringDType())
    for first in range(0, len(texts), _CONVERTED_AT_ONCE):
        part = slice(first, first + _CONVERTED_AT_ONCE)
        keys[part] = [_sort_key(text) for text in texts[part]]
    return np.argsort(keys, kind="stable").astype(np.int32)


def _sort_key(text: str) -> str:
    return by_name(text[:_SORTED_CHARACTERS].strip())


def _on_scale(texts: list[str], type_: PropertyType, notation: Notation) -> Numbers:
    if type_ not in _SCALES:
        return np.zeros(len(texts))
    read = (_SCALES[type_](text, notation) for text in texts)
    return np.fromiter((np.nan if number is None else number for number in read), np.float64, len(texts))
