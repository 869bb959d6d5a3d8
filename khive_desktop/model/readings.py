"""Reads a stored value as a number, a date, yes or no, a list or an address, as people write them.

Each function gives `None` for a value that is no such thing. None depends on the locale, so a store sorts the same
on every machine. Where a value could be read in two ways, the `Notation` of its column decides.
"""

import calendar
import math
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from khive_desktop.model.value_text import typed_list, value_text
from khive_desktop.model.values import normalized

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

_LONGEST = 80
_LONGEST_ADDRESS = 8000

_NUMBER = re.compile(
    r"(?P<sign>[+-]?)(?:[$€£¥₹] ?)?(?P<digits>[0-9.,' ]*[0-9]\.?)(?P<exponent>[eE][+-]?[0-9]{1,3})?(?: ?[%$€£¥₹])?"
)
_WITH_POINT = re.compile(r"[0-9]*\.?[0-9]*")
_WITH_COMMA = re.compile(r"[0-9]+,[0-9]+")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")

_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}([,.])[0-9]{3}")
_AMOUNT = re.compile(r"[+-]?[$£¥₹]")

_YEAR_FIRST = re.compile(r"(-?[0-9]{3,4})(?:([-/.])([0-9]{1,2})(?:\2([0-9]{1,2}))?)?[?~]?")
_WITH_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:.*")
_CLOCK = re.compile(r",? ([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))? ?([AaPp][Mm])?$")
_RANGE = re.compile(r"([0-9]{4}(?:-[0-9]{2}){0,2}) ?(?:/|--?|–) ?[0-9]{4}(?:-[0-9]{2}){0,2}")
_YEAR_LAST = re.compile(r"(?:([0-9]{1,2})([-/.]) ?)?([0-9]{1,2})[-/.] ?([0-9]{4})")
# With dashes, the year may as well be the first of the three.
_SHORT_YEAR_LAST = re.compile(r"([0-9]{1,2})([/.]) ?([0-9]{1,2})\2 ?([0-9]{2})")
_NAMED_WITH_SHORT_YEAR = re.compile(r"(?:[0-9]{1,2}[-. ]+[A-Za-z]+[-. ]+|[A-Za-z]+\.? [0-9]{1,2}, )[0-9]{2}")
_FIRST_SHORT_YEAR = 1950
_WITH_SIGNS = re.compile(r"([0-9]{4}) ?[年년] ?(?:([0-9]{1,2}) ?[月월] ?(?:([0-9]{1,2}) ?[日일])?)?")
_PART = re.compile(r"([0-9]+)(?:st|nd|rd|th)?|([^\W\d]+)")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = frozenset({"of", *_DAYS, *(day[:3] for day in _DAYS)})
_SECONDS_A_DAY = 86_400

_YES = ("yes", "y", "true", "t", "1", "on", "x", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí", "sim", "да", "是")
_NO = ("no", "n", "false", "f", "0", "off", "✗", "✘", "nein", "falsch", "non", "faux", "não", "нет", "否")
_TRUTHS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)

_WEB = re.compile(r"(?:https?|ftp)://[^\s/?#\\]+(?:[/?#]\S*)?", re.IGNORECASE)
_BARE_WEB = re.compile(r"www\.[\w-]+\.[\w.-]+(?:[/?#]\S*)?", re.IGNORECASE)
_MAIL = re.compile(r"(?:mailto:)?([\w.+'-]+@[\w-]+\.[\w.-]+)", re.IGNORECASE)
_DOI = re.compile(r"(?:doi: ?)?(10\.[0-9]{4,9}/\S+)", re.IGNORECASE)


class Notation(NamedTuple):
    """How a column writes its values, as far as those that can be read in only one way tell."""

    #: The decimal mark: none, a point, a comma, or both.
    decimal: str = ""
    #: The separators of the dates that start with the day, and of those that start with the month.
    day_first: str = ""
    month_first: str = ""


ALONE = Notation()


class NumberText(str):
    """A stored number as text. Its point is a decimal one, whatever the texts in its column have."""

    __slots__ = ()


def _short_text(value: Any) -> str:
    """With plain digits, spaces and signs. Whatever is no short text gives none."""
    if not isinstance(value, str) or len(value) > _LONGEST:
        return ""
    return value.strip() if value.isascii() else normalized(value, "NFKC").replace("−", "-").replace("’", "'").strip()


def as_number(value: Any, notation: Notation = ALONE) -> int | float | None:
    """`007`, `1,234.5`, `1.234,5`, `1 234`, `0,5`, `2e3`, `12%` and `$5` all are. Alone, `1,234` is over a thousand."""
    if isinstance(value, int | float):
        return None if isinstance(value, bool) else value
    text = _short_text(value)
    if not (text.isascii() and text.isdecimal()):
        written = _NUMBER.fullmatch(text)
        decimal = "." if isinstance(value, NumberText) else notation.decimal
        if not (written and (digits := _plain_digits(written["digits"], decimal))):
            return None
        text = written["sign"] + digits + (written["exponent"] or "")
    if text.lstrip("+-").isdecimal() and -(2**63) <= (whole := int(text)) < 2**63:
        return whole
    return number if math.isfinite(number := float(text)) else None


def _plain_digits(digits: str, decimal: str) -> str | None:
    if decimal == "," and _TWO_WAYS.fullmatch(digits):
        return digits.replace(".", "").replace(",", ".")
    if _WITH_POINT.fullmatch(digits):
        return digits
    if grouped := _GROUPED.fullmatch(digits):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return digits.replace(",", ".") if _WITH_COMMA.fullmatch(digits) else None


def decimal_mark(text: str) -> str:
    """The one that a number shows its writer to use, if it does."""
    written = None if isinstance(text, NumberText) else _NUMBER.fullmatch(_short_text(text))
    if not (written and _plain_digits(digits := written["digits"], "")):
        return ""
    if _TWO_WAYS.fullmatch(digits):
        return "." if _AMOUNT.match(written[0]) else ""
    marks = [each for each in digits.rstrip(".") if each in ",."]
    if len(marks) > 1 and marks[0] == marks[-1]:
        return "," if marks[0] == "." else "."
    return marks[-1] if marks else ""


def is_mark_in_doubt(value: Any, notation: Notation = ALONE) -> bool:
    """A point is taken for a decimal one unless some of its column have decimal commas."""
    if len(notation.decimal) == 1 or isinstance(value, NumberText):
        return False
    written = _NUMBER.fullmatch(_short_text(value))
    mark = _TWO_WAYS.fullmatch(written["digits"]) if written and not _AMOUNT.match(written[0]) else None
    return bool(mark and (mark[1] == "," or notation.decimal))


class Date(NamedTuple):
    """A month or day that was not given is 0, so a year sorts before its months. A time with a zone is in UTC."""

    year: int
    month: int = 0
    day: int = 0
    second: float = 0

    @property
    def start(self) -> float:
        """Its place on a scale of years, where every month has 31 days: 2018 starts at 2018.0."""
        days = max(self.month - 1, 0) * 31 + max(self.day - 1, 0) + self.second / _SECONDS_A_DAY
        return self.year + days / 372

    @property
    def end(self) -> float:
        """Where the next year, month, day or second starts, so that "up to 2018" takes in December."""
        if self.second:
            return self._replace(second=self.second + 1).start
        if not self.month:
            return self.year + 1.0
        return Date(self.year, self.month, (self.day or 31) + 1).start

    @property
    def text(self) -> str:
        year = f"{self.year:04}" if self.year >= 0 else f"{self.year:05}"
        return "-".join([year, *(f"{part:02}" for part in (self.month, self.day) if part)])


def as_date(value: Any, notation: Notation = ALONE) -> Date | None:
    """`2018`, `2018-03`, `4 March 2018`, `4.3.18`, `3/25/2018` or a time. A range counts as its start.

    Of `03/04/2018`, if its day and month are in doubt, only the year is read.
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Date(int(value)) if value == int(value) and 0 < abs(value) <= 9999 else None
    text = _short_text(value)
    if numbers := _YEAR_FIRST.fullmatch(text):
        return _checked(numbers[1], numbers[3], numbers[4])
    if _WITH_TIME.fullmatch(text) and (moment := _moment(text)):
        return moment
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
        date = as_date(text[: clock.start()], notation) if hour < 24 else None
        return (
            date._replace(second=hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)) if date and date.day else date
        )
    if span := _RANGE.fullmatch(text):
        return as_date(span[1])
    if numbers := _WITH_SIGNS.fullmatch(text):
        return _checked(*numbers.groups())
    if numbers := _YEAR_LAST.fullmatch(text) or _SHORT_YEAR_LAST.fullmatch(text):
        return _with_year_last(numbers, notation)
    return _with_month_named(text)


def _day_and_month(value: Any) -> re.Match[str] | None:
    text = _CLOCK.sub("", _short_text(value))
    numbers = _YEAR_LAST.fullmatch(text) or _SHORT_YEAR_LAST.fullmatch(text)
    return numbers if numbers and numbers[1] else None


def is_day_in_doubt(value: Any, notation: Notation = ALONE) -> bool:
    return bool(_day_and_month(value) and (date := as_date(value, notation)) and not date.month)


def day_order(text: str) -> tuple[str, bool] | None:
    """A date's separator and whether its day comes first, if it can be read in only one way."""
    if not (numbers := _day_and_month(text)):
        return None
    low, high = sorted((int(numbers[1]), int(numbers[3])))
    return (numbers[2], int(numbers[1]) == high) if 0 < low <= 12 < high <= 31 else None


def _moment(text: str) -> Date | None:
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    second = moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6
    return Date(moment.year, moment.month, moment.day, second)


def _whole_year(year: str) -> str:
    """As spreadsheets on Windows do, and not by today's date, so that a value always reads the same."""
    return str(_FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100) if len(year) == 2 else year


def _with_year_last(numbers: re.Match[str], notation: Notation) -> Date | None:
    first, separator, second = numbers.group(1, 2, 3)
    year = _whole_year(numbers[4])
    if first is None:
        return _checked(year, second, None)
    if separator in notation.month_first and int(first) <= 12:
        return _checked(year, first, second)
    # Where dates are written with dots, the day most often comes first.
    is_day_first = separator == "." or (separator in notation.day_first and int(second) <= 12)
    if is_day_first or int(first) > 12 or int(first) == int(second):
        return _checked(year, second, first)
    return _checked(year, first, second) if int(second) > 12 else _checked(year, None, None)


def month_number(word: str) -> int | None:
    """Of an English month's name, whole or cut short."""
    start = word.rstrip(".").capitalize()
    return next((at for at, name in enumerate(MONTHS, 1) if len(start) > 2 and name.startswith(start)), None)


def _with_month_named(text: str) -> Date | None:
    parts = _PART.findall(text.lower())
    words = [word for _, word in parts if word and word not in _FILLERS]
    numbers = [number for number, _ in parts if number]
    if _NAMED_WITH_SHORT_YEAR.fullmatch(text):
        numbers[-1] = _whole_year(numbers[-1])
    numbers.sort(key=len, reverse=True)
    if len(words) != 1 or len(numbers) not in (1, 2) or len(numbers[0]) != 4 or not (month := month_number(words[0])):
        return None
    return _checked(numbers[0], str(month), numbers[1] if len(numbers) > 1 else None)


def _checked(year: str, month: str | None, day: str | None) -> Date | None:
    """Zotero writes a missing month or day as 00."""
    date = Date(int(year), int(month or 0), int(day or 0))
    if not date.year or date.month > 12 or (date.day and not date.month):
        return None
    return None if date.day > 28 and date.day > calendar.monthrange(max(date.year, 1), date.month)[1] else date


def as_boolean(value: Any) -> bool | None:
    if isinstance(value, int | float):
        return bool(value) if value in (0, 1) else None
    return _TRUTHS.get(_short_text(value).lower())


def as_list(value: Any) -> list[str] | None:
    """A text is split at semicolons or bars, or else at commas. Any other single value is a list of one."""
    if isinstance(value, dict) or value is None:
        return None
    if isinstance(value, list):
        return [text for item in value if item is not None and (text := value_text(item).strip())]
    text = value_text(value)
    separator = next((each for each in ";|\n" if each in text), None)
    return list(filter(None, map(str.strip, text.split(separator)))) if separator else typed_list(text)


def as_address(value: Any) -> str | None:
    """What is safe to hand to the desktop: a web address, a DOI's, or a bare `mailto:`. Never a file or a program."""
    text = value.strip() if isinstance(value, str) and len(value) <= _LONGEST_ADDRESS else ""
    if not text.isprintable():
        return None
    if _WEB.fullmatch(text):
        return text
    if _BARE_WEB.fullmatch(text):
        return f"https://{text}"
    if doi := _DOI.fullmatch(text):
        return f"https://doi.org/{quote(doi[1], safe='/():;')}"
    return f"mailto:{mail[1]}" if (mail := _MAIL.fullmatch(text)) else None
