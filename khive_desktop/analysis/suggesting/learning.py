"""Fits the weights of the evidence, by hiding some of the graph's own links and trying to find them again."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product

import numpy as np
from scipy.special import expit

from khive_desktop.analysis.suggesting.evidence import BLOCK, Evidence, gather
from khive_desktop.analysis.suggesting.index import Habits, Lexicon, Wording
from khive_desktop.analysis.suggesting.priors import PRIORS
from khive_desktop.analysis.suggesting.reading import Reading
from khive_desktop.analysis.suggesting.sparse import Floats

Pair = tuple[int, int]
#: The features of some pairs, whether each is a link, and how much each counts.
Examples = tuple[Floats, Floats, Floats]

_FOLDS = 5
_MOST_SOURCES = 1250
# A link is missing either where its words stand unlinked, or where they were never written.
_SHARE_WITH_WORDS = 0.5
# A rejection is the owner's own word, while most other pairs were merely never thought of.
_REJECTION_WEIGHT = 5.0
_TRUST_IN_PRIORS = 3.0
_FEWEST_LINKS = 10
_MOST_STEPS = 25


def as_matrix(evidence: Evidence) -> Floats:
    return np.column_stack([evidence.features[name] for name in PRIORS]).astype(np.float32)


def is_among(lexicon: Lexicon, sources: Sequence[Reading], evidence: Evidence, pairs: Collection[Pair]) -> Floats:
    row_of = {each.subject.seq: row for row, each in enumerate(sources)}
    known = ((source, target) for source, target in pairs if source in row_of and target in lexicon.column_of)
    keys = [row_of[source] * lexicon.width + lexicon.column_of[target] for source, target in known]
    return np.isin(evidence.rows * lexicon.width + evidence.columns, keys).astype(np.float32)


def _masked(readings: Sequence[Reading], hidden: Collection[Pair], *, words_stay: bool) -> list[Reading]:
    targets, sources = defaultdict(list), defaultdict(list)
    for source, target in hidden:
        targets[source].append(target)
        sources[target].append(source)
    masked = []
    for each in readings:
        seq = each.subject.seq
        subject = each.subject._replace(backlinks=each.subject.backlinks.difference(sources[seq]))
        masked.append(each._replace(subject=subject).without(targets[seq], words_stay=words_stay))
    return masked


def hidden_links(lexicon: Lexicon, wording: Wording, readings: Sequence[Reading]) -> Iterator[Examples]:
    subjects = [each.subject for each in readings]
    pairs = [(each.seq, target) for each in subjects for target in sorted(each.links) if target in lexicon.column_of]
    if len(pairs) < _FEWEST_LINKS:
        return
    rng = np.random.default_rng(0)
    folds = rng.permutation(len(pairs)) % _FOLDS
    # A paper that nobody ever meant to link from says nothing of which links are wanted.
    linkers = [place for place, each in enumerate(subjects) if each.links or each.is_page]
    # A large graph has examples enough in one fold.
    for fold in range(min(_FOLDS, max(_MOST_SOURCES // len(linkers), 1))):
        hidden = [pairs[place] for place in np.flatnonzero(folds == fold)]
        habits = Habits(lexicon, _masked(readings, hidden, words_stay=True))
        chosen = [readings[place] for place in rng.permutation(linkers)[:_MOST_SOURCES]]
        ways = ((True, _SHARE_WITH_WORDS), (False, 1 - _SHARE_WITH_WORDS))
        for (words_stay, weight), start in product(ways, range(0, len(chosen), BLOCK)):
            sources = _masked(chosen[start : start + BLOCK], hidden, words_stay=words_stay)
            evidence = gather(lexicon, wording, habits, sources)
            is_link = is_among(lexicon, sources, evidence, hidden)
            yield as_matrix(evidence), is_link, np.full(len(is_link), weight, np.float32)


def rejections(
    lexicon: Lexicon, wording: Wording, habits: Habits, readings: Sequence[Reading], rejected: Collection[Pair]
) -> Examples:
    rejected = [pair for pair in rejected if all(seq in lexicon.column_of for seq in pair)]
    sources = [readings[lexicon.column_of[seq]] for seq in sorted({source for source, _ in rejected})]
    evidence = gather(lexicon, wording, habits, sources)
    features = as_matrix(evidence)[is_among(lexicon, sources, evidence, rejected) > 0]
    return features, np.zeros(len(features), np.float32), np.full(len(features), _REJECTION_WEIGHT, np.float32)


def fit(examples: Sequence[Examples]) -> Floats:
    """Logistic regression by Newton's method. The weights keep to the priors as far as the examples say nothing."""
    priors = np.array(list(PRIORS.values()))
    features, is_link, counts = (np.concatenate(part) for part in zip(*examples, strict=True))

    def loss(weights: Floats) -> float:
        odds = features @ weights.astype(np.float32)
        misfit = (counts * (np.logaddexp(0, odds) - is_link * odds)).sum(dtype=np.float64)
        return float(misfit + _TRUST_IN_PRIORS / 2 * np.square(weights - priors).sum())

    weights = priors
    for _ in range(_MOST_STEPS):
        chance = expit(features @ weights.astype(np.float32))
        slope = features.T @ (counts * (chance - is_link)) + _TRUST_IN_PRIORS * (weights - priors)
        curvature = (features.T * (counts * chance * (1 - chance))) @ features + _TRUST_IN_PRIORS * np.eye(len(priors))
        step = np.linalg.solve(curvature, slope)
        before = loss(weights)
        while np.abs(step).max() > 0.01 and loss(weights - step) > before:
            step /= 2
        weights = weights - step
        if np.abs(step).max() <= 0.01:
            break
    return weights
