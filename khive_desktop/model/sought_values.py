"""Whether a stored value answers what follows the colon in a search such as `year:2016..2020`."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from khive_desktop.model.readings import ALONE, Notation, NumberText, as_date, as_number
from khive_desktop.model.text import folded, indexed, words_of
from khive_desktop.model.value_text import value_text

_BETWEEN = re.compile(r"(.*?)\.\.(.*)|(\d{4})[-\u2013](\d{4}|)")
_COMPARED = re.compile(r"([<>]=?)(.+)")
_GAPS = re.compile(r"[\s_-]+")


class _Span(NamedTuple):
    """`end` is just outside it."""

    start: float
    end: float


_ALL = _Span(-math.inf, math.inf)


@lru_cache(maxsize=1024)
def property_key(name: str) -> str:
    """So that `first_name:` asks for "First name"."""
    return _GAPS.sub("", folded(name))


def _span(text: str, notation: Notation, *, of_dates: bool) -> _Span | None:
    if of_dates:
        return _Span(date.start, date.end) if (date := as_date(text, notation)) else None
    return None if (number := as_number(text, notation)) is None else _Span(number, math.nextafter(number, math.inf))


@lru_cache(maxsize=64)
def _range(sought: str, notation: Notation, *, of_dates: bool) -> _Span | None:
    if compared := _COMPARED.fullmatch(sought):
        if (bound := _span(compared[2], notation, of_dates=of_dates)) is None:
            return None
        starts, ends = {">": bound.end, ">=": bound.start}, {"<": bound.start, "<=": bound.end}
        return _Span(starts.get(compared[1], -math.inf), ends.get(compared[1], math.inf))
    if between := _BETWEEN.fullmatch(sought):
        ends_typed = between.group(3, 4) if between[3] else between.group(1, 2)
        first, last = (_span(each, notation, of_dates=of_dates) if each else _ALL for each in ends_typed)
        return _Span(first.start, last.end) if first and last else None
    return _span(sought, notation, of_dates=of_dates)


def may_depend_on_notation(sought: str) -> bool:
    return any(map(str.isdecimal, sought))


def _is_in_range(held: str, sought: str, notation: Notation) -> bool | None:
    """None unless both are numbers, or both dates."""
    for of_dates in (False, True):
        if (wanted := _range(sought, notation, of_dates=of_dates)) and (
            span := _span(held, notation, of_dates=of_dates)
        ):
            return wanted.start <= span.start < wanted.end
    return None


def _has_words(held: str, sought: str) -> bool:
    """Whole ones, so that `status:read` finds neither "unread" nor "reading"."""
    text, words = _spaced(held), words_of(sought)
    return all(_spaced(word) in text for word in words) if words else held == sought


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(indexed(text)))} "


def answers(value: Any, sought: str, notation: Notation = ALONE) -> bool:
    """A list answers if one of its items does."""
    if isinstance(value, list):
        return any(answers(item, sought, notation) for item in value)
    if isinstance(value, bool):
        return folded(sought) in (("true", "yes") if value else ("false", "no"))
    held = "" if value is None else value_text(value)
    if isinstance(value, float):
        held = NumberText(held)
    is_in_range = _is_in_range(held, sought, notation)
    return _has_words(held, sought) if is_in_range is None else is_in_range
