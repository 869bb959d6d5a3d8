import numpy as np
from hypothesis import given

from khive_desktop.analysis.layered import layered_layout
from tests.analysis.shapes import any_graph, assert_drawing, chain, crossings, graph, quick, star, together, tree


@quick
@given(any_graph())
def test_any_graph_is_drawn_with_no_level_edge(shape):
    n, source, target = shape
    xy = layered_layout(*shape)
    assert_drawing(xy, n, gap=0.99)
    assert (xy[source, 1] != xy[target, 1])[source != target].all()


@quick
@given(any_graph())
def test_without_cycles_every_edge_points_down(shape):
    n, source, target = shape
    name = np.random.default_rng(0).permutation(n).astype(np.int32)
    source, target = name[source[source < target]], name[target[source < target]]
    xy = layered_layout(n, source, target)
    assert (xy[source, 1] < xy[target, 1]).all()


def test_a_cycle_turns_one_edge_round():
    n, source, target = graph(6, [(node, (node + 1) % 6) for node in range(6)])
    xy = layered_layout(n, source, target)
    assert np.sum(xy[source, 1] > xy[target, 1]) == 1


def test_a_tree_has_no_crossings_either_way_up():
    n, source, target = tree(50)
    assert crossings(layered_layout(n, source, target), source, target) == 0
    assert crossings(layered_layout(n, target, source), source, target) == 0


def test_a_shuffled_zigzag_is_untangled():
    top, bottom = [3, 0, 4, 1, 2], [7, 9, 5, 8, 6]
    n, source, target = graph(10, [*zip(top, bottom, strict=True), *zip(top[1:], bottom, strict=False)])
    assert crossings(layered_layout(n, source, target), source, target) == 0


def test_a_shortcut_does_not_run_through_the_node_it_skips():
    xy = layered_layout(*graph(3, [(0, 1), (1, 2), (0, 2)]))
    assert abs(xy[1, 0] - (xy[0, 0] + xy[2, 0]) / 2) > 0.5


def test_a_very_wide_layer_is_wrapped():
    xy = layered_layout(*star(2000))
    assert_drawing(xy, 2001, gap=0.99)
    assert np.ptp(xy[:, 0]) < 4 * np.ptp(xy[:, 1])


def test_a_long_chain_is_one_straight_line():
    assert np.ptp(layered_layout(*chain(3000))[:, 0]) < 0.01


def test_unlinked_nodes_are_outside_the_drawing():
    xy = layered_layout(*together(tree(30), graph(40, [])))
    assert (xy[30:] > xy[:30].max(0)).any(1).all()
