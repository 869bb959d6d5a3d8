"""What the texts of two pages say: that one is a copy of the other, or that each was written for itself.

Names and front matter are poor evidence between pages, since a vault is full of neighbouring topics. The texts overrule
the odds once those are learnt, and so have no say about records without pages.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from khive_desktop.analysis.matching import blocking, terms
from khive_desktop.analysis.matching.inputs import Flags, Record, Rows
from khive_desktop.analysis.matching.names import words_of
from khive_desktop.analysis.matching.terms import Matrix
from khive_desktop.model.pages import CONFLICT_PROPERTY

PAGE_CHARACTERS = 3000
_WORDS_OF_A_RUN = 3
# A run of words that more pages have is a template's, or a stock phrase.
_MOST_HOLDERS = 4
_FEWEST_SHARED = 3
# Of the runs of the longer text, and of the shorter.
_ALIKE_FROM, _DIFFERENT_BELOW = 0.6, 0.5


class Pages:
    def __init__(self, records: Sequence[Record]) -> None:
        self.has_page = np.array([record.page is not None for record in records])
        self._runs = _own_runs(records)
        self._sizes = np.diff(self._runs.indptr)
        #: Packed pairs with nearly one text.
        self.alike = self._alike()
        #: Packed pairs of a file that a program which syncs has left, and a page with the name of its original.
        self.conflicts = _conflicts(records)

    def differ(self, left: Rows, right: Rows) -> Flags:
        """Each has a text of its own, and not the other's."""
        shorter = np.minimum(self._sizes[left], self._sizes[right])
        found: Flags = terms.dots(self._runs, self._runs, left, right) < _DIFFERENT_BELOW * shorter
        return found

    def _alike(self) -> Rows:
        shared = (self._runs @ self._runs.T).tocoo()
        longer = np.maximum(self._sizes[shared.row], self._sizes[shared.col])
        enough = shared.data >= np.maximum(_FEWEST_SHARED, _ALIKE_FROM * longer)
        return blocking.distinct(shared.row[enough], shared.col[enough])


def _own_runs(records: Sequence[Record]) -> Matrix:
    """A row for each record, and a column for each run of words."""
    runs = {row: _runs_in(record.page) for row, record in enumerate(records) if record.page}
    rows = np.repeat(np.array(list(runs), np.int64), list(map(len, runs.values())))
    every = np.concatenate([np.empty(0, np.int64), *runs.values()])
    _, columns, holders = np.unique(every, return_inverse=True, return_counts=True)
    own = holders[columns] <= _MOST_HOLDERS
    shape = len(records), max(1, len(holders))
    return sparse.csr_array((np.ones(own.sum(), np.float32), (rows[own], columns[own])), shape=shape)


def _runs_in(text: str) -> Rows:
    """As hashes, which take a fraction of the memory. A text shorter than a run is one."""
    words = words_of(text)
    runs = zip(*(words[start:] for start in range(min(len(words), _WORDS_OF_A_RUN))), strict=False)
    return np.fromiter(set(map(hash, runs)), np.int64)


def _conflicts(records: Sequence[Record]) -> Rows:
    copies: dict[str, list[int]] = {}
    for row, record in enumerate(records):
        if isinstance(file := record.properties.get(CONFLICT_PROPERTY), str):
            copies.setdefault(file.rpartition(".")[0], []).append(row)
    pairs = [(row, copy) for row, record in enumerate(records) for copy in copies.get(record.name, ())]
    return blocking.distinct(*np.array(pairs, np.int64).reshape(-1, 2).T)
