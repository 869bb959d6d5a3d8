import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.analysis.placement import place_new
from tests.analysis.shapes import any_graph, assert_drawing, chain, graph, lengths, quick, star


def lattice(n, pitch=1.5):
    side = int(n**0.5) + 1
    return (np.stack(np.divmod(np.arange(n), side), 1) * pitch).astype(np.float32)


def with_new(xy, count):
    return np.concatenate([xy, np.full((count, 2), np.nan, np.float32)])


@quick
@given(any_graph(), st.integers(0, 30))
def test_old_nodes_stay_and_new_ones_get_free_places(shape, placed):
    n, source, target = shape
    before = lattice(n)
    before[placed:] = np.nan
    xy = place_new(before, source, target)
    assert np.array_equal(xy[:placed], before[:placed])
    assert np.isnan(before[placed:]).all()
    assert_drawing(xy, n, gap=0.9)


@pytest.mark.parametrize("leaves", [6, 30, 5000])
def test_leaves_gather_around_their_hub(leaves):
    n, source, target = star(leaves)
    xy = place_new(with_new(np.float32([[70, -20]]), leaves), source, target)
    assert_drawing(xy, n, gap=0.9)
    assert lengths(xy, source, target).max() < 1 + leaves**0.5


def test_a_node_in_a_full_area_sends_its_neighbours_outside_it():
    _, source, target = graph(0, ((210, 400 + leaf) for leaf in range(30)))
    xy = place_new(with_new(lattice(400, pitch=1), 30), source, target)
    assert_drawing(xy, 430, gap=0.9)
    assert lengths(xy, source, target).max() < 16


@pytest.mark.parametrize(("apart", "reach"), [(4, 4), (1000, 2)])
def test_a_node_between_two_goes_near_at_least_one(apart, reach):
    _, source, target = graph(3, [(0, 2), (1, 2)])
    xy = place_new(with_new(np.float32([[0, 0], [apart, 0]]), 1), source, target)
    assert lengths(xy, source, target).min() < reach


def test_a_long_new_chain_stays_by_its_placed_end():
    n, source, target = chain(200)
    xy = place_new(with_new(np.float32([[0, 0]]), n - 1), source, target)
    assert_drawing(xy, n, gap=0.9)
    assert np.abs(xy).max() < 20


def test_nodes_with_no_path_to_the_drawing_go_beside_it():
    _, source, target = graph(0, [*zip(range(99), range(1, 100), strict=True), (100, 101)])
    xy = place_new(with_new(lattice(100), 10), source, target)
    assert xy[100:, 0].min() > xy[:100, 0].max()


def test_lone_nodes_added_one_by_one_gather():
    xy, (_, source, target) = lattice(0), graph(0, [])
    for _ in range(25):
        xy = place_new(with_new(xy, 1), source, target)
    assert_drawing(xy, 25, gap=0.9)
    assert np.ptp(xy, axis=0).max() < 12
