"""Compares what surrounds two records: their neighbours, their co-authors and their meaning."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
from scipy import sparse

from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.comparison import SILENT, Comparison, Levels
from khive_desktop.analysis.matching.inputs import Flags, Floats, Rows
from khive_desktop.analysis.matching.profiles import Profiles
from khive_desktop.analysis.matching.sources import Sources
from khive_desktop.analysis.matching.terms import Matrix
from khive_desktop.model.records import counted

_MOST_AUTHORS = 30
_WORDS_OF_A_TITLE = 4
_VECTOR_BATCH = 20_000


class Surroundings:
    def __init__(self, profiles: Profiles, sources: Sources, links: Rows) -> None:
        self.profiles, self.sources = profiles, sources
        count = len(profiles.records)
        ends = np.concatenate([links, links[:, ::-1]])
        self.adjacent = terms.ones(sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(count, count)))
        self.degree = np.diff(self.adjacent.indptr)
        is_paper = np.array([record.kind == "document" for record in profiles.records])
        self.papers = self.among(profiles.is_person, is_paper)

    def among(self, rows: Flags, columns: Flags) -> Matrix:
        part = terms.scaled(terms.weighted(self.adjacent, columns.astype(float)), rows.astype(float)).copy()
        part.eliminate_zeros()
        return part

    def are_linked(self, left: Rows, right: Rows) -> Flags:
        return terms.dots(self.adjacent, sparse.eye_array(len(self.degree), format="csr"), left, right) > 0


class NeighbourComparison(Comparison):
    """Neighbours are known by name, since those of two duplicates are often duplicates themselves."""

    among_duplicates = (0.3, 0.2, 0.1, 0.001, 0.4)
    among_others = (0.03, 0.05, 0.07, 0.001, 0.85)
    neutral = 4
    # Were this learnt, a graph full of namesakes would teach that duplicates share no neighbours.
    is_learnt = False

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        names = terms.bags([key] for key in _identities(surroundings.profiles))
        self._named = terms.ones(surroundings.adjacent @ names)
        self._vectors = terms.unit(terms.weighted(self._named, terms.rarity(self._named)))
        self._is_author = np.diff(surroundings.papers.indptr) == surroundings.degree

    def levels(self, left: Rows, right: Rows) -> Levels:
        around = self._surroundings
        shared, cosine = (terms.dots(each, each, left, right) for each in (self._named, self._vectors))
        # Two sources may tell of different ties, and two spellings of an author are on different papers.
        comparable = around.sources.share_one(left, right) & ~(self._is_author[left] & self._is_author[right])
        is_lone = (around.degree[left] == 0) | (around.degree[right] == 0)
        bands = [is_lone, (shared > 1) & (cosine > 0.5), cosine > 0.25, shared > 0, ~comparable]
        return np.select(bands, [SILENT, 1, 2, 3, 4], 5).astype(np.int8)

    def reason(self, level: int, one: int, other: int) -> str:
        return _shared(self._named, one, other, "shared neighbour")


def _identities(profiles: Profiles) -> Iterator[Hashable]:
    """Namesakes in one source are different neighbours, unless the name is as long as a title."""
    seen: Counter[Hashable] = Counter()
    for record, name in zip(profiles.records, profiles.names, strict=True):
        here = name.letters, *record.sources[:1]
        seen[here] += len(name.words) < _WORDS_OF_A_TITLE
        yield name.letters, seen[here]


class CoauthorComparison(Comparison):
    """Co-authors are known by initial and family name, since their spellings vary too."""

    among_duplicates = (0.25, 0.2, 0.55)
    among_others = (0.005, 0.02, 0.975)
    is_learnt = False

    def __init__(self, surroundings: Surroundings) -> None:
        papers = surroundings.papers
        keys = terms.bags([name.initial_and_family] for name in surroundings.profiles.names)
        modest = terms.weighted(papers, (terms.holders(papers) <= _MOST_AUTHORS).astype(float))
        met = terms.ones(modest @ (papers.T @ keys).tocsr())
        self._coauthors = (met - met.multiply(keys)).tocsr()

    def levels(self, left: Rows, right: Rows) -> Levels:
        shared, counts = terms.dots(self._coauthors, self._coauthors, left, right), np.diff(self._coauthors.indptr)
        bands = [shared > 1, shared > 0, (counts[left] > 0) & (counts[right] > 0)]
        return np.select(bands, [1, 2, 3], SILENT).astype(np.int8)

    def reason(self, level: int, one: int, other: int) -> str:
        return _shared(self._coauthors, one, other, "shared co-author")


def _shared(matrix: Matrix, one: int, other: int, noun: str) -> str:
    ours, theirs = (matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist() for row in (one, other))
    count = len(set(ours).intersection(theirs))
    return counted(count, noun) if count else f"no {noun}s"


class MeaningComparison(Comparison):
    """A vector is made from the name and description, so it partly repeats them, and its weights are modest."""

    among_duplicates = (0.3, 0.35, 0.27, 0.08)
    among_others = (0.06, 0.2, 0.37, 0.37)
    echoes_names = True
    is_learnt = False

    def __init__(self, vectors: Floats, count: int) -> None:
        self._vectors = vectors
        self._has_one = np.zeros(count, bool)
        self._has_one[: len(vectors)] = vectors.any(axis=1)

    def levels(self, left: Rows, right: Rows) -> Levels:
        levels = np.full(len(left), SILENT, np.int8)
        both = np.flatnonzero(self._has_one[left] & self._has_one[right])
        for start in range(0, len(both), _VECTOR_BATCH):
            batch = both[start : start + _VECTOR_BATCH]
            cosine = np.einsum("ij,ij->i", self._vectors[left[batch]], self._vectors[right[batch]], dtype=float)
            levels[batch] = np.select([cosine > 0.8, cosine > 0.5, cosine > 0.25], [1, 2, 3], 4)
        return levels

    def reason(self, level: int, one: int, other: int) -> str:
        return ("close in meaning", "related in meaning", "", "far apart in meaning")[level - 1]
