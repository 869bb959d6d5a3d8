"""Whether one row's name is a correction of another's."""

from enum import IntEnum

from rapidfuzz.fuzz import ratio

from khive_desktop.analysis.matching.names import Name, Relation, parse, relate
from khive_desktop.formats.html_text import without_markup
from khive_desktop.packs.desktop.transfer.importing.identity.traits import Traits, letters

# A title with one of these before or after it names a work about that title.
_ABOUT_A_WORK = frozenset(
    "addendum comment commentary correction corrigendum errata erratum rejoinder reply response retraction".split()  # noqa: SIM905
)
_LONGEST = 1000
_REWORDED_FROM = 88
_RESPELT_FROM = 75
_OPPOSITE_STARTS = (
    ("hyper", "hypo"),
    ("inter", "intra"),
    ("macro", "micro"),
    ("endo", "exo"),
    ("pre", "post"),
    ("in", "de"),
    ("in", "ex"),
    ("im", "ex"),
    *(("", negation) for negation in ("a", "ab", "an", "dis", "fe", "im", "in", "ir", "non", "un", "wo")),
)


class Naming(IntEnum):
    """From the closest to the furthest."""

    SAME = 0
    MISSPELT = 1
    #: One is a longer or shorter form of the other, or is no name at all.
    CORRECTED = 2
    #: Rocky and Rocky II.
    EXTENDED = 3
    #: Ana Ruiz and Ana Weber.
    PARTLY = 4
    UNRELATED = 5
    #: Volume 1 and volume 2, or a paper and its erratum.
    SIBLING = 6


_NAMINGS = {
    Relation.SAME: Naming.MISSPELT,
    Relation.TYPO: Naming.MISSPELT,
    Relation.INITIALS: Naming.CORRECTED,
    Relation.ACRONYM: Naming.CORRECTED,
    Relation.CONTAINED: Naming.CORRECTED,
    Relation.SEQUEL: Naming.EXTENDED,
    Relation.SWAPPED: Naming.PARTLY,
    Relation.SIBLING: Naming.SIBLING,
}


def naming(old: Traits, new: Traits) -> Naming:
    if old.label == new.label:
        return Naming.SAME
    if (old.is_nameless or new.is_nameless) and (old.key == new.key or not new.is_paper):
        return Naming.CORRECTED
    if new.label in map(letters, old.other_names) or old.label in map(letters, new.other_names):
        return Naming.MISSPELT
    # The name is now taken from another column.
    if old.name in new.details.values() and old.name not in old.details.values():
        return Naming.CORRECTED
    if new.is_paper:
        return _of_titles(old, new)
    # Most tables do not say that they list people.
    return min(_related(_parsed(old, is_person), _parsed(new, is_person)) for is_person in (False, True))


def _parsed(row: Traits, is_person: bool) -> Name:
    return parse(without_markup(row.name[:_LONGEST]), is_person=is_person)


def _of_titles(old: Traits, new: Traits) -> Naming:
    ours = _parsed(old, False)
    theirs = _parsed(new, False)
    if _ABOUT_A_WORK & ({*ours.words} ^ {*theirs.words}) or ours.instalments != theirs.instalments:
        return Naming.SIBLING
    lost = [word for word in ours.words if word not in theirs.words]
    gained = [word for word in theirs.words if word not in ours.words]
    if any(_are_opposites(one, other) for one in lost for other in gained):
        return Naming.PARTLY
    found = _related(ours, theirs)
    if found in (Naming.PARTLY, Naming.UNRELATED) and ratio(old.label, new.label) >= _REWORDED_FROM:
        # "In boys" and "in girls" are two studies, however long the rest of the title is.
        is_replaced = lost and gained and ratio("".join(lost), "".join(gained)) < _RESPELT_FROM
        return Naming.PARTLY if is_replaced else Naming.CORRECTED
    return found


def _are_opposites(one: str, other: str) -> bool:
    """Hypertension and hypotension look like a slip."""
    return any(
        first.startswith(ours) and second == theirs + first.removeprefix(ours)
        for first, second in ((one, other), (other, one))
        for ours, theirs in _OPPOSITE_STARTS
    )


def _related(ours: Name, theirs: Name) -> Naming:
    found = _NAMINGS.get(relate(ours, theirs), Naming.UNRELATED)
    if found <= Naming.CORRECTED and ours.words and theirs.words and _differ_in_gender(ours.words[0], theirs.words[0]):
        return Naming.PARTLY
    return found


def _differ_in_gender(one: str, other: str) -> bool:
    """Maria and Mario, or Paul and Paula, are one slip apart and yet two people."""
    return one != other and any(
        feminine in (f"{masculine}a", f"{masculine.removesuffix('o')}a")
        for feminine, masculine in ((one, other), (other, one))
    )
