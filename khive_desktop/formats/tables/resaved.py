"""Tells what a spreadsheet does to a cell in saving it from what a person has typed there.

Excel and LibreOffice round numbers, write dates and truth values as the locale does, and lose letters
in an old encoding.
"""

import json
import math
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from khive_desktop.model.text import folded
from khive_desktop.model.three_way import same
from khive_desktop.model.values import normalized

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,400}(?:[.,][0-9]{0,400})?|[.,][0-9]{1,400})(?:[eE][+-]?[0-9]{1,3})?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\1[0-9]{3})*+(?:(?!\1)[.,][0-9]+)?")
_DECIMAL = re.compile(r"-?[0-9]{1,3}\.[0-9]{1,17}")
_ISO_DATE = re.compile(
    r"([0-9]{4})[-/]([0-9]{2})(?:[-/]([0-9]{2})(?:[T ]([0-9]{2}):([0-9]{2})(?::([0-9]{2})[.0-9]*)?)?)?"
)
_LOCAL_DATE = re.compile(
    r"([^\W_]{1,9}(?:[-/. ]+[^\W_]{1,9}){1,2}?)\.?(?: ([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?(?: ?([AaPp])[Mm])?)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TRUE = "true wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz истина"
_FALSE = "false falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"
_TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffd-\uffff]")
# A date that loses its format is the number of days since this.
_EPOCH = datetime(1899, 12, 30)
_LONGEST_CELL = 32_767
# A number that is shown with fewer digits was rounded by a person.
_FEWEST_DIGITS = 6
_MOST_DIGITS = 15


def is_resaved(cell: Any, value: Any, *, is_unicode: bool) -> bool:
    """Whether a cell that was written from `value` has not been edited. `is_unicode` is of the file's encoding."""
    if cell is None or value is None:
        return not _text(cell) and not _text(value)
    if same(cell, value):
        return True
    ours, theirs = _text(value), _text(cell)
    return (
        ours == theirs
        or (len(theirs) >= _LONGEST_CELL - ours.count("\n") - 1 and ours.startswith(theirs))
        or (ours.lower() in ("true", "false") and _TRUTHS.get(theirs.lower()) == (ours.lower() == "true"))
        or any(_is_rounded(shown, "e" in theirs.lower(), ours) for shown in _readings(theirs))
        or _is_point_misread(theirs, ours)
        or _is_same_date(theirs, ours)
        or _is_recoded(theirs, ours, is_unicode)
    )


def has_lost_letters(cell: Any, value: Any) -> bool:
    """Whether an edited cell has question marks where its value had letters that the file's encoding lacks."""
    if not (isinstance(cell, str) and isinstance(value, str)) or cell.count("?") <= value.count("?"):
        return False
    return any(not _is_western(letter) and letter not in cell for letter in value)


def has_lost_zeros(cell: Any, value: Any) -> bool:
    """Whether it is 1.5 for 1.50. Our workbooks show such zeros by the cell's format, which is not read back."""
    return (
        isinstance(value, str)
        and bool(re.fullmatch(r"-?[0-9]+\.[0-9]*0", value))
        and cell == value.rstrip("0").rstrip(".")
    )


def typed_like(cell: Any, example: Any) -> Any:
    """An edited cell as a number or a truth value, if its column holds those and it is one."""
    if not isinstance(cell, str):
        return cell
    if isinstance(example, bool):
        return _TRUTHS.get(cell.lower(), cell)
    readings = [each for each in _readings(cell) if math.isfinite(each)] if isinstance(example, int | float) else []
    if not readings:
        return cell
    # Of the two that 1,250 may be, the one whose size is nearer to the column's.
    number = min(readings, key=lambda each: abs(each.adjusted() - Decimal(example).adjusted()))
    is_whole = isinstance(example, int) and number == number.to_integral_value() and abs(number) < 2**63
    return int(number) if is_whole else float(number)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return _CONTROL.sub("", normalized(value).replace("\r\n", "\n").replace("\r", "\n")).replace("\xa0", " ").strip()


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _readings(cell: str) -> list[Decimal]:
    """The numbers that a cell may show, with or without marks between the thousands."""
    text = normalized(cell, "NFKC").replace("−", "-")
    grouped = _GROUPED.fullmatch(text)
    spellings = [text, text.replace(grouped[1], "")] if grouped else [text]
    return [number for number in map(_number, spellings) if number is not None]


def _is_rounded(shown: Decimal, has_exponent: bool, value: str) -> bool:
    if (exact := _number(value)) is None:
        return False
    if shown == exact:
        # Such text as 007 or 1.10 is written with an apostrophe, which keeps it whole.
        return not re.fullmatch(r"0[0-9]+|[0-9]+\.[0-9]*0", value) or value.endswith(".0")
    shown = shown.normalize()
    digits, all_digits = len(shown.as_tuple().digits), len(exact.normalize().as_tuple().digits)
    is_long = all_digits > _MOST_DIGITS or exact != exact.to_integral_value()
    is_by_program = has_exponent or (is_long and digits >= _FEWEST_DIGITS)
    return (
        is_by_program and digits < all_digits and abs(shown - exact) <= Decimal(10) ** (shown.adjusted() - digits + 1)
    )


def _is_point_misread(cell: str, value: str) -> bool:
    """Where the decimal mark is a comma, Excel takes 1.5 for the first of May, and 1.234567 for a million."""
    if not _DECIMAL.fullmatch(value):
        return False
    if cell.count(".") > 1 and cell.replace(".", "") == value.replace(".", ""):
        return True
    shown = _LOCAL_DATE.fullmatch(cell)
    if not shown or _number(cell) is not None:
        return False
    numbers = [int(part) for part in value.split(".")]
    parts = re.split("[-/. ]+", shown[1])
    return any([_date_part(part, month) for part in parts[:2]] == numbers for month in numbers if 0 < month <= 12)


def _is_same_date(cell: str, value: str) -> bool:
    if not (exact := _ISO_DATE.fullmatch(value)):
        return False
    year, month, day, hour, minute, second = (int(part or 0) for part in exact.groups())
    if (serial := _number(cell)) is not None:
        with suppress(ValueError):
            elapsed = (datetime(year, month, day or 1, hour, minute, second) - _EPOCH) / timedelta(days=1)
            if abs(float(serial) - elapsed) < 1 / (24 * 60):
                return True
    if shown := _ISO_DATE.fullmatch(cell):
        parts = [int(part or 0) for part in shown.groups()]
        return parts[:5] == [year, month, day or 1, hour, minute] and parts[5] in (0, second)
    if not (shown := _LOCAL_DATE.fullmatch(cell)):
        return False
    hours = int(shown[2] or 0)
    if shown[5]:
        hours = hours % 12 + (12 if shown[5].lower() == "p" else 0)
    if (hours, int(shown[3] or 0)) != (hour, minute) or int(shown[4] or 0) not in (0, second):
        return False
    said = Counter(_date_part(part, month) for part in re.split("[-/. ]+", shown[1]))
    days = [[day]] if day else [[], [1]]
    return any(said == Counter([each, month, *rest]) for each in (year, year % 100) for rest in days)


def _date_part(part: str, month: int) -> int:
    """A month's name in another language is taken for the right one."""
    if part.isdecimal():
        return int(part)
    return _MONTHS.index(part[:3].lower()) + 1 if part[:3].lower() in _MONTHS else month


def _is_western(letter: str) -> bool:
    return bool(letter.encode("cp1252", "ignore"))


def _is_recoded(cell: str, value: str, is_unicode: bool) -> bool:
    """A letter that the encoding lacks becomes a question mark or a plain letter; a wrong guess makes it another."""
    if value.isascii():
        return False
    if len(cell) != len(value):
        # Windows counts an emoji as two characters.
        value = "".join(letter * 2 if letter > "\uffff" else letter for letter in value)

    def may_become(letter: str, shown: str) -> bool:
        if letter.isascii() or (is_unicode and shown != "?"):
            return False
        return shown == "?" or not shown.isascii() or (not _is_western(letter) and folded(letter) == shown.lower())

    return len(cell) == len(value) and all(a == b or may_become(a, b) for a, b in zip(value, cell, strict=True))
