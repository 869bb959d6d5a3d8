"""The model of one graph: learnt once, and then asked about any subject, as that is now."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from khive_desktop.analysis.suggesting import learning
from khive_desktop.analysis.suggesting.evidence import BLOCK, Evidence, gather
from khive_desktop.analysis.suggesting.index import Habits, Lexicon, Wording
from khive_desktop.analysis.suggesting.inputs import Guess, Subject
from khive_desktop.analysis.suggesting.learning import Pair
from khive_desktop.analysis.suggesting.reading import Reading
from khive_desktop.analysis.suggesting.sparse import ranks_within
from khive_desktop.model.text import UNSPACED

_WORDS_NAMED = 3
_NEARBY_WORDS = 8
# Below this, the words that two texts share are not worth naming.
_LEAST_LIKENESS = 0.03
_SLIGHT = re.compile(r"[a-z]{1,3}|\d+")


def learn(subjects: Sequence[Subject], rejected: Collection[Pair]) -> tuple["Model", list[Reading]]:
    lexicon = Lexicon(subjects)
    readings = list(map(lexicon.read, subjects))
    return Model(lexicon, readings, rejected), readings


def _row(matrix: csr_array, row: int) -> dict[int, float]:
    cells = slice(*matrix.indptr[row : row + 2])
    return dict(zip(matrix.indices[cells].tolist(), matrix.data[cells].tolist(), strict=True))


class Model:
    def __init__(self, lexicon: Lexicon, readings: Sequence[Reading], rejected: Collection[Pair]) -> None:
        self.lexicon = lexicon
        self._wording = wording = Wording(lexicon, readings)
        self._habits = Habits(lexicon, readings)
        refused = learning.rejections(lexicon, wording, self._habits, readings, rejected)
        self.weights = learning.fit([*learning.hidden_links(lexicon, wording, readings), refused])

    def guess(
        self, readings: Sequence[Reading], rejected: Collection[Pair], limit: int, least: float
    ) -> Iterator[Guess]:
        """At most `limit` for each, its best first. Each rejection of a target lowers that target's odds elsewhere."""
        column_of = self.lexicon.column_of
        refusals = np.zeros(self.lexicon.width)
        for target, count in Counter(target for _, target in rejected if target in column_of).items():
            refusals[column_of[target]] = count
        for start in range(0, len(readings), BLOCK):
            block = readings[start : start + BLOCK]
            evidence = gather(self.lexicon, self._wording, self._habits, block)
            scores = expit(learning.as_matrix(evidence) @ self.weights - np.log1p(refusals[evidence.columns]))
            scores[learning.is_among(self.lexicon, block, evidence, rejected) > 0] = 0
            scores[self.lexicon.is_gone[evidence.columns]] = 0
            ranks = ranks_within(evidence.rows, scores)
            best = np.flatnonzero((ranks < limit) & (scores > least))
            vectors = self._wording.vectors_of(block)
            for pair in best[np.lexsort((ranks[best], evidence.rows[best]))].tolist():
                row = evidence.rows[pair]
                yield self._explained(block[row], _row(vectors, row), evidence, pair, float(scores[pair]))

    def _explained(
        self, source: Reading, vector: dict[int, float], evidence: Evidence, pair: int, score: float
    ) -> Guess:
        column, subject, features = evidence.columns[pair], source.subject, evidence.features
        target = self.lexicon.seqs[column]
        guess = Guess(subject.seq, target, score, links_back=target in subject.backlinks)
        if features["mention"][pair]:
            mention = evidence.mentions[pair]
            linked_in = round(np.expm1(features["times made a link"][pair]))
            span = int(mention["start"]), int(mention["end"])
            return guess._replace(span=span, is_mention=True, linked_in=linked_in)
        theirs = {self.lexicon.seqs[each] for each in _row(self._habits.neighbours, column)}
        guess = guess._replace(
            shared_neighbours=sum(len(theirs & ours) for ours in (subject.links | subject.backlinks, subject.ties)),
            linked_by_similar=bool(features["linked by similar texts"][pair]),
        )
        other = _row(self._wording.vectors, column)
        shared = {term: vector[term] * other[term] for term in vector.keys() & other.keys()}
        shared = {
            term: weight for term, weight in shared.items() if not _SLIGHT.fullmatch(self._wording.spellings[term])
        }
        return _with_words(guess, source, shared) if sum(shared.values()) >= _LEAST_LIKENESS else guess


def _with_words(guess: Guess, source: Reading, shared: dict[int, float]) -> Guess:
    """The words that weigh most in the likeness, as the source spells them, and the place where most stand together."""
    places = [np.flatnonzero(source.terms == term) for term in sorted(shared, key=lambda term: -shared[term])[:6]]
    places = [each for each in places if len(each)]
    if not places:
        return guess
    text = source.subject.text
    spans: list[tuple[int, int]] = []
    for each in places:
        start, end = source.spans[each[0]].tolist()
        # A term of a script without spaces takes in the next character, and those that overlap make one word.
        end += bool(UNSPACED.match(text, start) and UNSPACED.match(text, end))
        touching = [span for span in spans if span[0] < end and start < span[1]]
        spans = [span for span in spans if span not in touching]
        spans.append((min([start, *(a for a, _ in touching)]), max([end, *(b for _, b in touching)])))
    tried = places[0][:20]
    company = sum((np.abs(each[:50, None] - tried) <= _NEARBY_WORDS).any(axis=0) for each in places)
    start, end = source.spans[tried[np.argmax(company)]].tolist()
    return guess._replace(span=(start, end), shared_words=tuple(text[a:b] for a, b in spans[:_WORDS_NAMED]))
