"""Finds what the text index cannot: names by a part from their middle, and their words despite a typo."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable

from khive_desktop.store import journal, listing
from khive_desktop.store.reader import Reader
from khive_desktop.store.tokens import distinct_tokens

_SHORTEST, _LONGEST = 4, 40
_TWO_TYPOS_FROM, _UNFINISHED_FROM = 8, 5
_MOST_CORRECTIONS = 5
# In characters.
_SPLIT_AT_ONCE = 500_000
_WORD = re.compile(rf"[^\W\d_]{{{_SHORTEST - 1},}}")
_APART = listing.NAME_SEPARATOR


class Names:
    """All the folded names and aliases, in memory only. One that has left the store is harmless: it leads nowhere."""

    def __init__(self) -> None:
        self._joined = ""
        self._step: int | None = None
        self._whole_length = self._split_up_to = 0
        self._known: set[str] = set()
        # By a word's length and its first letter, or its last. One typo leaves one of the two as it should be.
        self._starting: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._ending: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._lock = threading.RLock()

    def _catch_up(self, reader: Reader) -> str:
        """Takes in the names that the journal says were written since the last time."""
        with self._lock:
            latest = journal.latest_id(reader)
            if self._step is not None and self._step < latest:
                self._joined += listing.names_since(reader, self._step)
                self._step = latest
            # Each edit adds its entity's names once more, so from time to time they are read afresh.
            if self._step is None or (self._step == latest and len(self._joined) > 2 * self._whole_length):
                self._joined, self._step, self._split_up_to = listing.names_since(reader, None), latest, 0
                self._whole_length = len(self._joined)
            return self._joined

    def holding(self, reader: Reader, part: str) -> list[str]:
        joined, found, end = self._catch_up(reader), set(), 0
        while _APART not in part and (at := joined.find(part, end)) >= 0:
            end = joined.index(_APART, at)
            found.add(joined[joined.rfind(_APART, 0, at) + 1 : end])
        return list(found)

    def learn_some_words(self, reader: Reader) -> bool:
        """Says whether there are more. A search may be waiting for the lock, so it takes little time."""
        with self._lock:
            joined = self._catch_up(reader)
            start = self._split_up_to
            self._split_up_to = joined.find(_APART, start + _SPLIT_AT_ONCE) + 1 or len(joined)
            piece = joined[start : self._split_up_to]
            unknown = set(distinct_tokens(piece)) - self._known if piece else ()
            for word in sorted(set(_WORD.findall(" ".join(unknown))) - self._known):
                self._known.add(word)
                self._starting[len(word), word[0]].append(word)
                self._ending[len(word), word[-1]].append(word)
            return self._split_up_to < len(joined)

    @staticmethod
    def can_correct(word: str) -> bool:
        return word.isalpha() and _SHORTEST <= len(word) <= _LONGEST

    def corrections(self, reader: Reader, word: str, *, is_unfinished: bool) -> list[str]:
        """The closest words. A typo is a letter too many, too few or wrong, or two letters swapped."""
        while self.learn_some_words(reader):
            pass
        size, typos = len(word), 1 + (len(word) >= _TWO_TYPOS_FROM)
        lengths = range(size - typos, size + typos + 1)
        whole = _gathered(self._starting, lengths, word[0]) + _gathered(self._ending, lengths, word[-1])
        if (found := _closest(word, whole, whole, typos)) or not is_unfinished or size < _UNFINISHED_FROM:
            return found
        longer = _gathered(self._starting, range(size + 1, _LONGEST), word[0])
        return _closest(word, [each[:size] for each in longer], longer, 1)


def _gathered(words: dict[tuple[int, str], list[str]], lengths: Iterable[int], letter: str) -> list[str]:
    return [word for length in lengths for word in words.get((length, letter), ())]


def _closest(word: str, compared: list[str], meant: list[str], typos: int) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(word, compared, scorer=OSA.distance, score_cutoff=typos, limit=None)
    closest = {meant[place] for _, distance, place in near if distance == near[0][1]}
    # Two letters swapped is the likeliest typo, and a wrong first letter the least likely.
    likeliest = sorted(closest, key=lambda each: (sorted(each) != sorted(word), each[0] != word[0], each))
    return likeliest[:_MOST_CORRECTIONS]
