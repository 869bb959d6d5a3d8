"""Reads a stored value as a number, a date, yes or no, a list or an address, as people write them.

Each function gives `None` for a value that is no such thing. None depends on the locale, so a store sorts the same
on every machine.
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

_YEAR_FIRST = re.compile(r"(-?[0-9]{3,4})(?:([-/.])([0-9]{1,2})(?:\2([0-9]{1,2}))?)?[?~]?")
_WITH_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:.*")
_CLOCK = re.compile(r",? ([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))? ?([AaPp][Mm])?$")
_RANGE = re.compile(r"([0-9]{4}(?:-[0-9]{2}){0,2}) ?(?:/|--?|–) ?[0-9]{4}(?:-[0-9]{2}){0,2}")
_YEAR_LAST = re.compile(r"(?:([0-9]{1,2})([-/.]) ?)?([0-9]{1,2})[-/.] ?([0-9]{4})")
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


def _short_text(value: Any) -> str:
    """With plain digits, spaces and signs. Whatever is no short text gives none."""
    if not isinstance(value, str) or len(value) > _LONGEST:
        return ""
    return value.strip() if value.isascii() else normalized(value, "NFKC").replace("−", "-").replace("’", "'").strip()


def as_number(value: Any) -> int | float | None:
    """`007`, `1,234.5`, `1.234,5`, `1 234`, `0,5`, `2e3`, `12%` and `$5` all are. Alone, `1,234` is over a thousand."""
    if isinstance(value, int | float):
        return None if isinstance(value, bool) else value
    text = _short_text(value)
    if not (text.isascii() and text.isdecimal()):
        written = _NUMBER.fullmatch(text)
        if not (written and (digits := _plain_digits(written["digits"]))):
            return None
        text = written["sign"] + digits + (written["exponent"] or "")
    if text.lstrip("+-").isdecimal() and -(2**63) <= (whole := int(text)) < 2**63:
        return whole
    return number if math.isfinite(number := float(text)) else None


def _plain_digits(digits: str) -> str | None:
    if _WITH_POINT.fullmatch(digits):
        return digits
    if grouped := _GROUPED.fullmatch(digits):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return digits.replace(",", ".") if _WITH_COMMA.fullmatch(digits) else None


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


def as_date(value: Any) -> Date | None:
    """`2018`, `2018-03`, `4 March 2018`, `4.3.2018`, `3/25/2018` or a time. A range counts as its start.

    Of `03/04/2018`, whose day and month are in doubt, only the year is read.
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
        date = as_date(text[: clock.start()]) if hour < 24 else None
        return (
            date._replace(second=hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)) if date and date.day else date
        )
    if span := _RANGE.fullmatch(text):
        return as_date(span[1])
    if numbers := _WITH_SIGNS.fullmatch(text):
        return _checked(*numbers.groups())
    if numbers := _YEAR_LAST.fullmatch(text):
        return _with_year_last(*numbers.groups())
    return _with_month_named(text)


def is_day_in_doubt(value: Any) -> bool:
    numbers = _YEAR_LAST.match(_short_text(value))
    return bool(numbers and numbers[1] and (date := as_date(value)) and not date.month)


def _moment(text: str) -> Date | None:
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    second = moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6
    return Date(moment.year, moment.month, moment.day, second)


def _with_year_last(first: str | None, separator: str | None, second: str, year: str) -> Date | None:
    if first is None:
        return _checked(year, second, None)
    # Where dates are written with dots, the day comes first.
    if separator == "." or int(first) > 12 or int(first) == int(second):
        return _checked(year, second, first)
    return _checked(year, first, second) if int(second) > 12 else _checked(year, None, None)


def month_number(word: str) -> int | None:
    """Of an English month's name, whole or cut short."""
    start = word.rstrip(".").capitalize()
    return next((at for at, name in enumerate(MONTHS, 1) if len(start) > 2 and name.startswith(start)), None)


def _with_month_named(text: str) -> Date | None:
    parts = _PART.findall(text.lower())
    words = [word for _, word in parts if word and word not in _FILLERS]
    numbers = sorted((number for number, _ in parts if number), key=len, reverse=True)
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
