"""Corrects a typo to a word of an entity's name."""

import re
import threading

from khive_desktop.store import journal, listing
from khive_desktop.store.reader import Reader

_SHORTEST, _LONGEST = 4, 40
_TWO_TYPOS_FROM, _UNFINISHED_FROM = 8, 5
_MOST_CORRECTIONS = 5
_WORD = re.compile(rf"[^\W\d_]{{{_SHORTEST - 1},}}")


class Spelling:
    """Knows the words of all names, in memory only. One that has left the store does no harm: it matches nothing."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._by_length: dict[int, list[str]] = {}
        self._step: int | None = None
        self._lock = threading.Lock()

    @staticmethod
    def can_correct(word: str) -> bool:
        return word.isalpha() and _SHORTEST <= len(word) <= _LONGEST

    def learn(self, reader: Reader) -> None:
        """Takes in the names that the journal says were written since the last time."""
        with self._lock:
            latest = journal.latest_id(reader)
            if self._step is None or self._step < latest:
                for names in listing.names_since(reader, self._step):
                    for word in set(_WORD.findall(names)) - self._known:
                        self._known.add(word)
                        self._by_length.setdefault(len(word), []).append(word)
                self._step = latest

    def corrections(self, reader: Reader, word: str, *, is_unfinished: bool) -> list[str]:
        """The closest words. A typo is a letter too many, too few or wrong, or two letters swapped."""
        self.learn(reader)
        size, typos = len(word), 1 + (len(word) >= _TWO_TYPOS_FROM)
        whole = self._of_lengths(size - typos, size + typos)
        if found := _closest(word, whole, whole, typos):
            return found
        longer = self._of_lengths(size + 1, _LONGEST) if is_unfinished and size >= _UNFINISHED_FROM else []
        return _closest(word, [each[:size] for each in longer], longer, 1)

    def _of_lengths(self, shortest: int, longest: int) -> list[str]:
        return [word for size in range(shortest, longest + 1) for word in self._by_length.get(size, ())]


def _closest(word: str, compared: list[str], meant: list[str], typos: int) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(word, compared, scorer=OSA.distance, score_cutoff=typos, limit=None)
    closest = [meant[place] for _, distance, place in near if distance == near[0][1]]
    # People seldom get the first letter wrong, and more often swap two letters than hit a wrong one.
    closest.sort(key=lambda each: (each[0] != word[0], sorted(each) != sorted(word), each))
    return closest[:_MOST_CORRECTIONS]
