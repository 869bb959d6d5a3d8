"""Turns a subject's text into arrays: its terms, and its mentions of the phrases that may stand for an entity."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.suggesting.inputs import Subject
from khive_desktop.model.text import UNSPACED, WRITTEN_WORD, folded

Ints = NDArray[np.int64]
Phrase = tuple[str, ...]

PLAIN = -1
MENTION = np.dtype(
    [
        *((name, np.int64) for name in ("phrase", "start", "end", "link")),
        *((name, np.bool_) for name in ("in_heading", "is_value", "is_capitalised", "is_marked", "is_part")),
    ]
)
_MOST_PHRASE_WORDS = 24
_MOST_CHARACTERS = 200_000
_BREAK = re.compile(r"[\n\0|。，、；：！？（）()]|[.,;:!?]\s")
# What `WRITTEN_WORD` finds in ASCII, but faster.
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+(?:\+\+|#(?!\w))?)")
_MARKS = frozenset('*_=“"「【')


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Folded, and without the ending of a plural."""
    word = folded(word)
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("sses", "shes", "ches", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def phrase_of(text: str) -> Phrase:
    return tuple(map(stem, WRITTEN_WORD.findall(text)))


class Phrases:
    """Numbers them as they are added."""

    def __init__(self) -> None:
        self.numbers: dict[Phrase, int] = {}
        self.lengths: list[float] = []
        self._beginnings: set[Phrase] = set()
        #: By a first word: the second words, with "" if it is a phrase by itself.
        self._second_words: dict[str, set[str]] = {}
        self._with_breaks: set[int] = set()

    def add(self, text: str) -> int | None:
        """None for what would be found everywhere, such as a number or one letter."""
        phrase = phrase_of(text)
        letters = "".join(phrase)
        if len(letters) < 2 or len(phrase) > _MOST_PHRASE_WORDS or (letters.isdecimal() and len(phrase) < 3):
            return None
        if phrase not in self.numbers:
            self.numbers[phrase] = len(self.numbers)
            # A word of Chinese has about two characters.
            self.lengths.append(sum(0.5 if UNSPACED.match(word) else 1.0 for word in phrase))
            self._second_words.setdefault(phrase[0], set()).add("".join(phrase[1:2]))
            self._beginnings.update(phrase[:length] for length in range(1, len(phrase)))
        if _BREAK.search(text):
            self._with_breaks.add(self.numbers[phrase])
        return self.numbers[phrase]

    def find(self, stems: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """Each one's number, and its first and last word."""
        pairs = enumerate(zip(map(self._second_words.get, stems), [*stems[1:], ""], strict=False))
        for first in [at for at, (seconds, after) in pairs if seconds and (after in seconds or "" in seconds)]:
            for last in range(first, len(stems)):
                phrase = tuple(stems[first : last + 1])
                if (number := self.numbers.get(phrase)) is not None:
                    yield number, first, last
                if phrase not in self._beginnings:
                    break

    def may_read(self, number: int, written: str) -> bool:
        """A phrase does not run on into the next sentence or cell."""
        return not _BREAK.search(written) or (number in self._with_breaks and "\n" not in written)


class Terms(dict[str, int]):
    """Numbers each new term, until it is closed. Term 0 stands for those that it does not know."""

    is_closed = False

    def __missing__(self, term: str) -> int:
        if self.is_closed:
            return 0
        self[term] = len(self) + 1
        return self[term]


def terms_of(stems: list[str]) -> list[str]:
    """One for each word. In a script without spaces, a character makes a term with the next."""
    if all(map(str.isascii, stems)):
        return stems
    is_unspaced = [len(word) == 1 and bool(UNSPACED.match(word)) for word in stems]
    pairs = zip(stems, is_unspaced, [*stems[1:], ""], [*is_unspaced[1:], False], strict=True)
    return [word + after if joins and next_joins else word for word, joins, after, next_joins in pairs]


class Reading(NamedTuple):
    """For each word, `terms` has its term, `spans` its place, and `term_links` the target of its link or `PLAIN`."""

    subject: Subject
    terms: NDArray[np.int32]
    spans: NDArray[np.int32]
    term_links: Ints
    name_terms: Ints
    mentions: NDArray[np.void]

    def without(self, targets: Sequence[int], *, words_stay: bool) -> "Reading":
        """As if these links had not been written."""
        if not targets:
            return self
        subject = self.subject._replace(links=self.subject.links.difference(targets))
        is_freed = (self.mentions["link"][:, None] == targets).any(axis=1)
        if not words_stay:
            terms = np.where(np.isin(self.term_links, targets), 0, self.terms)
            return self._replace(subject=subject, terms=terms, mentions=self.mentions[~is_freed])
        mentions = self.mentions.copy()
        mentions["link"][is_freed] = PLAIN
        return self._replace(subject=subject, mentions=mentions)


def read(subject: Subject, phrases: Phrases, terms: Terms) -> Reading:
    text = subject.text[:_MOST_CHARACTERS]
    pieces = (_ASCII_WORD if text.isascii() else WRITTEN_WORD).split(text)
    stems = list(map(stem, pieces[1::2]))
    spans = np.fromiter(map(len, pieces), np.int32).cumsum(dtype=np.int32)[:-1].reshape(-1, 2)
    links = np.full(len(stems), PLAIN)
    for start, end, target in subject.anchors:
        links[slice(*spans[:, 0].searchsorted((start, end)))] = target
    numbered = np.fromiter(map(terms.__getitem__, terms_of(stems)), np.int32, len(stems))
    name_terms = np.array([terms[term] for name in subject.names for term in terms_of([*phrase_of(name)])], np.int64)
    mentions = np.array(list(_mentions(subject, phrases, stems, spans, links)), MENTION)
    return Reading(subject, numbered, spans, links, name_terms, _with_parts_marked(mentions))


def _mentions(
    subject: Subject, phrases: Phrases, stems: list[str], spans: NDArray[np.int32], links: Ints
) -> Iterator[tuple[int, ...]]:
    text = subject.text
    # What has its very name is a duplicate, rather than something to link to.
    own_names = set() if subject.is_page else {phrases.numbers.get(phrase_of(name)) for name in subject.names}
    for number, first, last in phrases.find(stems):
        start, end = int(spans[first, 0]), int(spans[last, 1])
        if number in own_names or (first < last and not phrases.may_read(number, text[start:end])):
            continue
        line_start = text.rfind("\n", 0, start) + 1
        before = text[max(line_start, start - 8) : start].rstrip()
        is_value = start >= subject.values_from and start == line_start and text[end : end + 1] in "\n"
        is_name = line_start == 0 and not subject.is_page
        in_heading = is_name or text.startswith("#", line_start)
        is_capitalised = not is_name and text[start].isupper() and (before[-1:].isalnum() or before.endswith(","))
        link = links[first] if links[first] != PLAIN else links[last]
        is_marked = text[start - 1 : start] in _MARKS
        yield number, start, end, link, in_heading, is_value, is_capitalised, is_marked, False


def _with_parts_marked(mentions: NDArray[np.void]) -> NDArray[np.void]:
    """A mention is a part if it lies within a longer one, as "Sync" does in "Sync settings"."""
    mentions = mentions[np.lexsort((-mentions["end"], mentions["start"]))]
    mentions["is_part"][1:] = mentions["end"][1:] <= np.maximum.accumulate(mentions["end"])[:-1]
    return mentions
