"""What became of the rows or files that a source gave."""

from collections import Counter
from typing import Any, Literal

from khive_desktop.model.values import Json

Fate = Literal["added", "updated", "unchanged", "folded", "skipped"]
FATES: tuple[Fate, ...] = ("added", "updated", "unchanged", "folded", "skipped")


def account(fates: Counter[Any]) -> Json:
    return {"read": fates.total()} | {fate: fates[fate] for fate in FATES}
