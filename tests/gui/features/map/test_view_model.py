import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.gui.features.map import browsing
from khive_desktop.gui.features.map.layouts import lay_out_now
from khive_desktop.gui.state.arrangement import PINNED
from khive_desktop.gui.state.camera import Camera
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.view_model import GraphView
from tests.gui.features.map.graphs import Sketch, engines, laid_out, positions, villages

EVERYTHING = {"Ada", "Babbage", "Engine", "Loom", "Cards", "Alone", "Note G", "Doubt"}


def reopened(view):
    state, other = view.state(), GraphView(view.graph)
    other.restore(replace(state, settings=json.loads(json.dumps(state.settings))))
    return other


def edge_names(sketch, view):
    return set(sketch.names(view.graph.edges.seq[view.scene.edge_rows]))


def test_the_view_model_and_its_layouts_load_no_qt():
    modules = ", ".join(f"khive_desktop.gui.features.map.{name}" for name in ("arranger", "browsing", "regions"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'PySide6' not in sys.modules"], check=True)


def test_an_empty_graph_is_a_view_like_any_other():
    view = GraphView()
    lay_out_now(view, "force")
    assert len(reopened(view).scene) == 0


@pytest.mark.parametrize(
    ("filters", "gone", "edges_gone"),
    [
        (
            {"hidden_kinds": ["person"]},
            {"Ada", "Babbage"},
            {"Ada>Babbage", "Ada>Engine", "Babbage>Engine", "Note G>Ada"},
        ),
        ({"hidden_kinds": ["observation"]}, {"Note G", "Doubt"}, {"Note G>Ada"}),
        ({"hidden_relations": ["depends_on"]}, set(), {"Engine>Loom", "Loom>Cards"}),
        ({"min_weight": 0.7}, set(), {"Ada>Engine"}),
        (
            {"tags": ["victorian"]},
            {"Loom", "Cards", "Alone", "Note G", "Doubt"},
            {"Engine>Loom", "Loom>Cards", "Note G>Ada"},
        ),
    ],
)
def test_a_filter_takes_away_what_it_names_and_gives_it_back_in_place(filters, gone, edges_gone):
    sketch, view = laid_out(engines)
    before, edges = positions(view), edge_names(sketch, view)
    view.set_filters(**filters)
    assert sketch.shown(view) == EVERYTHING - gone
    assert edge_names(sketch, view) == edges - edges_gone
    view.set_filters(Filters())
    assert positions(view) == before


def test_a_filtered_record_can_be_revealed_until_the_filters_change():
    sketch, view = laid_out(engines)
    view.set_filters(hidden_kinds=["person"], hidden_relations=["part_of"])
    view.reveal([sketch["Ada>Engine"]])
    assert "Ada>Engine" in edge_names(sketch, reopened(view))
    view.set_filters(min_weight=0.1)
    assert "Ada" not in sketch.shown(view)


def test_the_selection_keeps_its_order_and_only_what_exists():
    sketch, view = laid_out(engines)
    view.select([*sketch.seqs("Loom", "Ada>Engine", "Ada", "Loom"), 12345])
    assert sketch.names(view.selection) == ["Loom", "Ada>Engine", "Ada"]
    view.set_graph(sketch.graph(without=["Ada"]))
    assert sketch.names(view.selection) == ["Loom"]


def test_a_change_moves_no_old_node_and_puts_the_new_one_by_its_neighbour():
    sketch = engines()
    view = sketch.view()
    before = positions(view)
    sketch.edge("Cards", "Hollerith")
    view.set_graph(sketch.graph())
    after = positions(view)
    assert before.items() < after.items()
    assert np.hypot(*np.subtract(after[sketch["Hollerith"]], after[sketch["Cards"]])) < 4


def test_a_deleted_node_returns_to_its_place_even_after_a_restart():
    sketch, view = laid_out(engines)
    before = positions(view)
    view.set_graph(sketch.graph(without=["Engine"]))
    view = reopened(view)
    view.set_graph(sketch.graph())
    assert positions(view) == before


def test_a_node_can_be_given_its_place_before_it_exists():
    sketch = engines()
    view = sketch.view()
    view.show_only(sketch.seqs("Ada"))
    sketch.node("Menabrea")
    view.place(sketch["Menabrea"], (40.0, 2.0))
    view.set_graph(sketch.graph())
    assert positions(view)[sketch["Menabrea"]] == (40, 2)


def test_a_partial_view_admits_new_notes_on_its_members_and_nothing_else():
    sketch = engines()
    view = sketch.view()
    view.show_only(sketch.seqs("Ada", "Engine"))
    sketch.note("On Ada", "Ada")
    sketch.note("On her part", "Ada>Engine")
    sketch.note("On the loom", "Loom")
    sketch.edge("Ada", "Byron")
    view.set_graph(sketch.graph())
    assert sketch.shown(view) == {"Ada", "Engine", "On Ada", "On her part"}


def test_a_saved_view_keeps_members_positions_pins_filters_camera_and_style():
    sketch, view = laid_out(engines)
    overview = positions(view)
    view.show_only(sketch.seqs("Ada", "Engine", "Loom"))
    view.move(np.array(sketch.seqs("Ada")), np.array([[7, 8]]))
    view.pin(view.nodes_named(sketch.seqs("Ada")), True)
    view.set_filters(hidden_relations=["part_of"], min_weight=0.25)
    view.look(Camera(1, 2, 33))
    view.colour_by("tag")
    view.size_by("equal")
    other = reopened(view)
    assert positions(other) == positions(view)
    assert sketch.names(other.scene.seq[other.scene.pinned]) == ["Ada"]
    assert (other.filters, other.camera) == (view.filters, Camera(1, 2, 33))
    assert (other.colouring, other.sizing) == ("tag", "equal")
    other.show_everything()
    assert positions(other) == overview


def test_back_and_forward_retrace_members_camera_and_selection():
    sketch, view = laid_out(engines)
    view.look(Camera(1, 2, 33))
    view.select(sketch.seqs("Loom"))
    view.show_only(sketch.seqs("Ada"))
    view.select(sketch.seqs("Ada"))
    view.trail.go_back()
    assert (sketch.shown(view), view.camera, sketch.names(view.selection)) == (EVERYTHING, Camera(1, 2, 33), ["Loom"])
    view.trail.go_forward()
    assert sketch.shown(view) == {"Ada"}
    assert not view.trail.ahead


def test_hidden_neighbours_are_counted_once_each_and_within_the_filters():
    sketch = engines()
    sketch.edge("Engine", "Ada", "introduced_by")
    view = sketch.view()
    view.show_only(sketch.seqs("Engine"))
    assert view.scene.hidden_neighbours.tolist() == [3]
    view.set_filters(hidden_kinds=["person"])
    assert view.scene.hidden_neighbours.tolist() == [1]


def test_a_path_runs_against_arrows_and_through_hidden_nodes_but_not_through_filters():
    sketch, view = laid_out(engines)
    view.hide(view.nodes_named(sketch.seqs("Engine")))
    path = browsing.path_between(view, sketch["Loom"], sketch["Ada"])
    assert sketch.names(path) == ["Loom", "Engine>Loom", "Engine", "Ada>Engine", "Ada"]
    view.set_filters(min_weight=0.5)
    assert "Babbage" in sketch.names(browsing.path_between(view, sketch["Loom"], sketch["Ada"]))
    assert browsing.path_between(view, sketch["Loom"], sketch["Alone"]) is None


def test_nodes_are_coloured_by_kind_tag_or_community():
    sketch, view = laid_out(engines)

    def groups(*names):
        return view.scene.group[view.scene.nodes_of(sketch.seqs(*names))].tolist()

    ada, babbage, engine = groups("Ada", "Babbage", "Engine")
    assert ada == babbage != engine
    view.colour_by("tag")
    assert [view.scene.tags[group] for group in groups("Ada", "Engine", "Loom")] == ["victorian", "machine", "machine"]
    assert groups("Alone") == [-1]
    sketch, view = laid_out(villages, 6, 200)
    assert view.scene.colouring == "community"
    assert len(set(groups(*(f"Mayor {number}" for number in range(6))))) == 6


def test_size_follows_degree_or_pagerank():
    sketch = Sketch()
    for reader in range(12):
        sketch.edge("Survey", f"Paper {reader}")
    for reader in range(6):
        sketch.edge(f"Paper {reader}", "Classic")
    view = sketch.view()
    assert sketch.names(view.scene.seq[:1]) == ["Survey"]
    view.size_by("pagerank")
    lay_out_now(view)
    assert sketch.names(view.scene.seq[:1]) == ["Classic"]
    view.size_by("equal")
    assert np.ptp(view.scene.bulk) == 0


@pytest.mark.parametrize("layout", ["force", "layered", "radial"])
def test_a_layout_leaves_pins_alone(layout):
    sketch, view = laid_out(engines)
    view.move(np.array(sketch.seqs("Loom")), np.array([[30, -4]]))
    view.pin(view.nodes_named(sketch.seqs("Loom")), True)
    lay_out_now(view, layout)
    assert view.position(sketch["Loom"]) == (30, -4)
    assert len(set(positions(view).values())) == len(EVERYTHING)


@pytest.mark.parametrize("relation", ["depends_on", "precedes", "extends"])
def test_layers_follow_the_ordering_relations_whatever_other_edges_say(relation):
    sketch = Sketch()
    for upper, lower in ("AB", "BC", "AD"):
        sketch.edge(lower, upper)
        sketch.edge(upper, lower, relation)
    view = sketch.view()
    lay_out_now(view, "layered")
    y = {name: view.position(sketch[name])[1] for name in "ABCD"}
    assert y["A"] < y["B"] == y["D"] < y["C"]


NAMES = st.lists(st.sampled_from(sorted(EVERYTHING)), unique=True, max_size=3)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(["hide", "only", "reveal", "delete", "pin", "filter", "back", "all"]), NAMES))
)
def test_any_browsing_leaves_a_view_that_is_whole_and_can_be_saved(steps):
    sketch, view = laid_out(engines)
    overview = positions(view)
    for step, names in steps:
        seqs = sketch.seqs(*names)
        match step:
            case "hide":
                view.hide(view.nodes_named(seqs))
            case "only":
                view.show_only(seqs)
            case "reveal":
                view.reveal(seqs)
            case "delete":
                view.set_graph(sketch.graph(without=names))
            case "pin":
                view.pin(view.nodes_named(seqs), True)
            case "filter":
                view.set_filters(hidden_kinds=["person"][: len(names)])
            case "back" if view.trail.behind:
                view.trail.go_back()
            case "all":
                view.show_everything()
        other = reopened(view)
        assert not view.awaits_layout
        assert positions(other) == positions(view)
        assert (other.places.has(PINNED) == view.places.has(PINNED))[view.shown].all()
    view.set_graph(sketch.graph())
    view.set_filters(Filters())
    view.show_everything()
    assert positions(view) == overview
