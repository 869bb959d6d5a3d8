"""Cuts a JSON value down to a number of bytes, and says where it cut."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import orjson

from khive_desktop.model.errors import InvalidInput

#: The keys and positions that lead to a value inside another.
Place = tuple[str | int, ...]

#: Less of a value than this is not worth showing.
LEAST_SHARE = 1500
# For the words that tell of one cut.
_NOTICE_BYTES = 250


class Cut(NamedTuple):
    """The text, list or object at `place` has `length` characters, items or keys. Those from `end` on are left out."""

    place: Place
    end: int
    length: int


def size_of(value: Any) -> int:
    return len(orjson.dumps(value))


def fair_share(sizes: Sequence[int], room: int) -> int:
    """The most that any one may take, if the small ones stay whole and the others get equal shares."""
    for kept, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - kept)
        if size > share:
            return share
        room -= size
    return max(sizes, default=0)


def value_at(whole: Any, place: Place) -> Any:
    value = whole
    for step in place:
        is_key = isinstance(value, dict) and step in value
        is_position = isinstance(value, list | tuple) and isinstance(step, int) and 0 <= step < len(value)
        if not (is_key or is_position):
            raise InvalidInput(f"the result has nothing at {step!r}")
        value = value[step]
    return value


def tail(value: Any, start: int) -> Any:
    if isinstance(value, dict):
        return dict(islice(value.items(), start, None))
    return value[start:] if isinstance(value, str | list | tuple) else value


def cut_down(value: Any, room: int, place: Place = (), start: int = 0) -> tuple[Any, list[Cut]]:
    """`value` is what follows `start` of the one at `place`. The room also holds a notice for each cut."""
    if size_of(value) <= room or not isinstance(value, str | list | tuple | dict):
        return value, []
    if isinstance(value, str):
        shown = _start_of(value, room - _NOTICE_BYTES)
        return shown, [Cut(place, start + len(shown), start + len(value))]
    if not isinstance(value, dict):
        items, cuts = _leading(list(enumerate(value, start)), room, place, start)
        return [item for _, item in items], cuts
    keys_size = sum(size_of(key) + 2 for key in value)
    share = fair_share([size_of(item) for item in value.values()], room - keys_size)
    if share < LEAST_SHARE:
        items, cuts = _leading(list(value.items()), room, place, start)
        return dict(items), cuts
    fields = {key: cut_down(item, share, (*place, key)) for key, item in value.items()}
    return {key: item for key, (item, _) in fields.items()}, [cut for _, cuts in fields.values() for cut in cuts]


def _start_of(text: str, room: int) -> str:
    """A multiple of four characters, so that base64 can be decoded piece by piece."""
    length = min(len(text), room)
    while length > 4 and (size := size_of(text[:length])) > room:
        length = length * room // size
    return text[: max(length - length % 4, 4)]


def _leading(
    items: list[tuple[Any, Any]], room: int, place: Place, start: int
) -> tuple[list[tuple[Any, Any]], list[Cut]]:
    """As many whole items as fit, or else some of the first."""
    room -= _NOTICE_BYTES
    kept: list[tuple[Any, Any]] = []
    cuts: list[Cut] = []
    left = room
    for key, item in items:
        left -= size_of(item) + 1 + (size_of(key) + 1 if isinstance(key, str) else 0)
        if left < 0:
            break
        kept.append((key, item))
    if not kept:
        key, item = items[0]
        shown, cuts = cut_down(item, room, (*place, key))
        kept.append((key, shown))
    if len(kept) < len(items):
        cuts.append(Cut(place, start + len(kept), start + len(items)))
    return kept, cuts
