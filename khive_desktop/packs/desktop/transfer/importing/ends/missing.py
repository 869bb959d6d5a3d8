"""Decides what becomes of an end that names nothing, and keeps the list of them for the user to decide otherwise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from khive_desktop.model.values import Json, name_key
from khive_desktop.packs.desktop.transfer.importing.ends.nearest import Named, NearestNames
from khive_desktop.packs.desktop.transfer.importing.params import EndChoice, ImportParams

_LISTED = 50


@dataclass(slots=True)
class MissingEnd:
    end: str
    rows: int
    choice: EndChoice
    match: Named | None = None


class MissingEnds:
    """`names` gives those that a mistyped end may mean. It is called only if one is looked for."""

    def __init__(self, params: ImportParams, names: Callable[[], Iterable[Named]]) -> None:
        self._for_all = params.missing_ends
        self._choices = {name_key(end): choice for end, choice in params.ends.items()}
        self._names = names
        self._found: dict[str, MissingEnd] = {}

    @cached_property
    def _nearest(self) -> NearestNames:
        return NearestNames(self._names())

    def decide(self, end: str, rows: int, usual: EndChoice) -> MissingEnd:
        """One that was to be matched, and has no near name, fares as usual."""
        key = name_key(end)
        missing = self._found.get(key)
        if missing is None:
            missing = self._found[key] = MissingEnd(end, 0, usual)
        missing.rows += rows
        missing.choice = self._choices.get(key) or self._for_all or usual
        if missing.choice == "nearest":
            missing.match = self._nearest.to(end)
            missing.choice = "nearest" if missing.match else usual
        return missing

    def to_json(self, *, with_created: bool) -> Json | None:
        """How many there are, all that were matched, and of the others those with the most rows."""
        ends = [each for each in self._found.values() if with_created or each.choice != "create"]
        ends.sort(key=lambda each: -each.rows)
        listed = [each for place, each in enumerate(ends) if place < _LISTED or each.match]
        return {"count": len(ends), "listed": [self._described(each) for each in listed]} if ends else None

    def _described(self, missing: MissingEnd) -> Json:
        nearest = missing.match or self._nearest.to(missing.end)
        return {"end": missing.end, "rows": missing.rows, "choice": missing.choice, "nearest": nearest and nearest.name}
