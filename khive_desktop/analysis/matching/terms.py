"""Texts as sparse vectors of words and of letter triples, weighted by rarity."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from khive_desktop.analysis.compiled import compiled
from khive_desktop.analysis.matching.inputs import Floats, Rows

Matrix = Any
# The part of a word's likeness that only the very same word earns; its letter triples earn the rest.
_WHOLE_WORD_SHARE = 0.3


class Vocabulary:
    """Numbers the words that it is shown."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def encode(self, words: Iterable[Any]) -> list[int]:
        numbers = self.numbers
        return sorted({numbers.setdefault(word, len(numbers)) for word in words})

    def matrix(self, encoded: Sequence[Sequence[int]]) -> Matrix:
        """Ones, with a column for each word seen so far."""
        starts = np.zeros(len(encoded) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=starts[1:])
        columns = np.fromiter(chain.from_iterable(encoded), np.int32, starts[-1])
        shape = len(encoded), max(1, len(self.numbers))
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)


def bags(rows: Iterable[Iterable[Any]]) -> Matrix:
    vocabulary = Vocabulary()
    return vocabulary.matrix([vocabulary.encode(row) for row in rows])


def holders(matrix: Matrix) -> Rows:
    """How many rows have each column."""
    counts = np.zeros(matrix.shape[1], np.int64)
    np.add.at(counts, matrix.indices, 1)
    return counts


def rarity(matrix: Matrix) -> Floats:
    """Inverse document frequency, which stays positive in the smallest collection."""
    found: Floats = np.log((matrix.shape[0] + 2) / (holders(matrix) + 1), dtype=np.float32)
    return found


def weighted(matrix: Matrix, by_column: Floats) -> Matrix:
    return _with_values(matrix, matrix.data * by_column[matrix.indices])


def scaled(matrix: Matrix, by_row: Floats) -> Matrix:
    return _with_values(matrix, matrix.data * np.repeat(by_row.astype(np.float32), np.diff(matrix.indptr)))


def ones(matrix: Matrix) -> Matrix:
    return _with_values(matrix, np.ones_like(matrix.data))


def _with_values(matrix: Matrix, values: Floats) -> Matrix:
    return sparse.csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def lengths(matrix: Matrix) -> Floats:
    """Of the rows; never quite zero, so that they can divide."""
    found: Floats = np.sqrt(_with_values(matrix, matrix.data**2).sum(axis=1)).clip(1e-9)
    return found


def unit(matrix: Matrix) -> Matrix:
    return scaled(matrix, 1 / lengths(matrix))


def spelling(words: Iterable[str]) -> Matrix:
    """For each word a unit vector: its own column, then its letter triples. Words a typo apart come out alike."""
    padded = [f" {word} " for word in words] or [""]
    triples = bags((word[at : at + 3] for at in range(len(word) - 2)) for word in padded)
    by_triples = unit(weighted(triples, rarity(triples))) * (1 - _WHOLE_WORD_SHARE) ** 0.5
    itself = sparse.eye_array(len(padded), dtype=np.float32, format="csr") * _WHOLE_WORD_SHARE**0.5
    return sparse.hstack([itself, by_triples], format="csr", dtype=np.float32)


def dots(ours: Matrix, theirs: Matrix, left: Rows, right: Rows) -> Floats:
    """The product of row `left[i]` of `ours` with row `right[i]` of `theirs`. Quickest when `left` is sorted."""
    products = np.zeros(len(left), np.float32)
    compiled(_dots)(*parts(ours), *parts(theirs), left, right, np.zeros(ours.shape[1], np.float32), products)
    return products


def parts(matrix: Matrix) -> tuple[Any, Any, Any]:
    """In fixed types, so that a kernel is compiled once."""
    starts, columns = matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)
    return starts, columns, matrix.data.astype(np.float32, copy=False)


def _dots(
    starts: Any,
    columns: Any,
    values: Any,
    their_starts: Any,
    their_columns: Any,
    their_values: Any,
    left: Any,
    right: Any,
    spread: Any,
    products: Any,
) -> None:
    held = -1
    for pair in range(len(left)):
        if left[pair] != held:
            if held >= 0:
                for at in range(starts[held], starts[held + 1]):
                    spread[columns[at]] = 0
            held = left[pair]
            for at in range(starts[held], starts[held + 1]):
                spread[columns[at]] = values[at]
        total = 0.0
        for at in range(their_starts[right[pair]], their_starts[right[pair] + 1]):
            total += spread[their_columns[at]] * their_values[at]
        products[pair] = total
