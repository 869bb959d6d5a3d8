import numpy as np
import pytest
from scipy.spatial.distance import pdist

from khive_desktop.analysis.elbow_room import with_elbow_room

SCREEN = (800, 600)
NO_EDGES = np.empty(0, np.int32)


def test_a_crowded_middle_opens_until_names_fit_and_the_drawing_keeps_its_shape():
    xy = np.random.default_rng(0).normal(0, 4, (80, 2)).astype(np.float32)
    spread = with_elbow_room(xy, NO_EDGES, NO_EDGES, np.tile([70.0, 30.0], (80, 1)), SCREEN, 150)

    def tightest(points):
        return pdist(points * min(SCREEN / np.ptp(points, axis=0)) / (70, 30), "chebyshev").min()

    assert tightest(xy) < 0.3 < 0.7 < tightest(spread)
    assert np.corrcoef(pdist(xy), pdist(spread))[0, 1] > 0.9


@pytest.mark.parametrize("count", [1, 2, 400])
def test_too_few_or_too_many_boxes_still_give_distinct_places(count):
    xy = np.random.default_rng(0).uniform(0, 30, (count, 2)).astype(np.float32)
    chain = np.arange(count, dtype=np.int32)
    spread = with_elbow_room(xy, chain[:-1], chain[1:], np.full((count, 2), 120.0), SCREEN, 150)
    assert np.isfinite(spread).all()
    assert len(np.unique(spread, axis=0)) == count
