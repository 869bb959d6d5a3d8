import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import undirected
from khive_desktop.analysis.paths import shortest_path, within_hops
from khive_desktop.model.errors import InvalidInput
from tests.analysis.shapes import any_graph, chain, quick


@quick
@given(any_graph(least=1), st.integers(0, 4))
def test_within_hops_agrees_with_all_distances(shape, hops):
    roots = [0, shape[0] // 2]
    distance = csgraph.floyd_warshall(undirected(*shape))[roots].min(0)
    assert np.array_equal(within_hops(*shape, roots, hops), distance <= hops)


def test_no_roots_reach_nothing():
    assert not within_hops(*chain(3), [], 2).any()


@quick
@given(any_graph(least=1))
def test_a_path_is_a_shortest_walk_from_start_to_end(shape):
    _, source, target = shape
    for end, distance in enumerate(csgraph.floyd_warshall(undirected(*shape))[0]):
        path, at = shortest_path(*shape, 0, end), 0
        assert (np.inf if path is None else len(path)) == distance
        for edge in path or []:
            (at,) = {source[edge], target[edge]} - {at}
        assert path is None or at == end


def test_an_end_must_be_a_node():
    with pytest.raises(InvalidInput, match="end names a node outside"):
        shortest_path(*chain(3), 0, -1)
