"""Which source gave each record, and which sources seem to hold no duplicates of their own."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from khive_desktop.analysis.matching.inputs import Flags, Floats, Record, Rows

_MOST_SOURCES = 30
_FEWEST_RECORDS = 20
_FEWEST_MATCHES = 10
_CLEAN_UP_TO = 0.2


class Sources:
    """Sources large enough to learn about are numbered from 1, and each has that bit of `bits`. The rest count as 0."""

    def __init__(self, records: Sequence[Record]) -> None:
        sizes = Counter(source for record in records for source in set(record.sources))
        large = [source for source, size in sizes.most_common(_MOST_SOURCES) if size >= _FEWEST_RECORDS]
        number = {source: n for n, source in enumerate(large, 1)}
        self.count = len(large) + 1
        self.first = np.array([number.get(r.sources[0], 0) if r.sources else 0 for r in records], np.int64)
        self.bits = np.array([sum({1 << number[s] for s in r.sources if s in number}) for r in records], np.int64)
        every = {source: n for n, source in enumerate(sizes, 1)}
        self._exactly = np.array([every[r.sources[0]] if r.sources else 0 for r in records], np.int64)

    def share_one(self, left: Rows, right: Rows) -> Flags:
        same_first: Flags = (self._exactly[left] == self._exactly[right]) & (self._exactly[left] > 0)
        return same_first | (self.bits[left] & self.bits[right] > 0)

    def are_across(self, left: Rows, right: Rows) -> Flags:
        ours, theirs = self.bits[left], self.bits[right]
        across: Flags = (ours & theirs == 0) & (ours > 0) & (theirs > 0)
        return across

    def clean_ones(self, left: Rows, right: Rows, chance: Floats) -> int:
        """The bits of the sources whose records, when they have a counterpart elsewhere, rarely have a twin at home."""
        across = self.are_across(left, right)
        has_twin, has_counterpart = np.zeros((2, len(self.bits)), bool)
        for ends in (left, right):
            has_twin[ends[(chance > 0.9) & self.share_one(left, right)]] = True
            has_counterpart[ends[(chance > 0.5) & across]] = True
        clean = 0
        for number in range(1, self.count):
            twins = has_twin[(self.bits >> number & 1 > 0) & has_counterpart]
            if len(twins) >= _FEWEST_MATCHES and twins.mean() <= _CLEAN_UP_TO:
                clean |= 1 << number
        return clean

    def lead(self, chooser: Rows, chosen: Rows, likeness: Floats) -> Floats:
        """How a pair's likeness compares with the best that `chooser` has with another record of the same source."""
        _, contest = np.unique(chooser * self.count + self.first[chosen], return_inverse=True)
        best, second = np.zeros((2, len(chooser)), np.float32)
        np.maximum.at(best, contest, likeness)
        wins = likeness == best[contest]
        np.maximum.at(second, contest[~wins], likeness[~wins])
        alone = wins & (np.bincount(contest[wins], minlength=len(chooser))[contest] == 1)
        return likeness - np.where(alone, second[contest], best[contest])
