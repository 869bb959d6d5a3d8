"""How two names relate: the same words, a typo, initials, an acronym, or look-alikes that differ in a number."""

import html
import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from khive_desktop.analysis.matching.nicknames import NICKNAMES
from khive_desktop.model.text import SYLLABLE, spelled_out

_APOSTROPHES = re.compile(r"\\?['’`´]")
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e])*|\d+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_RUN_OF_INITIALS = re.compile(r"\b[A-Z]{2,3}\b")
_FILLERS = frozenset(("the", "an", "of", "and", "for", "in", "on", "to", "with", "at", "by"))
# Not Mr or Mrs, which may be all that tells two people apart.
_TITLES = frozenset(("dr", "prof", "sir"))
_GENERATIONS = {"jr": "2", "sr": "1", "ii": "2", "iii": "3", "iv": "4", "vii": "7", "viii": "8"}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_CARDINALS = "one two three four five six seven eight nine ten"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS = {word: str(n) for words in (_ROMAN, _CARDINALS, _ORDINALS) for n, word in enumerate(words.split(), 1)}
_ROMAN_NUMERALS = frozenset(_ROMAN.split())
_SERIES = frozenset(("part", "vol", "volume", "chapter", "book", "episode", "season", "version", "phase"))
_MONTHS = "january february march april may june july august september october november december"
_CALENDAR = frozenset(f"{_MONTHS} monday tuesday wednesday thursday friday saturday sunday".split())
# How a man's given name ends, and what the woman's has in its place.
_ENDINGS = (
    *(("", feminine) for feminine in ("a", "ina", "ine", "ette")),
    *(("o", "a"), ("us", "a"), ("er", "ra"), ("el", "elle"), ("an", "anne"), ("ian", "ina"), ("cis", "ces")),
)
_PINYIN = (
    "(?:[zcs]h|[bpmfdtnlgkhrzcsyw])(?:a(?:ng?|[io])?|e(?:ng?|i)?|o(?:ng|u)?|u(?:a(?:ng?|i)?|[ino])?|i)"
    "|[bpmdtnljqxy]i(?:a(?:ng?|o)?|ng?|ong|[eu])?|[jqxy]u(?:an|[en])?"
)
_PINYIN_SYLLABLE, _PINYIN_NAME = re.compile(_PINYIN), re.compile(f"(?:{_PINYIN}){{1,2}}")
_SHORT_NAME = 5
_MOST_WORDS = 40
_FEW_WORDS = 4
_MOST_RESPELT = 3
_MOST_SPELLINGS = 20


class Relation(IntEnum):
    """From the closest to the furthest."""

    SAME = 0
    TYPO = 1
    INITIALS = 2
    ACRONYM = 3
    CONTAINED = 4
    #: One adds only a number: Rocky and Rocky II.
    SEQUEL = 5
    #: Each has one word in place of the other's: Mark Smith and Mary Smith.
    SWAPPED = 6
    #: The same but for a number, a letter or a date: GPT-3 and GPT-4. Also Mario and Maria Conti.
    SIBLING = 7
    UNRELATED = 8


class Name(NamedTuple):
    """`words` leaves out fillers and writes numbers in digits. `letters` is the whole of it, run together."""

    words: tuple[str, ...]
    letters: str
    is_person: bool
    #: Each number that marks one of a series, with the word before it: part 2, Wales II.
    instalments: tuple[tuple[str, str], ...] = ()

    @property
    def initial_and_family(self) -> tuple[str, str] | None:
        """What the spellings of one person's name have in common."""
        words = [word for word in self.words if not is_number(word)] if self.is_person else []
        return (words[0][0], words[-1]) if words else None


def words_of(text: str) -> list[str]:
    """Folded. Letters and digits part, so that `GPT4` and `GPT-4` agree; a Chinese character is a word."""
    text = spelled_out(html.unescape(text) if "&" in text else text)
    if not text.replace(" ", "").isalpha():
        text = _ORDINAL.sub("", _APOSTROPHES.sub("", text))
    return _WORD.findall(text if text.isascii() else SYLLABLE.sub(r" \1 ", text))


def parse(text: str, *, is_person: bool = False) -> Name:
    if is_person:
        text = _given_names_first(text)
    written = words_of(text)[:_MOST_WORDS]
    if is_person:
        words = sorted((_GENERATIONS.get(word, word) for word in written if word not in _TITLES), key=is_number)
    else:
        article = written[:1] == ["a"] and len(written) > 2
        words = [_NUMBERS.get(word, word) for word in written[article:] if word not in _FILLERS]
    words = [word.lstrip("0") or "0" if word.isdecimal() else word for word in words]
    instalments = tuple(
        (before, _NUMBERS.get(word, word))
        for before, word in pairwise(written)
        if word in _ROMAN_NUMERALS or (before in _SERIES and is_number(_NUMBERS.get(word, word)))
    )
    return Name(tuple(words or written), "".join(written) or text.strip(), is_person, () if is_person else instalments)


def _given_names_first(text: str) -> str:
    """`Tolkien, JRR` and `Tolkien JRR` give `J R R Tolkien`."""
    family, comma, given = text.partition(",")
    if comma and given.strip(" .").lower() not in _GENERATIONS:
        text = f"{given} {family}"
    if text.isupper():
        return text
    text = _RUN_OF_INITIALS.sub(lambda run: run[0] if run[0] in ("II", "III", "IV") else " ".join(run[0]), text)
    parts = text.replace(".", " ").split()
    if len(parts) > 1 and len(parts[0]) > 1 and all(len(part) == 1 and part.isupper() for part in parts[1:]):
        return " ".join([*parts[1:], parts[0]])
    return text


def is_number(word: str) -> bool:
    return word[0].isdecimal()


def in_digits(word: str) -> str:
    """For a word that is a number in any way: II, second, 02."""
    return word.lstrip("0") or "0" if word.isdecimal() else _NUMBERS.get(word, word)


def is_typo(one: str, other: str) -> bool:
    slips = OSA.distance(one, other, score_cutoff=2)
    if slips > 2 or is_number(one) or is_number(other):
        return False
    return max(len(one), len(other)) >= (10 if slips == 2 else 4)


def acronyms(name: Name) -> list[str]:
    """The first letters of a name of several words."""
    fits = 2 < len(name.words) < 8 and not name.is_person and not any(map(is_number, name.words))
    return ["".join(word[0] for word in name.words)] if fits else []


def relate(one: Name, other: Name) -> Relation:
    if not (one.letters and other.letters):
        return Relation.UNRELATED
    ours, theirs = _without(one.words, other.words), _without(other.words, one.words)
    numbers = [word for word in one.words if is_number(word)], [word for word in other.words if is_number(word)]
    if not ours and not theirs:
        # 2024-01-02 and 2024-02-01 have the same words, and so have J. R. Smith and R. J. Smith.
        in_order = numbers[0] == numbers[1] and _initials(one) == _initials(other)
        is_wordy = sum(not is_mark(word) for word in one.words) > _FEW_WORDS
        return Relation.SAME if in_order or is_wordy else Relation.SIBLING
    if one.letters == other.letters and not (numbers[0] and numbers[1] and numbers[0] != numbers[1]):
        return Relation.SAME
    if any(a == b and m in ours and n in theirs for a, m in one.instalments for b, n in other.instalments):
        return Relation.SIBLING
    shared = len(one.words) - len(ours)
    if _is_acronym(ours, theirs, shared) or _is_acronym(theirs, ours, shared):
        return Relation.ACRONYM
    if ours and theirs and not any(map(is_number, ours + theirs)) and "".join(ours) == "".join(theirs):
        return Relation.SAME
    if one.is_person and other.is_person and _are_two_chinese_names(one.words, ours, theirs):
        return Relation.SWAPPED
    if (
        one.is_person
        and other.is_person
        and shared
        and (relation := _relate_people(one.words, other.words)) is not None
    ):
        return relation
    if min(len(ours), len(theirs)) > _MOST_RESPELT:
        return Relation.SIBLING if all(map(is_mark, ours + theirs)) else Relation.UNRELATED
    if _is_slip(ours, theirs):
        return Relation.TYPO
    if one.is_person and other.is_person and _are_crossed(one.words, other.words):
        return Relation.UNRELATED
    return _relate_rest(ours, theirs, shared, is_person=one.is_person or other.is_person)


def abridged(names: Iterable[Name]) -> set[Name]:
    """Of a few people's names: W. D. Kissling beside W. Daniel Kissling, and Kevin Murphy beside Kevin P. Murphy."""
    people = {name for name in names if name.is_person}
    return {
        name
        for name in (people if len(people) <= _MOST_SPELLINGS else ())
        if any(len(other.letters) > len(name.letters) and relate(name, other) == Relation.INITIALS for other in people)
    }


def _are_crossed(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Thomas W. Schoener and Thomas S. Whittam: each family name is matched by nothing but the other's initial."""
    return all(
        len(ours) > 1
        and len(ours[-1]) > 1
        and ours[-1][0] in theirs[:-1]
        and not any(ours[-1] == w or is_typo(ours[-1], w) for w in theirs)
        for ours, theirs in ((one, other), (other, one))
    )


def _without(words: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    left = list(words)
    for word in others:
        if word in left:
            left.remove(word)
    return left


def _initials(name: Name) -> list[str]:
    return [word for word in name.words if len(word) == 1]


def _is_acronym(short: list[str], long: list[str], shared: int) -> bool:
    """Beside a word of its own, as in Xerox PARC, an acronym needs four letters."""
    if len(long) < (2 if shared else 3) or len(short) > 2 or any(map(is_number, long)):
        return False
    return "".join(word[0] for word in long) in short and (len(short) == 1 or len(long) > 3)


def is_mark(word: str) -> bool:
    """A number, a lone letter or a date's word: what tells the members of a series apart."""
    return is_number(word) or word in _CALENDAR or (len(word) == 1 and word < "\u2000")


def _is_slip(ours: list[str], theirs: list[str]) -> bool:
    """One wrong character that also moves a space, or is a digit inside a word: `mitche1l`."""
    if not ours or not theirs or len(ours) == len(theirs) or (any(map(is_mark, ours)) and any(map(is_mark, theirs))):
        return False
    if any(len(words) < 3 and any(map(is_mark, words)) for words in (ours, theirs)):
        return False
    one, other = "".join(ours), "".join(theirs)
    return len(one) > 4 and OSA.distance(one, other, score_cutoff=1) <= 1


def _relate_people(one: tuple[str, ...], other: tuple[str, ...]) -> Relation | None:
    """With one family name, given names agree in order, in full or cut short, and later ones may be missing."""
    if is_number(one[-1]) and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    if len(one) < 2 or len(other) < 2 or one[-1] != other[-1] or len(one[-1]) == 1 or is_number(one[-1]):
        return None
    fewer, more = sorted((one[:-1], other[:-1]), key=len)
    pairs = [(a, b) for a, b in zip(fewer, more, strict=False) if a != b]
    if any(_are_his_and_hers(a, b) for a, b in pairs):
        return Relation.SIBLING
    if all(_shortens(a, b) for a, b in pairs):
        return Relation.INITIALS
    if _shortens(fewer[0], more[0]) and len(fewer) < len(more):
        later = iter(more[1:])
        if all(any(_shortens(word, candidate) for candidate in later) for word in fewer[1:]):
            return Relation.INITIALS
    if any(_are_two_short_names(a, b) for a, b in pairs):
        return Relation.SWAPPED
    if all(_shortens(a, b) or is_typo(a, b) for a, b in pairs):
        return Relation.TYPO
    if any(a[0] != b[0] and min(len(a), len(b)) == 1 for a, b in pairs) and not set(fewer) <= set(more):
        return Relation.SIBLING
    return None


def _are_his_and_hers(one: str, other: str) -> bool:
    """Mario and Maria, Paul and Paula, Daniel and Danielle."""
    return any(
        his.endswith(ending) and len(his) > 3 and hers == his.removesuffix(ending) + feminine
        for his, hers in ((one, other), (other, one))
        for ending, feminine in _ENDINGS
    )


def _are_two_chinese_names(words: tuple[str, ...], ours: list[str], theirs: list[str]) -> bool:
    """Zhijian and Zhiqian Wang: a slip seldom makes another syllable, and no syllable is short for two."""
    is_pinyin = len(ours) == len(theirs) > 0 and all(map(_PINYIN_NAME.fullmatch, (*words, *theirs)))
    return is_pinyin and any(map(_PINYIN_SYLLABLE.fullmatch, words))


def _are_two_short_names(one: str, other: str) -> bool:
    """Mark and Mary, Maria and Marta: so many short names are one letter apart that it seldom is a typo."""
    return len(one) == len(other) <= _SHORT_NAME and is_typo(one, other) and sorted(one) != sorted(other)


def _shortens(one: str, other: str) -> bool:
    """Doug shortens Douglas, but Paul is not short for Paula."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if (short, long) in NICKNAMES:
        return True
    if is_number(short) or not long.startswith(short) or short >= "\u2000":
        return short == long
    return len(short) == 1 or len(long) - len(short) != 1


def _relate_rest(ours: list[str], theirs: list[str], shared: int, *, is_person: bool) -> Relation:
    """Pairs off the words that are not shared, and judges by what is left."""
    ours, theirs = list(ours), list(theirs)
    typos = shortened = 0
    for word in list(ours):
        close = next((each for each in theirs if is_typo(word, each) and not {word, each} <= _CALENDAR), None)
        if close is not None:
            typos += 1
        elif shared and (close := next((each for each in theirs if _shortens(word, each)), None)):
            shortened += 1
        else:
            continue
        ours.remove(word)
        theirs.remove(close)
    alike = shared + typos
    if not ours and not theirs:
        return Relation.INITIALS if shortened else Relation.TYPO
    if not (ours and theirs):
        extra = ours or theirs
        if all(map(is_number, extra)) or (
            not is_person and len(extra) == 1 and is_mark(extra[0]) and alike < _FEW_WORDS
        ):
            return Relation.SEQUEL
        return Relation.CONTAINED
    if all(map(is_mark, ours)) and all(map(is_mark, theirs)):
        return Relation.SIBLING
    return Relation.SWAPPED if alike and len(ours) == len(theirs) == 1 else Relation.UNRELATED
