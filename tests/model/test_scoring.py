import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from khive_desktop.model import scoring
from khive_desktop.model.scoring import Candidate, DecayAware, Weights

FRACTIONS = st.floats(0, 1)


@pytest.mark.parametrize(("rate", "days"), [(0.02, 35), (0.01, 69), (0.005, 139)])
def test_half_lives(rate, days):
    assert scoring.decayed_salience(1, days, rate) == approx(0.5, abs=0.005)


def test_only_the_amplified_objective_minds_the_notes_own_factor():
    candidate = Candidate(0.5, 0.8, 0.1, 10)
    assert DecayAware()(candidate) == approx(0.8 * math.exp(-0.1))
    assert DecayAware(0.05)(candidate) == approx(0.8 * math.exp(-0.5))
    assert scoring.amplified(candidate) == approx((0.8 * math.exp(-1)) ** 1.5)


@pytest.mark.parametrize(
    ("strategy", "scores", "expected"),
    [
        ("rrf", [0.01, 0.01], [0.82, 0.82]),
        ("rrf", [0.01, 0.005], [0.82, 0.15]),
        ("weighted", [0.5], [0.5]),
        ("weighted", [0.9], [0.82]),
        ("union", [0.0125], [0.075]),
        ("weighted", [0.0125, 0.0], [0.41, 0.075]),
        ("weighted", [], []),
    ],
)
def test_relevance(strategy, scores, expected):
    assert list(scoring.relevances(strategy, dict(enumerate(scores))).values()) == approx(expected)


def test_the_clamp_comes_before_feedback():
    best = Candidate(0.82, 1, 0, 0)
    assert scoring.scored(best, Weights(), is_episodic=True, names_entity=True, feedback=1).rank_score == approx(1.15)


@given(FRACTIONS, FRACTIONS, st.floats(0, 1e300), st.floats(0, 1e6), st.booleans(), FRACTIONS)
def test_a_rank_is_bounded_and_never_grows_with_age(relevance, salience, decay, age, named, feedback):
    now, later = (
        scoring.scored(
            Candidate(relevance, salience, decay, days),
            Weights(),
            is_episodic=True,
            names_entity=named,
            feedback=feedback,
        )
        for days in (age, age + 1)
    )
    assert 0 <= later.rank_score <= now.rank_score <= 1.15
