"""Where a file drew its nodes. An import keeps that among their properties, as each program writes it."""

import math
from collections.abc import Iterator
from typing import Any

from khive_desktop.model.values import Json

_FARTHEST = 1e15


def position_in(properties: Json) -> tuple[float, float] | None:
    """With `y` growing downwards, as on a screen."""
    for point, downwards in _points(properties):
        x, y = _number(point, "x"), _number(point, "y")
        if abs(x) < _FARTHEST and abs(y) < _FARTHEST:
            # yEd gives a box's corner.
            return x + _number(point, "width", 0) / 2, downwards * (y + _number(point, "height", 0) / 2)
    return None


def _points(properties: Json) -> Iterator[tuple[Any, int]]:
    # Where one of our exports had two, the Map's comes back under another name.
    for mark in (" (column)", ""):
        yield _inside(properties, f"viz{mark}", "position"), -1
        yield {axis: properties.get(axis + mark, properties.get(axis.upper() + mark)) for axis in "xy"}, -1
    yield properties.get("position"), 1
    if isinstance(shapes := properties.get("nodegraphics"), dict):
        yield from ((_inside(shape, "Geometry"), 1) for shape in shapes.values())


def _inside(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _number(point: Any, name: str, default: float = math.nan) -> float:
    try:
        number = float(_inside(point, name))
    except (TypeError, ValueError, OverflowError):
        return default
    return number if abs(number) < _FARTHEST else default
