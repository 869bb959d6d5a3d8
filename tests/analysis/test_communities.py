from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import undirected
from khive_desktop.analysis.communities import communities
from tests.analysis.shapes import any_graph, graph, planted, quick


@quick
@given(any_graph())
def test_communities_are_connected_and_numbered_by_size(shape):
    found, links = communities(*shape), undirected(*shape)
    assert (found.shape, found.dtype) == ((shape[0],), np.int32)
    assert (np.diff(np.bincount(found)) <= 0).all()
    for number in np.unique(found):
        members = np.flatnonzero(found == number)
        assert csgraph.connected_components(links[members][:, members])[0] == 1


def test_two_cliques_part_at_their_bridge():
    edges = [*combinations(range(4), 2), *combinations(range(4, 10), 2), (0, 4)]
    assert communities(*graph(11, edges)).tolist() == [1] * 4 + [0] * 6 + [2]


@pytest.mark.parametrize(("groups", "size"), [(6, 40), (30, 200)], ids=["interpreted", "compiled"])
def test_planted_groups_are_found_repeatably(groups, size):
    shape = planted(groups, size)
    found = communities(*shape, seed=3)
    assert found.max() + 1 == groups
    assert np.mean([np.bincount(group).max() for group in found.reshape(groups, size)]) > 0.97 * size
    assert np.array_equal(found, communities(*shape, seed=3))
