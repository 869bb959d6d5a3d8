"""Searches by the user's regular expressions, any of which might run for ever."""

import math
import re
import time
from collections.abc import Callable
from typing import TypeVar

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import shortened
from khive_desktop.packs.desktop.bulk.batch import BadArgument

T = TypeVar("T")

MAX_PATTERN_LENGTH = 2000
_MOST_REPEATS = 100_000
# The time in hand, and what each text adds to it: one slow text is borne, and a column of them is not.
_SECONDS = 1.0
_SECONDS_A_TEXT = 0.001
_SECONDS_A_CHARACTER = 0.000_001

_COUNT = re.compile(r"\{\s*([0-9]+)\s*[,}]")
_COUNT_OF_A_GROUP = re.compile(r"\)\s*" + _COUNT.pattern)
_DOLLAR_GROUP = re.compile(r"\\\$|\\.|\$([0-9]{1,2})|\$\{(\w+)\}", re.DOTALL)


def _check_repeats(pattern: str, field: str) -> None:
    """The library writes out each counted repeat as it compiles, and nested ones multiply."""
    groups = math.prod(max(1, int(count)) for count in _COUNT_OF_A_GROUP.findall(pattern))
    others = map(int, _COUNT.findall(_COUNT_OF_A_GROUP.sub(")", pattern)))
    if groups * max(1, max(others, default=1)) > _MOST_REPEATS:
        raise InvalidInput(f"the pattern's counts in braces come to more than {_MOST_REPEATS:,} repeats", field=field)


def _template(replacement: str) -> str:
    """`$1` and `${name}` stand for groups, as in most editors, and `\\$` for a dollar."""

    def converted(found: re.Match[str]) -> str:
        if group := found[1] or found[2]:
            return rf"\g<{group}>"
        return "$" if found[0] == r"\$" else found[0]

    return _DOLLAR_GROUP.sub(converted, replacement)


class Search:
    """For one pass over a column. `field` is the argument that holds `sought`."""

    def __init__(
        self, sought: str, field: str, *, is_regex: bool, match_case: bool = True, whole: bool = False
    ) -> None:
        # Unlike `re` it can be stopped, but it is slow to load.
        import regex

        if not sought:
            raise InvalidInput("give the text to look for", field=field)
        if len(sought) > MAX_PATTERN_LENGTH:
            raise InvalidInput(f"a pattern has at most {MAX_PATTERN_LENGTH:,} characters", field=field)
        if is_regex:
            _check_repeats(sought, field)
        self._field = field
        self._template_errors = (regex.error, IndexError)
        self._is_regex = is_regex
        self._whole = whole
        self._seconds_left = _SECONDS
        flags = 0 if match_case else regex.IGNORECASE
        try:
            # The library's cache would keep the user's text after the store is locked.
            self._pattern = regex.compile(sought if is_regex else regex.escape(sought), flags, cache_pattern=False)
        except regex.error as error:
            raise InvalidInput(f"that is no regular expression: {error}", field=field) from None
        except (RecursionError, ValueError, KeyError, OverflowError):
            raise InvalidInput("that regular expression cannot be used; write it more simply", field=field) from None

    def replacer(self, replacement: str) -> Callable[[str], str]:
        template = _template(replacement) if self._is_regex else replacement.replace("\\", "\\\\")

        def replaced(text: str, seconds: float) -> str:
            if self._whole:
                found = self._pattern.fullmatch(text, concurrent=True, timeout=seconds)
                return found.expand(template) if found else text
            return self._pattern.sub(template, text, concurrent=True, timeout=seconds)

        def replace(text: str) -> str:
            try:
                return self._in_time(replaced, text)
            except self._template_errors as error:
                raise BadArgument(f"the replacement does not fit the pattern: {error}", field="replacement") from None

        return replace

    def split(self, text: str, most: int = 0) -> list[str]:
        """The trimmed parts, of which the last takes the rest if there may be only so many."""

        def parts(text: str, seconds: float) -> list[str]:
            found: list[str] = []
            start = 0
            for separator in self._pattern.finditer(text, concurrent=True, timeout=seconds):
                if len(found) + 1 == most:
                    break
                found.append(text[start : separator.start()])
                start = separator.end()
            return [part.strip() for part in (*found, text[start:])]

        return self._in_time(parts, text)

    def _in_time(self, work: Callable[[str, float], T], text: str) -> T:
        seconds = min(_SECONDS, self._seconds_left + _SECONDS_A_TEXT) + len(text) * _SECONDS_A_CHARACTER
        began = time.thread_time()
        try:
            done = work(text, seconds)
        except (TimeoutError, MemoryError):
            reason = (
                f"the pattern was stopped, because it took too long on “{shortened(text, 32)}”. Nothing was changed. "
                "The usual cause is a repeat inside a repeat, as in (a+)+"
            )
            raise BadArgument(reason, field=self._field) from None
        self._seconds_left = max(0.0, seconds - (time.thread_time() - began))
        return done
