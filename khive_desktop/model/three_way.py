"""Applies the difference between two versions of a field to a third, keeping what changed in the third."""

import json
from collections.abc import Hashable, Sequence
from typing import Any

from khive_desktop.model.values import Json

_ABSENT: Any = object()


def same(first: Any, second: Any) -> bool:
    """Equality as JSON has it, where `true` is not `1`."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(value, second[key]) for key, value in first.items())
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def carry_over_set(current: Sequence[Any], old: Sequence[Any], new: Sequence[Any]) -> list[Any]:
    if same(current, old):
        return list(new)
    held, was, wanted = ({*map(_member, items)} for items in (current, old, new))
    dropped, gained = was - wanted, wanted - was - held
    return [item for item in current if _member(item) not in dropped] + [
        item for item in new if _member(item) in gained
    ]


def _member(item: Any) -> Hashable:
    return item if isinstance(item, str) else (json.dumps(item, sort_keys=True),)


def carry_over_map(current: Json | None, old: Json | None, new: Json | None) -> tuple[Json | None, list[str]]:
    """The result, and the keys left as they are because `current` changed them too."""
    if same(current, old):
        return new, []
    result, clashes = dict(current or {}), []
    for key in {**(old or {}), **(new or {})}:
        now, was, wanted = ((version or {}).get(key, _ABSENT) for version in (current, old, new))
        if same(was, wanted) or same(now, wanted):
            continue
        if not same(now, was):
            clashes.append(key)
        elif wanted is _ABSENT:
            del result[key]
        else:
            result[key] = wanted
    return result or None, clashes
