"""What feedback teaches: Beta estimates, which follow from how often each signal was given."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from khive_desktop.model.scoring import Weights

Signal = Literal[
    "useful",
    "explicit_positive",
    "implicit_positive",
    "not_useful",
    "wrong",
    "explicit_negative",
    "implicit_negative",
    "correction",
]
#: How often each signal was given.
Tally = Mapping[str, int]

_FOR = {"useful": 1.0, "explicit_positive": 1.5, "implicit_positive": 0.1}
_AGAINST = {"not_useful": 1.0, "wrong": 1.0, "explicit_negative": 1.5, "implicit_negative": 0.1, "correction": 2.0}


class Beta(NamedTuple):
    alpha: float = 1.0
    beta: float = 1.0

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    def after(self, tally: Tally) -> "Beta":
        good, bad = (sum(weight * tally.get(name, 0) for name, weight in side.items()) for side in (_FOR, _AGAINST))
        return Beta(self.alpha + good, self.beta + bad)


class Estimates(NamedTuple):
    relevance: Beta = Beta(7.0, 3.0)
    salience: Beta = Beta(2.0, 8.0)
    temporal: Beta = Beta(1.0, 9.0)

    def after(self, tally: Tally) -> "Estimates":
        corrections = {"correction": tally.get("correction", 0)}
        return Estimates(self.relevance.after(corrections), self.salience.after(tally), self.temporal)

    @property
    def weights(self) -> Weights:
        total = sum(estimate.mean for estimate in self)
        return Weights(*(estimate.mean / total for estimate in self))
