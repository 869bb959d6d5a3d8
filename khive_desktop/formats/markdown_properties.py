"""A page's YAML front matter, as JSON values."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json, check_json

MAX_FRONT_MATTER = 256 * 1024
MAX_DEPTH = 16
_MAX_FILLED, _COST_OF_A_VALUE = 2**20, 8

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# To YAML these are nested lists and maps, but they are meant as a link and as a template's blank.
_MEANT_AS_TEXT = re.compile(r"\[\[[^\[\]\n]+\]\]|\{\{[^{}\n]+\}\}")


class BadFrontMatter(Exception):
    """`line` counts from the top of the file."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def split_front_matter(text: str) -> tuple[str, str]:
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def plain_value(text: str) -> Any:
    """Only what reads back the same is a number or a truth value: dates, "no", "007" and "1.10" stay text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if found := _NUMBER.fullmatch(text):
        number = float(text) if found[2] else int(text)
        if math.isfinite(number) and str(number) == text:
            return number
    return text


class _Builder:
    """Builds from the parser's events, so that neither nesting nor aliases can make a small text costly."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._events: Iterator[Any] = yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self._anchored: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Any:
        values = [self._value(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return values[0] if values else None

    def _value(self, event: Any, depth: int) -> Any:
        line, before = event.start_mark.line + 2, self._size
        if depth > MAX_DEPTH:
            raise BadFrontMatter(f"it is nested more than {MAX_DEPTH} levels deep", line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchored:
                raise BadFrontMatter(f"*{event.anchor} refers to no anchor", line)
            value, size = self._anchored[event.anchor]
        else:
            value = self._fresh(event, depth)
            size = _COST_OF_A_VALUE + (len(value) if isinstance(value, str) else 0)
        self._size += size
        if self._size > _MAX_FILLED:
            raise BadFrontMatter(f"its values, with aliases filled in, take more than {_MAX_FILLED >> 20} MiB", line)
        if event.anchor:
            self._anchored[event.anchor] = value, self._size - before
        return value

    def _fresh(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style else plain_value(event.value)
        items = []
        while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
            items.append(self._value(inner, depth + 1))
        if inner.end_mark and (
            text := _MEANT_AS_TEXT.fullmatch(self._source, event.start_mark.index, inner.end_mark.index)
        ):
            return text[0]
        if isinstance(event, yaml.SequenceStartEvent):
            return items
        # Through aliases, a key can be deeper than `str` will go.
        check_json(items[::2], "it")
        return {str(key): value for key, value in zip(items[::2], items[1::2], strict=True)}


def read_front_matter(source: str) -> Json:
    if len(source) > MAX_FRONT_MATTER:
        raise BadFrontMatter(f"it is longer than {MAX_FRONT_MATTER >> 10} KiB")
    try:
        properties = _Builder(source).document() if source else None
        check_json(properties, "it")
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise BadFrontMatter(f"it is not valid YAML ({error.problem})", mark.line + 2 if mark else 1) from None
    except yaml.YAMLError:
        raise BadFrontMatter("it holds a character that YAML does not allow") from None
    except InvalidInput as error:
        raise BadFrontMatter(error.reason) from None
    if not isinstance(properties, dict | None):
        raise BadFrontMatter("it is not a list of 'key: value' lines", 2)
    return properties or {}
