import subprocess
import sys
from itertools import combinations, count

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import cKDTree

from benchmarks.graphs import data_folder, load
from benchmarks.layout_quality import neighbourhood_preservation, stress
from khive_desktop.analysis.arrays import undirected
from khive_desktop.analysis.communities import communities
from khive_desktop.analysis.force import force_layout
from khive_desktop.model.errors import InvalidInput
from tests.analysis.shapes import (
    any_graph,
    assert_drawing,
    chain,
    crossings,
    graph,
    grid,
    lengths,
    planted,
    quick,
    star,
    together,
    tree,
)


def share_beside_own_group(xy, group):
    return np.mean(group[cKDTree(xy).query(xy, 6)[1][:, 1:]] == group[:, None])


@quick
@given(any_graph())
def test_any_small_graph_is_drawn_with_room_for_each_node(shape):
    assert_drawing(force_layout(*shape), shape[0], gap=0.8)


@pytest.mark.parametrize(
    "shape",
    [
        star(400),
        star(5000),
        chain(3000),
        tree(3000),
        graph(600, combinations(range(600), 2)),
        together(tree(700), star(600), *[tree(size) for size in range(1, 40)]),
        together(*[tree(200)] * 20),
    ],
    ids=["small star", "star", "chain", "tree", "clique", "mixed", "many medium"],
)
def test_nodes_never_sit_on_each_other(shape):
    assert_drawing(force_layout(*shape), shape[0], gap=0.45)


@pytest.mark.parametrize("shape", [tree(40), grid(7, 5), chain(12)], ids=["tree", "grid", "chain"])
def test_a_simple_graph_is_untangled_even_and_wider_than_high(shape):
    xy = force_layout(*shape)
    assert crossings(xy, *shape[1:]) == 0
    assert 1 <= np.median(lengths(xy, *shape[1:])) <= 2.2
    assert np.ptp(xy[:, 0]) > np.ptp(xy[:, 1])


def test_a_large_mesh_is_not_folded():
    shape = grid(50, 30)
    assert stress(undirected(*shape), force_layout(*shape)) < 0.04


@pytest.mark.parametrize(("groups", "size"), [(5, 40), (12, 200)])
def test_communities_are_drawn_apart(groups, size):
    xy = force_layout(*planted(groups, size))
    assert share_beside_own_group(xy, np.arange(len(xy)) // size) > 0.93


def test_a_real_social_graph_is_a_map_of_its_communities():
    if not (data_folder() / "graphs" / "facebook-pages").exists():
        pytest.skip("needs the facebook-pages data")
    pages = load("facebook-pages")
    shape = len(pages.names), pages.source, pages.target
    xy = force_layout(*shape)
    assert share_beside_own_group(xy, communities(*shape)) > 0.95
    assert neighbourhood_preservation(undirected(*shape), xy) > 0.2


def test_components_are_packed_apart_in_a_landscape_block():
    parts = [tree(600), grid(6, 6), *[chain(3)] * 40, *[tree(9)] * 10, *[chain(1)] * 200]
    drawings = np.split(xy := force_layout(*together(*parts)), np.cumsum([n for n, _, _ in parts])[:-1])
    low, high = np.array([d.min(0) for d in drawings]), np.array([d.max(0) for d in drawings])
    assert np.array_equal((low[:, None] <= high).all(2) & (high[:, None] >= low).all(2), np.eye(len(parts)))
    assert 1.1 < np.ptp(xy[:, 0]) / np.ptp(xy[:, 1]) < 2.2


@pytest.mark.parametrize("shape", [tree(60), planted(6, 150)], ids=["small", "large"])
def test_the_seed_alone_decides_the_result(shape):
    xy = force_layout(*shape, seed=1)
    assert np.array_equal(xy, force_layout(*shape, seed=1, on_frame=lambda frame: frame.fill(0)))
    assert not np.array_equal(xy, force_layout(*shape, seed=2))


def test_frames_show_every_node_near_its_final_place(monkeypatch):
    monkeypatch.setattr("khive_desktop.analysis.force._FRAME_SECONDS", 0)
    monkeypatch.setattr("khive_desktop.analysis.force._FRAME_REST", 0)
    frames = []
    xy = force_layout(*together(planted(8, 150), tree(20)), on_frame=frames.append)
    assert len(frames) > 10
    for frame in frames:
        assert np.linalg.norm(frame - xy, axis=1).mean() < 0.25 * np.ptp(xy[:, 0])


@pytest.mark.parametrize("shape", [tree(60), tree(2000)], ids=["small", "large"])
@pytest.mark.parametrize("polls", [0, 10, 80])
def test_cancelling_stops_at_the_next_poll(shape, polls):
    asked = count()
    assert force_layout(*shape, cancelled=lambda: next(asked) >= polls) is None
    assert next(asked) == polls + 1


@pytest.mark.parametrize("n", [50, 1500])
def test_pins_hold_in_every_frame_and_draw_their_neighbours(n):
    shape = together(tree(n), tree(8))
    start, fixed = np.full((n + 8, 2), np.nan, np.float32), np.isin(np.arange(n + 8), [n - 1, n - 2])
    start[fixed] = [[500.1, -300.7], [510.3, -290.9]]
    frames = []
    xy = force_layout(*shape, start=start, fixed=fixed, on_frame=frames.append)
    assert all(np.array_equal(frame[fixed], start[fixed]) for frame in [*frames, xy])
    assert_drawing(xy, n + 8, gap=0.45)
    assert np.linalg.norm(xy - start[n - 1], axis=1).max() < 10 * n**0.5


def test_pins_on_one_spot_stay_there():
    start = np.zeros((6, 2), np.float32)
    assert np.array_equal(force_layout(*chain(6), start=start, fixed=np.ones(6, bool)), start)
    assert_drawing(force_layout(*chain(6), start=start, fixed=np.arange(6) < 2)[1:], 5, gap=0.5)


def test_a_new_layout_lies_over_the_old_one():
    old = force_layout(*tree(50)) * np.float32([-1, 1]) + np.float32(100)
    assert np.allclose(force_layout(*tree(50), start=old), old, atol=1e-3)


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        (graph(2, [(0, 2)]), {}, "target names a node outside"),
        (graph(2, [(-1, 0)]), {}, "source names a node outside"),
        (chain(3), {"start": np.zeros((2, 2), np.float32)}, "start must have shape"),
        (chain(3), {"fixed": np.ones(2, bool)}, "fixed must have shape"),
        (chain(3), {"fixed": np.ones(3, bool)}, "no start position"),
    ],
)
def test_bad_input_is_named(shape, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        force_layout(*shape, **options)


def test_a_few_hundred_nodes_need_no_compiler():
    program = (
        "import sys, numpy as np; from khive_desktop.analysis.force import force_layout;"
        "force_layout(400, np.arange(400), np.arange(400) // 3); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
