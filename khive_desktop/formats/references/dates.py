"""Dates of publication, which may lack a day or a month, or be a range."""

import calendar
import re
from typing import Any

from khive_desktop.model.readings import month_number

#: A year, and perhaps its month and day.
Date = tuple[int, ...]

_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")
_YEAR_FIRST = re.compile(r"(-?[0-9]{3,4}|-[0-9]{1,2})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?(?:[T /?~].*)?")
_RANGE = re.compile(r"(-?[0-9]{3,4}(?:-[0-9]{2}){0,2}) ?(?:/|--?|–) ?(-?[0-9]{4}(?:-[0-9]{2}){0,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})\b")
_WORD = re.compile(r"[A-Za-z]{3,}")
_DAY = re.compile(r"(?<![0-9:])[0-9]{1,2}(?![0-9:])")
_LONGEST = 80


def parse_dates(value: Any) -> list[Date]:
    """None, one, or the two ends of a range. What is in doubt is left out, as the day and month of 03/04/2020."""
    if isinstance(value, dict):
        return parse_dates(csl_date_text(value))
    text = str(value).strip()[:_LONGEST]
    if span := _RANGE.fullmatch(text):
        return [date for end in span.groups() if (date := _date(end))]
    return [date] if (date := _date(text)) else []


def date_of_parts(year: str, month: str, day: str = "") -> list[Date]:
    """BibTeX's three fields. The month may be a number, or hold the day too."""
    dates = parse_dates(year)
    if len(dates) != 1 or not month:
        return dates
    if month.isdecimal():
        return parse_dates(f"{dates[0][0]}-{month}-{day}".rstrip("-")) or dates
    return parse_dates(f"{dates[0][0]} {month} {day}")


def iso_text(dates: list[Date]) -> str:
    def text(date: Date) -> str:
        year = f"{date[0]:04}" if date[0] >= 0 else f"-{-date[0]:04}"
        return "-".join([year, *(f"{part:02}" for part in date[1:])])

    return "/".join(map(text, dates))


def csl_date_text(date: dict[str, Any]) -> str:
    dates = date.get("date-parts")
    if isinstance(dates, list) and all(isinstance(each, list) for each in dates):
        ends = ("-".join(str(part).removesuffix(".0").zfill(2) for part in each if part) for each in dates)
        if text := "/".join(filter(None, ends)):
            return text
    return str(date.get("raw") or date.get("literal") or "")


def _date(text: str) -> Date | None:
    month = next(filter(None, map(month_number, _WORD.findall(text))), None)
    year = _YEAR.search(text)
    if month and year:
        day = _DAY.search(text)
        return _checked(int(year[0]), month, int(day[0]) if day else 0)
    if numbers := _YEAR_FIRST.fullmatch(text):
        return _checked(*(int(part or 0) for part in numbers.groups()))
    if numbers := _YEAR_LAST.match(text):
        smaller, larger = sorted((int(numbers[1]), int(numbers[2])))
        if larger > 12 or smaller == larger:
            return _checked(int(numbers[3]), smaller, larger)
    return _checked(int(year[0]), 0, 0) if year else None


def _checked(year: int, month: int, day: int) -> Date | None:
    if not year:
        return None
    if not 1 <= month <= 12:
        return (year,)
    return (year, month, day) if 1 <= day <= calendar.monthrange(max(year, 1), month)[1] else (year, month)
