"""What the rows whose names are unique say of a new export as a whole: where ids were kept, and what always changes."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from khive_desktop.packs.desktop.transfer.importing.identity.likeness import Hint, Likeness, Scales
from khive_desktop.packs.desktop.transfer.importing.identity.traits import (
    DESCRIPTION,
    IDENTIFIER,
    Traits,
    is_identifier,
)

_SAMPLED = 500
_FEWEST_TO_LEARN_FROM = 3


def identifying(row: Traits) -> list[tuple[str, str]]:
    return [(IDENTIFIER + name, value) for name, value in (row.own_identifiers | row.work_identifiers).items()]


class Landmarks:
    """`old` are all the rows of a source in the order of their ids, and `new` those of the file in its order."""

    def __init__(self, old: Sequence[Traits], new: Sequence[Traits]) -> None:
        self._sides = (old, new)
        self._shared_names = {name for side in self._sides for name in _repeated([row.heading for row in side])}
        by_name = {row.heading: row for row in old if row.heading not in self._shared_names}
        self._marks = {row: by_name[row.heading] for row in new if row.heading in by_name}
        self._holders: dict[str, set[str]] = {}
        self._scales = Scales(self._is_rare, self._volatile())

    def weigh(self, old: Traits, new: Traits) -> Likeness:
        return self._scales.weigh(old, new, self._hint(old, new), has_namesakes=self.has_namesakes(new))

    def __len__(self) -> int:
        return len(self._marks)

    def is_plainly_same(self, old: Traits, new: Traits) -> bool:
        """Of two rows with one key. What this passes, `weigh` would too."""
        if old.heading != new.heading:
            return False
        if old.fields == new.fields and not self.has_namesakes(new):
            return True
        differences = old.differences(new)
        if self.has_namesakes(new):
            # One may have moved into the other's place.
            return not differences and old.name == new.name and self.trusts_id(new)
        return len([name for name in differences if name not in self._scales.volatile]) <= 1 and not any(
            map(is_identifier, differences)
        )

    def has_namesakes(self, row: Traits) -> bool:
        return row.heading in self._shared_names

    def trusts_id(self, row: Traits) -> bool:
        return row.has_id and row not in self._among_renumbered

    @cached_property
    def whereabouts(self) -> dict[Traits, Traits | None]:
        """For the rows of both sides, the old row of the landmark above. Empty if the file has been sorted anew."""
        old, new = self._sides
        places = {row: place for place, row in enumerate(old)}
        turns = sum(places[first] > places[second] for first, second in pairwise(self._marks.values()))
        found: dict[Traits, Traits | None] = {}
        marks = self._marks | {row: row for row in self._marks.values()}
        for side in (old, new) if 10 * turns <= len(self._marks) else ():
            above = None
            for row in side:
                above = found[row] = marks.get(row, above)
        return found

    def _hint(self, old: Traits, new: Traits) -> Hint:
        if not (old.has_id and new.has_id):
            # Without ids, a name that only one row has serves as one.
            return Hint.SAME if self._marks.get(new) is old and not new.is_paper else Hint.SILENT
        if old.key == new.key:
            return Hint.SAME if self.trusts_id(new) or self._marks.get(new) is old else Hint.SILENT
        # A citation key is made of the entry's fields, and changes with them.
        is_new_id = self.trusts_id(new) and len(self._marks) > 1 and new.key not in self._old_keys
        return Hint.OTHER if is_new_id and not new.is_paper else Hint.SILENT

    @cached_property
    def _old_keys(self) -> set[str]:
        return {row.key for row in self._sides[0]}

    @cached_property
    def _among_renumbered(self) -> set[Traits]:
        """The new rows whose nearest landmark, above or below, has another id than it had."""
        found = set()
        for rows in (self._sides[1], reversed(self._sides[1])):
            has_moved = False
            for row in rows:
                if has_moved:
                    found.add(row)
                if mark := self._marks.get(row):
                    has_moved = mark.key != row.key
        return found

    def _volatile(self) -> set[str]:
        """Such as a rank, a position on a map or the date of the export."""
        compared: Counter[str] = Counter()
        changed: Counter[str] = Counter()
        marks = list(self._marks.items())
        sample = marks[:: len(marks) // _SAMPLED + 1]
        if sum(new.fields != old.fields for new, old in sample) < _FEWEST_TO_LEARN_FROM:
            return set()
        for new, old in sample:
            shared = new.details.keys() & old.details.keys()
            compared.update(shared)
            changed.update(name for name in shared if new.details[name] != old.details[name])
        return {
            name for name, count in changed.items() if count >= _FEWEST_TO_LEARN_FROM and 2 * count > compared[name]
        }

    def _is_rare(self, what: str, value: str) -> bool:
        if what not in self._holders:
            self._holders[what] = {each for side in self._sides for each in _repeated(_values(side, what)) if each}
        return value not in self._holders[what]


def _repeated(values: list[str]) -> list[str]:
    counts = Counter(values)
    return [value for value, count in counts.items() if count > 1] if len(counts) < len(values) else []


def _values(rows: Sequence[Traits], what: str) -> list[str]:
    if what.startswith(IDENTIFIER):
        return [dict(identifying(row)).get(what, "") for row in rows]
    if what == DESCRIPTION:
        return [row.fields.get("description", "") for row in rows]
    return [str(row.properties.get(what, "")) for row in rows]
