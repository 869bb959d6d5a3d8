import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

from khive_desktop.analysis.arrays import undirected
from khive_desktop.analysis.radial import radial_layout
from khive_desktop.model.errors import InvalidInput
from tests.analysis.shapes import any_graph, assert_drawing, chain, crossings, planted, quick, star, tree


@quick
@given(any_graph(least=1))
def test_more_hops_are_further_out(shape):
    centre = shape[0] // 2
    xy = radial_layout(*shape, centre)
    assert_drawing(xy, shape[0], gap=0.9)
    assert not xy[centre].any()
    hops = csgraph.dijkstra(undirected(*shape), indices=centre, unweighted=True)
    radius, hops = np.linalg.norm(xy, axis=1)[np.isfinite(hops)], hops[np.isfinite(hops)]
    assert (radius[:, None] < radius)[hops[:, None] < hops].all()


def test_a_tree_has_no_crossings():
    shape = tree(60)
    assert crossings(radial_layout(*shape, 0), *shape[1:]) == 0


@pytest.mark.parametrize("shape", [star(5000), tree(5000), planted(10, 500)], ids=["star", "tree", "social"])
def test_crowded_rings_become_bands(shape):
    xy = radial_layout(*shape, 0)
    assert_drawing(xy, shape[0], gap=0.9)
    assert np.abs(xy).max() < 4 * shape[0] ** 0.5


def test_the_centre_must_be_a_node():
    with pytest.raises(InvalidInput, match="centre names a node outside"):
        radial_layout(*chain(3), 3)
