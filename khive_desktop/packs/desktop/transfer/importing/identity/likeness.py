"""Weighs whether two rows stand for one thing. Strong identifiers and content decide, and an id is only a hint."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from khive_desktop.packs.desktop.transfer.importing.identity.names import Naming, naming
from khive_desktop.packs.desktop.transfer.importing.identity.traits import (
    DESCRIPTION,
    IDENTIFIER,
    Traits,
    letters,
    words,
)

# How much it says against two papers being one if they differ in this. Any other detail says 1.
_FIRM_IN_A_PAPER = {"authors": 2, "volume": 2, "edition": 2}
_OTHER_IDENTIFIER = 3
_SAME_IDENTIFIER = 4
_LONG_TITLE = 2
_WORDS_OF_A_LONG_TITLE = 4
# So many details of a row may be edited at once, if it keeps its name and its id.
_EDITS = 2
# The support that it takes for a row to keep its record under a name that is more than corrected.
_SUPPORT_NEEDED = {Naming.EXTENDED: 1, Naming.PARTLY: 2, Naming.UNRELATED: 4, Naming.SIBLING: 4}


class Hint(Enum):
    """What the ids of two rows say."""

    #: They are equal, and the rows around have kept theirs.
    SAME = auto()
    SILENT = auto()
    #: They differ, though the rows around have kept theirs.
    OTHER = auto()


class Verdict(IntEnum):
    OTHER = 0
    DOUBT = 1
    SAME = 2


class Likeness(NamedTuple):
    """Of several pairs that one row is in, the greatest is the best."""

    verdict: Verdict
    is_identified: bool
    closeness: int
    consistency: int
    keeps_spelling: bool
    keeps_id: bool
    support: int

    @property
    def is_exact(self) -> bool:
        return self.closeness == 0 and self.consistency == 0


@dataclass
class _Evidence:
    #: How many details agree, and how much those that no other row has say.
    agreed: int = 0
    support: int = 0
    against: int = 0
    has_same_work_id: bool = False
    has_other_work_id: bool = False


@dataclass(frozen=True)
class Scales:
    """`is_rare(what, value)` says that only one row on each side has it. `volatile` details change in most rows."""

    is_rare: Callable[[str, str], bool]
    volatile: Container[str] = ()

    def weigh(self, old: Traits, new: Traits, hint: Hint, *, has_namesakes: bool = False) -> Likeness:
        names = naming(old, new)
        evidence = self._of_details(old, new)
        self._add_work_identifiers(evidence, old, new)
        ours = old.own_identifiers
        theirs = new.own_identifiers
        shared = ours.keys() & theirs.keys()
        is_identified = any(
            ours[name] == theirs[name] and self.is_rare(IDENTIFIER + name, ours[name]) for name in shared
        )
        if is_identified:
            verdict = Verdict.SAME
        # Some programs make up new UUIDs for each export, so a row's own id cannot rule a pair out.
        elif any(ours[name] != theirs[name] for name in shared - {"source_id"}):
            verdict = Verdict.DOUBT if names <= Naming.MISSPELT and evidence.against <= 1 else Verdict.OTHER
        elif names == Naming.SAME:
            verdict = _with_one_name(new, evidence, hint, has_namesakes)
        elif evidence.has_other_work_id:
            verdict = Verdict.OTHER
        elif names <= Naming.CORRECTED:
            verdict = _with_a_corrected_name(old, new, names, evidence, hint)
        else:
            verdict = _with_another_name(new, names, evidence, hint)
        return Likeness(
            verdict,
            is_identified or evidence.has_same_work_id,
            closeness=-names,
            consistency=-evidence.against,
            keeps_spelling=old.name == new.name,
            keeps_id=hint is Hint.SAME,
            support=evidence.support + evidence.agreed,
        )

    def _of_details(self, old: Traits, new: Traits) -> _Evidence:
        evidence = _Evidence()
        for name, value in new.details.items():
            was = old.details.get(name)
            if was is None or name in self.volatile:
                continue
            if was == value or _is_respelt(was, value):
                evidence.agreed += 1
                evidence.support += _telling(new, name, value) if self.is_rare(name, value) else 0
            elif not _overlap(was, value):
                evidence.against += _FIRM_IN_A_PAPER.get(name, 1) if new.is_paper else 1
        return evidence

    def _add_work_identifiers(self, evidence: _Evidence, old: Traits, new: Traits) -> None:
        ours = old.work_identifiers
        theirs = new.work_identifiers
        shared = ours.keys() & theirs.keys()
        # A book has an ISBN for each binding, and each of its chapters has them all.
        firm = shared - {"isbn"}
        if any(ours[name] == theirs[name] and self.is_rare(IDENTIFIER + name, ours[name]) for name in firm or shared):
            evidence.has_same_work_id = True
            evidence.support += 1 if old.is_part or new.is_part or not firm else _SAME_IDENTIFIER
        elif any(ours[name] != theirs[name] for name in firm):
            evidence.has_other_work_id = True
            evidence.against += _OTHER_IDENTIFIER


def _is_respelt(one: str, other: str) -> bool:
    ours = letters(one)
    theirs = letters(other)
    return ours == theirs or (ours.isalpha() and len(ours) == len(theirs) and sorted(ours) == sorted(theirs))


def _overlap(one: str, other: str) -> bool:
    """As an edited text or a longer list does. That says nothing either way."""
    ours = words(one)
    theirs = words(other)
    return 2 * len(ours & theirs) >= max(1, min(len(ours), len(theirs)))


def _telling(row: Traits, name: str, value: str) -> int:
    """How much it says that two rows, and no others, have this value."""
    if row.is_paper:
        # Papers that compete for one key have the same author and year.
        return {DESCRIPTION: 2, "pages": 1, "page": 1}.get(name, 0)
    is_code = len(value) >= 8 and ("@" in value or sum(map(str.isdecimal, value)) >= 6)
    return 2 if is_code or len(value) >= 30 else 1


def has_long_title(row: Traits) -> bool:
    return len(row.name.split()) >= _WORDS_OF_A_LONG_TITLE


def _by_its_length(*rows: Traits) -> int:
    return _LONG_TITLE if all(map(has_long_title, rows)) else 0


def _with_one_name(row: Traits, evidence: _Evidence, hint: Hint, has_namesakes: bool) -> Verdict:
    allowed = evidence.support
    if hint is Hint.SAME:
        allowed += _EDITS + (_by_its_length(row) if row.is_paper else evidence.agreed)
    elif hint is Hint.SILENT and not has_namesakes:
        allowed += 1 if row.is_paper else 1 + evidence.agreed // 2
    if evidence.against <= allowed and (hint is Hint.SAME or not evidence.has_other_work_id):
        return Verdict.SAME
    if evidence.has_other_work_id:
        return Verdict.DOUBT if evidence.against == _OTHER_IDENTIFIER else Verdict.OTHER
    return Verdict.DOUBT if hint is Hint.SAME or evidence.against <= allowed + 1 else Verdict.OTHER


def _with_a_corrected_name(old: Traits, new: Traits, names: Naming, evidence: _Evidence, hint: Hint) -> Verdict:
    if hint is Hint.SAME:
        allowed = evidence.support + (_by_its_length(old, new) if new.is_paper else evidence.agreed // 2)
        allowed += _EDITS if old.is_nameless and new.is_nameless else 0
        if evidence.against <= allowed:
            return Verdict.SAME
        return Verdict.DOUBT if evidence.against <= allowed + 1 else Verdict.OTHER
    if evidence.against > evidence.support // 2:
        return Verdict.OTHER
    is_borne_out = evidence.agreed + evidence.support >= 2
    if new.is_paper and names == Naming.CORRECTED:
        # One author often writes several papers whose titles begin alike.
        is_borne_out = evidence.support > 0
    return Verdict.SAME if is_borne_out and hint is Hint.SILENT else Verdict.DOUBT


def _with_another_name(row: Traits, names: Naming, evidence: _Evidence, hint: Hint) -> Verdict:
    if hint is Hint.SAME and not evidence.against and evidence.support >= _SUPPORT_NEEDED[names]:
        return Verdict.SAME
    if names == Naming.SIBLING or evidence.against > evidence.support // 2:
        return Verdict.OTHER
    may_be_renamed = hint is Hint.SAME and (names <= Naming.PARTLY or not row.is_paper)
    return Verdict.DOUBT if may_be_renamed or evidence.support >= 2 else Verdict.OTHER
