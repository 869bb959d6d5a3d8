"""Tells the erased records' words from a survivor's own, in any value of a field."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rapidfuzz import fuzz, process

#: The columns that hold what a person wrote.
WORDED = ("name", "description", "content", "properties", "metadata", "tags", "aliases", "keys")

_SHORTEST_COMPARED = 6
_LEAST_LIKENESS = 70
_SEPARATOR = r"\n*---\n*"
_STRAY_SEPARATORS = re.compile(rf"\A(?:{_SEPARATOR})+|(?:{_SEPARATOR})+\Z|(?<=\n---\n)(?:\n*---\n)+")


def pieces(value: Any) -> Iterator[str]:
    """The lines of its texts, its keys, and its numbers as text."""
    if isinstance(value, dict) and value.keys() == {"alias", "origin"}:
        yield value["alias"]
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from pieces(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from pieces(item)
    elif value is not None:
        yield from filter(None, (line.strip() for line in str(value).split("\n") if line != "---"))


def pieces_of(images: Iterable[dict[str, Any]], columns: Iterable[str] = WORDED) -> set[str]:
    return {piece for image in images for column in columns for piece in pieces(image.get(column))}


def equal_to(theirs: set[str], own: set[str]) -> Callable[[str], bool]:
    return lambda piece: piece in theirs and piece not in own


def alike_to(theirs: set[str], own: set[str]) -> Callable[[str], bool]:
    """For the time of a merge, when the user may have edited a line that came with it."""
    long_ones = [piece for piece in theirs - own if len(piece) >= _SHORTEST_COMPARED]

    def is_theirs(piece: str) -> bool:
        if piece in own or piece in theirs or len(piece) < _SHORTEST_COMPARED:
            return piece in theirs and piece not in own
        return bool(process.extractOne(piece, long_ones, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_LIKENESS))

    return is_theirs


def without(value: Any, is_theirs: Callable[[str], bool], earlier: Any) -> Any:
    """What had replaced a value gives way to the `earlier` one."""
    if not any(map(is_theirs, pieces(value))):
        return value
    if isinstance(value, dict):
        before = earlier if isinstance(earlier, dict) else {}
        left = {key: without(item, is_theirs, before.get(key)) for key, item in value.items() if not is_theirs(key)}
        return {key: item for key, item in left.items() if item is not None or value[key] is None} or None
    if isinstance(value, list | tuple):
        return [item for item in value if not any(map(is_theirs, pieces(item)))]
    if isinstance(value, str):
        lines = [line for line in value.split("\n") if not any(map(is_theirs, pieces(line)))]
        return _STRAY_SEPARATORS.sub("", "\n".join(lines)).strip("\n") or earlier
    return earlier
