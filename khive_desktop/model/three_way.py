"""Applies the difference between two versions of a field to a third, keeping what changed in the third."""

import json
from collections.abc import Hashable, Sequence
from typing import Any

from khive_desktop.model.listed_values import items_of, written_like
from khive_desktop.model.other_values import OTHER_VALUES, other_values
from khive_desktop.model.values import Json

_ABSENT: Any = object()
_CLASH: Any = object()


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


def _carried_over_within(key: str, now: Any, was: Any, wanted: Any) -> Any:
    """What merges add to is followed item by item, so that one merge of several can be taken back."""
    if key == OTHER_VALUES:
        current, old, new = (other_values({key: each}) for each in (now, was, wanted))
        fields = {**current, **new}
        kept = {each: carry_over_set(current.get(each, []), old.get(each, []), new.get(each, [])) for each in fields}
        return {each: values for each, values in kept.items() if values} or _ABSENT
    held = items_of(key, now)
    had, has = ([] if each is _ABSENT else items_of(key, each) for each in (was, wanted))
    if held is None or had is None or has is None:
        return _CLASH
    items = carry_over_set(held, had, has)
    return written_like(now, key, items) if items or wanted is not _ABSENT else _ABSENT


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
            wanted = _carried_over_within(key, now, was, wanted)
        if wanted is _CLASH:
            clashes.append(key)
        elif wanted is _ABSENT:
            result.pop(key, None)
        else:
            result[key] = wanted
    return result or None, clashes
