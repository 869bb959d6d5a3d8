"""Parses JSON forgivingly, and remembers the line on which each record of a list starts."""

import json
import math
import re
from typing import Any

from khive_desktop.formats.text import MAX_LINES
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING

_SPACE = re.compile(r"[ \t\n]*")
_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+")[ \t\n]*:[ \t\n]*')
# Lists of records are at most this many objects down, as in {"elements": {"nodes": [...]}}.
_OUTER_LEVELS = 3

# A number that the store cannot hold is kept as its text. NaN is how pandas says that there is no value.
_DECODER = json.JSONDecoder(
    parse_int=lambda text: whole if len(text) < 21 and abs(whole := int(text)) < 2**63 else text,
    parse_float=lambda text: number if math.isfinite(number := float(text)) else text,
    parse_constant=lambda text: None if text == "NaN" else text,
    strict=False,
)


class Located(list[Any]):
    """A JSON array, with the line of each item."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []


def parse_line(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"the line is not valid JSON at column {error.colno}: {error.msg}") from error
    except RecursionError:
        raise InvalidInput(f"the line is nested more than {MAX_NESTING} levels deep") from None


def parse_values(text: str) -> Located:
    """The values of a text, of which there is usually one; `jq` prints several, one after another."""
    try:
        return _Walk(text).values()
    except json.JSONDecodeError as error:
        raise InvalidInput(f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}") from error
    except RecursionError:
        raise InvalidInput(f"it is nested more than {MAX_NESTING} levels deep") from None


class _Walk:
    """Steps through the outer objects and arrays, and leaves each record to the standard decoder."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = self._counted_to = self._steps = 0
        self._line = 1

    def values(self) -> Located:
        found = Located()
        while self._next():
            found.lines.append(self._line_here())
            found.append(self._value(_OUTER_LEVELS))
        return found

    def _next(self) -> str:
        space = _SPACE.match(self._text, self._at)
        self._at = space.end() if space else self._at
        return self._text[self._at : self._at + 1]

    def _line_here(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def _value(self, levels: int) -> Any:
        self._steps += 1
        if self._steps > MAX_LINES:
            raise InvalidInput(f"there are more than {MAX_LINES:,} records")
        opening = self._next()
        if levels and opening == "[":
            items = Located()
            while self._goes_on("]", is_first=not items):
                items.lines.append(self._line_here())
                items.append(self._value(0))
            return items
        if levels and opening == "{":
            members: dict[str, Any] = {}
            while self._goes_on("}", is_first=not members):
                if not (key := _KEY.match(self._text, self._at)):
                    raise json.JSONDecodeError("Expecting a name in double quotes and a colon", self._text, self._at)
                name, self._at = _DECODER.raw_decode(self._text, self._at)[0], key.end()
                members[name] = self._value(levels - 1)
            return members
        value, self._at = _DECODER.raw_decode(self._text, self._at)
        return value

    def _goes_on(self, closing: str, *, is_first: bool) -> bool:
        """Passes an opening bracket or a comma, and the closing bracket if that comes next."""
        if is_first or self._next() == ",":
            self._at += 1
        elif self._next() != closing:
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", self._text, self._at)
        is_closed = self._next() == closing
        self._at += is_closed
        return not is_closed
