"""Pairs the rows of a file with those that one source gave before. No row is in two pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from khive_desktop.formats.records import reported
from khive_desktop.model.records import Provenance
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.identity.landmarks import Landmarks, identifying
from khive_desktop.packs.desktop.transfer.importing.identity.likeness import Likeness, Verdict
from khive_desktop.packs.desktop.transfer.importing.identity.traits import Traits, words

# A clue that more rows than this have picks none of them out. This keeps the time linear.
_MOST_HOLDERS = 8
_CANDIDATES = 3
_TRIAL_ROWS = 100
_NAMES_ALIKE_FROM = 60

_Clues = Callable[[Traits], Iterable[Hashable]]
#: The present name of each entity, by its id.
PresentNames = Callable[[Iterable[str]], Mapping[str, str]]


@dataclass
class Pairs:
    """By the file's keys."""

    earlier: dict[str, Provenance] = field(default_factory=dict)
    #: Those of `earlier` that are more than alike: they have one id and name, one identifier, or the same content.
    firm: set[str] = field(default_factory=set)
    #: The earlier row that an unpaired one may continue.
    doubted: dict[str, Provenance] = field(default_factory=dict)


class _Candidate(NamedTuple):
    likeness: Likeness
    old: Traits
    new: Traits


def pair_rows(
    stored: Sequence[Provenance],
    given: Mapping[str, Json],
    present_names: PresentNames,
    progress: Callable[[float], None],
    *,
    are_papers: bool,
) -> Pairs:
    unchanged = {row.key: row for row in stored if given.get(row.key) == row.fields}
    if len(unchanged) in (len(given), len(stored)):
        return Pairs(unchanged, set(unchanged))
    return _Pairing(stored, given, progress, are_papers).run(present_names)


def _place(row: Provenance) -> tuple[int, str, int]:
    """Row numbers are the best record of a file's order."""
    return (len(row.key), row.key, row.seq) if row.key.isdecimal() else (0, "", row.seq)


def _content(row: Traits) -> Hashable:
    return "" if row.is_nameless else row.name, frozenset(row.details.items())


def _exact_clues(row: Traits) -> Iterable[Hashable]:
    return [row.label, (row.key, row.label), _content(row), *identifying(row)]


def _loose_clues(row: Traits) -> Iterable[Hashable]:
    return {*words(row.name), *row.details.items(), *((name,) for name in (row.name, *row.other_names))}


class _Pairing:
    def __init__(
        self, stored: Sequence[Provenance], given: Mapping[str, Json], progress: Callable[[float], None], papers: bool
    ) -> None:
        self._stored = {Traits(row.key, row.fields, is_paper=papers): row for row in sorted(stored, key=_place)}
        # Those that are not paired yet, by their keys. An old key may be repeated.
        self._old = dict.fromkeys(self._stored)
        self._new = {key: Traits(key, fields, is_paper=papers) for key, fields in given.items()}
        self._old_by_key = {row.key: row for row in self._old}
        self._landmarks = Landmarks(list(self._old), list(self._new.values()))
        self._progress = progress
        self._pairs = Pairs()
        self._doubts: list[_Candidate] = []

    def run(self, present_names: PresentNames) -> Pairs:
        for new in list(self._new.values()):
            old = self._old_by_key.get(new.key)
            if old and self._landmarks.is_plainly_same(old, new):
                self._join(old, new, is_firm=new.has_id or not old.differences(new))
        if not (self._new and self._old and self._is_worth_a_closer_look()):
            return self._pairs
        if any(map(self._landmarks.has_namesakes, self._new.values())):
            self._join_twins()
        self._settle(self._namesakes())
        if self._new and self._old:
            # The user may have made a correction here before the file had it.
            names = present_names(self._stored[row].entity_id for row in self._old)
            for row in self._old:
                row.other_names.append(names.get(self._stored[row].entity_id, row.name))
            self._settle(self._renamed())
        for _, old, new in sorted(self._doubts, key=lambda each: each.likeness, reverse=True):
            if old in self._old and new.key not in self._pairs.earlier:
                self._pairs.doubted.setdefault(new.key, self._stored[old])
        return self._pairs

    def _join(self, old: Traits, new: Traits, *, is_firm: bool) -> None:
        del self._old[old], self._new[new.key]
        self._pairs.earlier[new.key] = self._stored[old]
        if is_firm:
            self._pairs.firm.add(new.key)

    def _join_twins(self) -> None:
        """Rows that differ in nothing but their ids can be told apart only by those, or by their places."""
        for olds, news in self._twins(lambda row: None):
            if {row.key for row in olds} == {row.key for row in news}:
                for new in news:
                    self._join(self._old_by_key[new.key], new, is_firm=True)
        if whereabouts := self._landmarks.whereabouts:
            for olds, news in self._twins(whereabouts.get):
                if len(olds) == len(news):
                    for old, new in zip(olds, news, strict=True):
                        self._join(old, new, is_firm=True)
        for olds, news in self._twins(lambda row: None):
            if len(olds) > _MOST_HOLDERS:
                # Too many to weigh each against each.
                pairs = zip(olds, news, strict=False)
                self._doubts += (_Candidate(self._landmarks.weigh(old, new), old, new) for old, new in pairs)

    def _twins(self, place: Callable[[Traits], Hashable]) -> Iterable[tuple[list[Traits], list[Traits]]]:
        """The old and the new rows that have one content and one place."""
        twins: dict[Hashable, tuple[list[Traits], list[Traits]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((self._old, self._new.values())):
            for row in filter(self._landmarks.has_namesakes, rows):
                twins[_content(row), place(row), *identifying(row)][side].append(row)
        return twins.values()

    def _index(self, clues: _Clues) -> dict[Hashable, list[Traits]]:
        holders: dict[Hashable, list[Traits]] = defaultdict(list)
        for row in self._old:
            for clue in clues(row):
                holders[clue].append(row)
        return {clue: rows for clue, rows in holders.items() if len(rows) <= _MOST_HOLDERS}

    def _unpaired(self) -> Iterable[Traits]:
        return reported(self._new.values(), len(self._new), self._progress)

    def _namesakes(self) -> Iterable[tuple[Traits, Traits]]:
        index = self._index(_exact_clues)
        for new in self._unpaired():
            for old in dict.fromkeys(old for clue in _exact_clues(new) for old in index.get(clue, ())):
                yield old, new

    def _with_its_key(self, new: Traits) -> list[Traits]:
        old = self._old_by_key.get(new.key)
        return [old] if old and old in self._old else []

    def _is_worth_a_closer_look(self) -> bool:
        """Not for a large table that has nothing in common with the source."""
        in_common = max(len(self._pairs.earlier), len(self._landmarks))
        if len(self._new) <= _TRIAL_ROWS or 10 * in_common >= min(len(self._new), len(self._old)):
            return True
        trial = list(self._new.values())[:: len(self._new) // _TRIAL_ROWS]
        pairs = [(old, new) for new in trial for old in self._with_its_key(new) if _have_anything_in_common(old, new)]
        verdicts = [self._landmarks.weigh(old, new).verdict for old, new in pairs]
        return 10 * verdicts.count(Verdict.SAME) >= len(trial)

    def _renamed(self) -> Iterable[tuple[Traits, Traits]]:
        """Each row with the one that had its key, and with the few that share most words and rare values with it."""
        index = self._index(_loose_clues)
        for new in self._unpaired():
            shared = Counter(old for clue in _loose_clues(new) for old in index.get(clue, ()))
            ranked = sorted(shared, key=lambda old: (-shared[old], -ratio(old.label, new.label), old.key))
            for old in dict.fromkeys([*self._with_its_key(new), *ranked[:_CANDIDATES]]):
                yield old, new

    def _settle(self, pairs: Iterable[tuple[Traits, Traits]]) -> None:
        """The best pairs go first. A row with two equally good partners gets neither."""
        weighed = [_Candidate(self._landmarks.weigh(old, new), old, new) for old, new in pairs]
        self._doubts += (each for each in weighed if each.likeness.verdict >= Verdict.DOUBT)
        same = [each for each in weighed if each.likeness.verdict == Verdict.SAME]
        same.sort(key=lambda each: each.likeness, reverse=True)
        for likeness, equals in groupby(same, key=lambda each: each.likeness):
            free = [(old, new) for _, old, new in equals if old in self._old and new.key in self._new]
            suitors = Counter(row for pair in free for row in pair)
            for old, new in free:
                if suitors[old] == suitors[new] == 1:
                    self._join(old, new, is_firm=_is_firm(likeness, old, new))
                else:
                    self._new.pop(new.key, None)


def _have_anything_in_common(old: Traits, new: Traits) -> bool:
    """Much quicker to tell than whether they are the same."""
    if old.is_nameless or new.is_nameless or ratio(old.heading, new.heading) >= _NAMES_ALIKE_FROM:
        return True
    return not {*_loose_clues(old), *identifying(old)}.isdisjoint([*_loose_clues(new), *identifying(new)])


def _is_firm(likeness: Likeness, old: Traits, new: Traits) -> bool:
    if likeness.is_identified or (new.has_id and old.key == new.key and old.label == new.label):
        return True
    shared = old.details.keys() & new.details.keys()
    is_same_content = new.is_paper or all(old.details[name] == new.details[name] for name in shared)
    are_bare_names = not (old.details or new.details)
    return likeness.is_exact and (bool(shared) or are_bare_names) and is_same_content
