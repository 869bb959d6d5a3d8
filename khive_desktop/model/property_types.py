"""The types of properties. A type belongs to a name, and says how its values are read, never what they are."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import filterfalse, islice
from typing import Any, Literal, NamedTuple

from khive_desktop.model.other_values import is_blank
from khive_desktop.model.readings import (
    ALONE,
    Notation,
    as_address,
    as_boolean,
    as_date,
    as_list,
    as_number,
    day_order,
    decimal_mark,
    is_day_in_doubt,
    is_mark_in_doubt,
)
from khive_desktop.model.text import folded
from khive_desktop.model.value_text import by_name, typed_list, typed_value, value_text

PropertyType = Literal["text", "number", "date", "boolean", "choice", "list", "address"]

TYPE_TITLES: dict[PropertyType, str] = {
    "text": "Text",
    "number": "Number",
    "date": "Date",
    "boolean": "Yes or no",
    "choice": "Choice",
    "list": "List",
    "address": "Address",
}
#: A type is inferred from a property's first so many values, the oldest record first.
SAMPLE_SIZE = 1000

_READERS: dict[PropertyType, Callable[[Any], Any]] = {
    "text": value_text,
    "boolean": as_boolean,
    "choice": lambda value: None if isinstance(value, list | dict) else value_text(value).strip(),
    "list": as_list,
    "address": as_address,
}
_MISFITS: dict[PropertyType, str] = {
    "number": "This is not a number, such as 12 or 0.5.",
    "date": "This is not a date, such as 2018, 2018-03 or 2018-03-04.",
    "boolean": "This is neither yes nor no.",
    "choice": "This is not a single choice.",
    "list": "This is not a list.",
    "address": "This is not a web address, an email address or a DOI.",
}
_DAY_IN_DOUBT = "The day and the month could be either way round, so only the year counts. Write it as 2018-03-04."
_MARK_IN_DOUBT = "Thousands or decimals? The other values do not tell, so it counts as {:g}. Write {} or {:.4f}."

_FITTING_SHARE = 0.8
_MOST_CHOICES = 20
_LONGEST_CHOICE = 40
_USES_OF_A_CHOICE = 3
_MOST_OFFERED = 200
_OF_TIME = re.compile(r"(?<![a-z])(?:year|date|born|died|birth|death|founded|published|issued|released)(?![a-z])")
_CODE = re.compile(r"0[0-9]+|\+[0-9 ]{8,}")
_VERSION = re.compile(r"[0-9]\.[0-9]+\.[0-9]{2}|[0-9]+\.[0-9]\.[0-9]{2}")
_FITS, _MISFIT, _EMPTY = range(3)

SortKey = tuple[int, Any, str]


class Property(NamedTuple):
    """`is_set` says that the user chose the type. `choices` are the usual values of a choice, or items of a list."""

    name: str
    type: PropertyType = "text"
    is_set: bool = False
    choices: tuple[str, ...] = ()
    has_values: bool = True
    notation: Notation = ALONE

    @property
    def known_type(self) -> PropertyType | None:
        """A new property has none, so that its first value may be of any."""
        return self.type if self.is_set or self.has_values else None


class SetType(NamedTuple):
    """The stored record of a type that the user has set."""

    seq: int
    name: str
    type: PropertyType


def notation_of(values: Iterable[Any]) -> Notation:
    """What four in five agree on, of the values that tell."""
    texts = [value for value in islice(filterfalse(is_blank, values), SAMPLE_SIZE) if isinstance(value, str)]
    marks = Counter(filter(None, map(decimal_mark, texts)))
    decimal = "".join(mark for mark in ".," if _is_common(marks[mark], marks.total()))
    orders = Counter(filter(None, map(day_order, texts)))

    def separators(*, is_day_first: bool) -> str:
        told = ((each, orders[each, is_day_first], orders[each, not is_day_first]) for each in "-./")
        return "".join(each for each, ours, others in told if ours and not _is_common(others, ours + others))

    return Notation(decimal, separators(is_day_first=True), separators(is_day_first=False))


def _is_common(count: int, total: int) -> bool:
    return count > total * (1 - _FITTING_SHARE) + 1e-9


def read_as(value: Any, type_: PropertyType, notation: Notation = ALONE) -> Any:
    """A number, a `Date`, a bool, a list of texts or a text; `None` if the value is empty or does not fit."""
    if is_blank(value):
        return None
    if type_ in ("number", "date"):
        return (as_number if type_ == "number" else as_date)(value, notation)
    return _READERS[type_](value)


def misfit(value: Any, type_: PropertyType, notation: Notation = ALONE) -> str:
    """Why the value is flagged, or nothing. An empty value fits every type."""
    if is_blank(value):
        return ""
    if (read := read_as(value, type_, notation)) is None:
        return _MISFITS[type_]
    if type_ == "number" and is_mark_in_doubt(value, notation):
        small, large = sorted((as_number(value, Notation(mark)) or 0 for mark in ",."), key=abs)
        return _MARK_IN_DOUBT.format(read, large, small)
    return _DAY_IN_DOUBT if type_ == "date" and is_day_in_doubt(value, notation) else ""


def shown_text(value: Any, type_: PropertyType = "text") -> str:
    """As it was written, but that true and false are yes and no."""
    if isinstance(value, bool) and type_ == "boolean":
        return "yes" if value else "no"
    return "" if value is None or value == [] else value_text(value)


def sort_key(value: Any, type_: PropertyType, notation: Notation = ALONE) -> SortKey:
    """Values that fit, in their type's order; then the others, as text; then the empty ones."""
    if is_blank(value):
        return _EMPTY, 0, ""
    read = read_as(value, type_, notation)
    if read is not None and type_ in ("number", "date", "boolean"):
        return _FITS, read, ""
    return _MISFIT if read is None else _FITS, 0, by_name(value_text(value).strip())


def ranks(values: Sequence[Any], type_: PropertyType, *, descending: bool = False) -> list[int]:
    """Each value's place among the distinct ones. Those that do not fit, and then the empty, come last either way."""
    known: dict[str, SortKey] = {}
    notation = notation_of(values)

    def key_of(value: Any) -> SortKey:
        if not isinstance(value, str):
            return sort_key(value, type_)
        return known.get(value) or known.setdefault(value, sort_key(value, type_, notation))

    keys = list(map(key_of, values))
    ordered = sorted(set(keys), reverse=descending)
    ordered.sort(key=lambda key: key[0])
    places = {key: place for place, key in enumerate(ordered)}
    return [places[key] for key in keys]


def inferred_type(name: str, values: Iterable[Any], notation: Notation | None = None) -> PropertyType:
    """The type that four values in five fit. Years alone are dates only under a name such as `year` or `born`."""
    sample = list(islice(filterfalse(is_blank, values), SAMPLE_SIZE))
    if not sample:
        return "text"

    def mostly(reader: Callable[[Any], Any]) -> bool:
        misses = (value for value in sample if reader(value) is None)
        allowed = int(len(sample) * (1 - _FITTING_SHARE) + 1e-9)
        return len(list(islice(misses, allowed + 1))) <= allowed

    if 2 * sum(isinstance(value, list) for value in sample) >= len(sample):
        return "list"
    as_its_date = partial(as_date, notation=notation or notation_of(sample))
    if _OF_TIME.search(folded(name)) and mostly(as_its_date):
        return "date"
    if mostly(as_number):
        # Postal codes and telephone numbers.
        if not any(isinstance(value, str) and _CODE.fullmatch(value) for value in sample):
            return "number"
    elif mostly(as_its_date) and not any(isinstance(value, str) and _VERSION.fullmatch(value) for value in sample):
        return "date"
    elif mostly(as_boolean) and not _are_letters_of_one_answer(sample):
        return "boolean"
    elif mostly(as_address):
        return "address"
    return "choice" if _are_choices(sample) else "text"


def _are_letters_of_one_answer(sample: list[Any]) -> bool:
    """A column that holds only `F` or `N` is more likely a sex or a direction."""
    return all(isinstance(value, str) and len(value) == 1 for value in sample) and not any(map(as_boolean, sample))


def _are_choices(sample: list[Any]) -> bool:
    if not all(isinstance(value, str) and len(value) <= _LONGEST_CHOICE for value in sample):
        return False
    return len(set(sample)) <= min(_MOST_CHOICES, len(sample) / _USES_OF_A_CHOICE)


def described(name: str, values: Iterable[Any], chosen: PropertyType | None = None) -> Property:
    """The property that has these values, and perhaps a type that the user has `chosen`."""
    sample = list(islice(filterfalse(is_blank, values), SAMPLE_SIZE))
    notation = notation_of(sample)
    type_ = chosen or inferred_type(name, sample, notation)
    used: Counter[str] = Counter()
    if type_ == "choice":
        used.update(filter(None, map(_READERS["choice"], sample)))
    elif type_ == "list":
        used.update(item for value in sample for item in as_list(value) or ())
    choices = sorted((choice for choice, _ in used.most_common(_MOST_OFFERED)), key=by_name)
    return Property(name, type_, chosen is not None, tuple(choices), bool(sample), notation)


def value_to_store(text: str, type_: PropertyType | None, previous: Any = None) -> Any:
    """What typed text becomes in place of `previous`. Text stays text, so `007` and `1,50` stay as written."""
    if previous is not None and text == shown_text(previous, type_ or "text"):
        return previous
    if isinstance(previous, str) and previous:
        return text
    if type_ == "boolean" and (truth := as_boolean(text)) is not None:
        return truth
    is_structured = isinstance(previous, list | dict) and previous and value_text(previous)[0] in "[{"
    if type_ == "list" and not is_structured:
        return as_list(text) if previous is None else typed_list(text)
    if previous is None and type_ not in (None, "number", "date"):
        return text
    value = typed_value(text, None if previous == "" else previous)
    return text if isinstance(value, int) and not -(2**63) <= value < 2**63 else value
