"""Finds the values of a column that are probably spellings of one thing. No step compares all pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from khive_desktop.model.letter_case import SMALL_WORDS
from khive_desktop.model.text import folded

Reason = Literal["spelling", "abbreviation", "acronym", "word order", "typo", "longer form"]

_FOREIGN_SMALL_WORDS = "de des du la le les et der die das und fur del"
_MINOR = SMALL_WORDS.union(_FOREIGN_SMALL_WORDS.split()) - {"a"}
# What is left out only separates words. A sign, or a mark inside a number, is part of the value.
_TOKEN = re.compile(r"""(?:(?<!\w)[-.])?\d+(?:[^\w\s]\d+)*|[^\W\d_]+|-(?=\s*$)|[^\w\s.,:;'"“”‘()\[\]{}/\\–—-]""")
_MOST_WORDS = 16
_SPACES_COUNT_BELOW = 10
_NEIGHBOURS = 6
_MOST_COMPARED = 100
_WORDS_OF_A_TITLE = 4


class Cluster(NamedTuple):
    """`values` have their counts, and the first is the suggested spelling. One that is not `is_sure` needs a look."""

    values: list[tuple[str, int]]
    reason: Reason
    is_sure: bool


class _Group:
    """Values that differ only in case, accents, spacing, punctuation, `&` and a leading "the"."""

    def __init__(self, key: str, tokens: list[str]) -> None:
        self.key = key
        self.words = [token for token in tokens if token not in _MINOR] or tokens
        #: What must agree in any two that are compared: numbers and signs.
        self.marks = tuple(word for word in self.words if not word[0].isalpha())
        self.counts: Counter[str] = Counter()
        self.abbreviations: Counter[str] = Counter()

    @property
    def size(self) -> int:
        return self.counts.total() + self.abbreviations.total()

    def values(self) -> list[tuple[str, int]]:
        return [*sorted(self.counts.items(), key=_best_first), *self.abbreviations.most_common()]


Pair = tuple[_Group, _Group]


def _best_first(counted: tuple[str, int]) -> tuple[object, ...]:
    """Well spaced, then common, and then with the capitals and accents that a careless typist leaves out."""
    text, count = counted
    care = sum(letter.isupper() or not letter.isascii() for letter in text)
    return text != " ".join(text.split()), -count, text.isupper(), -care, text


def _grouped(counts: Mapping[str, int]) -> list[_Group]:
    groups: dict[str, _Group] = {}
    for text, count in counts.items():
        tokens = _TOKEN.findall(folded(text).replace("&", " and "))
        tokens = tokens[1:] if tokens[:1] == ["the"] and len(tokens) > 1 else tokens or [text]
        # A lone letter is an initial or a label, and joins no word. Nor is Li Na Lina.
        key = "".join(token if token.isalpha() and len(token) > 1 else f" {token} " for token in tokens)
        key = key if len(key) >= _SPACES_COUNT_BELOW else " ".join(tokens)
        if key not in groups:
            groups[key] = _Group(key, tokens)
        groups[key].counts[text] = count
    return list(groups.values())


def _buckets(groups: Iterable[_Group], key: Callable[[_Group], Hashable]) -> list[list[_Group]]:
    buckets: dict[Hashable, list[_Group]] = defaultdict(list)
    for group in groups:
        buckets[group.marks, key(group)].append(group)
    return [bucket for bucket in buckets.values() if len(bucket) > 1]


def _initials(group: _Group) -> str:
    return "".join(word[0] for word in group.words)


def _shortens(short: str, long: str) -> bool:
    """Its start, or a contraction such as "Natl"."""
    if long.startswith(short):
        return True
    is_contracted = short[:2] == long[:2] and short[-1] == long[-1] and len(short) <= min(5, len(long) - 3)
    return is_contracted and LCSseq.similarity(short, long) == len(short)


def _expansions(groups: list[_Group]) -> Iterator[tuple[_Group, list[_Group]]]:
    """Each group that abbreviates others word by word, with those others."""
    for bucket in _buckets(groups, _initials):
        starting: dict[tuple[int, str], list[_Group]] = defaultdict(list)
        for group in bucket:
            for place, word in enumerate(group.words):
                for start in {word[:1], word[:2], word[:3]}:
                    starting[place, start].append(group)
        for short in bucket:
            if len(short.words) == 1 and not any(text.endswith(".") for text in short.counts):
                continue
            rivals = min((starting[place, word[:3]] for place, word in enumerate(short.words)), key=len)
            if len(rivals) <= _MOST_COMPARED:
                longer = (
                    other for other in rivals if len(other.key) > len(short.key) + 1 and other.words != short.words
                )
                if found := [other for other in longer if all(map(_shortens, short.words, other.words))]:
                    yield short, found


def _is_plainly_short_for(short: _Group, long: _Group) -> bool:
    """Two words are cut, and to more than an initial: "J. Phys." or "J. Smith" might be another's."""
    cut = [word for word, whole in zip(short.words, long.words, strict=True) if 1 < len(word) <= len(whole) - 2]
    return len(cut) >= 2


def _absorb_abbreviations(groups: list[_Group]) -> list[Pair]:
    """Moves each that has one clear expansion into that, and returns the doubtful ones."""
    expansions = dict(_expansions(groups))
    doubtful: list[Pair] = []
    cut = {short for short, longer in expansions.items() if any(_is_plainly_short_for(short, each) for each in longer)}
    for short, longer in expansions.items():
        whole = [each for each in longer if each not in cut]
        if len(whole) == 1 and _is_plainly_short_for(short, whole[0]):
            whole[0].abbreviations.update(short.counts)
            short.counts.clear()
        else:
            doubtful += [(each, short) for each in whole]
    return doubtful


def _acronyms(groups: list[_Group]) -> Iterator[Pair]:
    capitals = {group.key.replace(" ", ""): group for group in groups if any(map(str.isupper, group.counts))}
    for group in groups:
        if len(group.words) >= 3 and (short := capitals.get(_initials(group))) and short is not group:
            yield group, short


def _reordered(groups: list[_Group]) -> Iterator[Pair]:
    for first, *others in _buckets(groups, lambda group: tuple(sorted(group.words))):
        yield from ((first, other) for other in others)


def _typos(groups: list[_Group]) -> Iterator[Pair]:
    """A slip leaves either the start or the end whole, so the two are close in one of two orders."""
    worded = (group for group in groups if len(group.key) >= 5)
    for bucket in _buckets(worded, lambda group: tuple(word for word in group.words if len(word) == 1)):
        for order in (1, -1):
            ordered = sorted(bucket, key=lambda group: group.key[::order])
            for place, group in enumerate(ordered):
                most = 1 if len(group.key) < 16 else 2
                for other in ordered[place + 1 : place + 1 + _NEIGHBOURS]:
                    if OSA.distance(group.key, other.key, score_cutoff=most) <= most:
                        yield group, other


def _longer_forms(groups: list[_Group]) -> Iterator[Pair]:
    titles = (group for group in groups if len(group.words) >= _WORDS_OF_A_TITLE)
    for bucket in _buckets(titles, lambda group: tuple(group.words[: _WORDS_OF_A_TITLE - 1])):
        worded = [(group, set(group.words)) for group in bucket] if len(bucket) <= _MOST_COMPARED else []
        yield from ((long, short) for short, few in worded for long, more in worded if few < more)


def _stars(pairs: Iterable[Pair], reason: Reason, *, has_whole_first: bool = False) -> Iterator[Cluster]:
    """Each is a common value with those next to it, so that no chain of small differences joins unlike ends."""
    near: dict[_Group, dict[_Group, None]] = defaultdict(dict)
    for first, second in pairs:
        near[first][second] = None
        if not has_whole_first:
            near[second][first] = None
    taken: set[_Group] = set()
    for centre in sorted(near, key=lambda group: -group.size):
        members = [each for each in near[centre] if each not in taken and each.counts]
        if members and centre not in taken:
            if not has_whole_first:
                taken.update([centre, *members])
            yield Cluster([value for each in (centre, *members) for value in each.values()], reason, is_sure=False)


def clusters_of(counts: Mapping[str, int], progress: Callable[[float], None] = lambda fraction: None) -> list[Cluster]:
    """The sure ones come first, and share no value. A doubtful one may repeat values of any other."""
    groups = _grouped(counts)
    progress(0.2)
    short = [group for group in groups if len(group.words) <= _MOST_WORDS]
    doubtful = list(_stars(_absorb_abbreviations(short), "abbreviation", has_whole_first=True))
    short = [group for group in short if group.counts]
    doubtful += _stars(_acronyms(short), "acronym", has_whole_first=True)
    finders: dict[Reason, Callable[[list[_Group]], Iterator[Pair]]] = {
        "word order": _reordered,
        "typo": _typos,
        "longer form": _longer_forms,
    }
    for done, (reason, find) in enumerate(finders.items()):
        progress(0.4 + 0.2 * done)
        doubtful += _stars(find(short), reason)
    sure = [
        Cluster(group.values(), "abbreviation" if group.abbreviations else "spelling", is_sure=True)
        for group in groups
        if len(group.counts) + len(group.abbreviations) > 1
    ]
    distinct: dict[frozenset[tuple[str, int]], Cluster] = {}
    for cluster in (*sure, *doubtful):
        distinct.setdefault(frozenset(cluster.values), cluster)
    return sorted(distinct.values(), key=lambda each: (not each.is_sure, -sum(count for _, count in each.values)))
