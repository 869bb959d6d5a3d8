from collections import Counter

import pytest
from PySide6.QtGui import QKeySequence

from khive_desktop.gui.features.map.layouts import lay_out_now
from khive_desktop.gui.state.view_model import GraphView
from tests.gui.features.map.graphs import Sketch, engines, hub, laid_out, positions
from tests.gui.features.map.hand import CTRL, opened

pytestmark = pytest.mark.usefixtures("screen")


def only(name, sketch):
    view = GraphView(sketch.graph())
    view.show_only([sketch[name]])
    lay_out_now(view)
    view.select([sketch[name]])
    return sketch, view


async def test_expanding_brings_the_counted_neighbours_and_collapsing_takes_them_back(qapp):
    async with opened(*only("Ada", engines())) as hand:
        before = positions(hand.view)
        assert hand.labelled("badge") == {"Ada"}
        await hand.press("E")
        assert hand.shown == {"Ada", "Babbage", "Engine", "Note G"}
        assert hand.labelled("badge") == {"Engine"}
        assert before.items() < positions(hand.view).items()
        assert all(hand.canvas.rect().contains(hand.at(name)) for name in hand.shown)
        await hand.press("E")
        assert "already shown" in hand.messages[-1]
        await hand.click("Babbage")
        await hand.press("P")
        await hand.click("Ada")
        await hand.press("C")
        assert hand.shown == {"Ada", "Babbage", "Engine"}


async def test_expanding_and_collapsing_by_relation_and_direction(qapp):
    async with opened(*only("Loom", engines())) as hand:
        await hand.press("Shift+E")
        assert hand.offered[1:] == ["depends on, outgoing\t1", "depends on, incoming\t1"]
        await hand.choose("depends on, incoming")
        assert hand.shown == {"Loom", "Engine"}
        await hand.press("Shift+E", "Return")
        assert hand.shown == {"Loom", "Engine", "Cards"}
        await hand.press("Shift+C")
        await hand.choose("depends on, incoming")
        assert hand.shown == {"Loom", "Cards"}


async def test_a_hub_of_5000_edges_asks_before_it_floods_the_view(qapp):
    async with opened(*only("Hub", hub(5000))) as hand:
        await hand.press("E")
        assert hand.offered == [
            "5,000 neighbours would flood the view",
            "Show the 40 best connected",
            "Show all 5,000",
            "contains, outgoing\t4,500",
            "enables, outgoing\t500",
        ]
        await hand.press("Esc")
        assert hand.shown == {"Hub"}
        await hand.press("E", "Return")
        before = positions(hand.view)
        assert len(before) == 41
        await hand.press("E")
        await hand.choose("Show all 4,960")
        assert len(hand.shown) == 5001
        assert before.items() < positions(hand.view).items()


async def test_focus_reaches_one_to_three_hops_and_back_returns(qapp):
    async with opened(*laid_out(engines)) as hand:
        overview = positions(hand.view)
        await hand.click("Cards")
        await hand.press("1")
        assert hand.shown == {"Cards", "Loom"}
        await hand.press("2")
        assert hand.shown == {"Cards", "Loom", "Engine", "Doubt"}
        await hand.press("3")
        assert hand.shown == {"Cards", "Loom", "Engine", "Doubt", "Ada", "Babbage"}
        await hand.press("Alt+Left", "Alt+Left", "Backspace")
        assert positions(hand.view) == overview
        await hand.press("Alt+Right")
        assert hand.shown == {"Cards", "Loom"}


async def test_the_path_between_two_nodes_is_shown_selected_and_named(qapp):
    sketch, view = laid_out(engines)
    view.hide(view.nodes_named(sketch.seqs("Engine")))
    async with opened(sketch, view) as hand:
        await hand.click("Ada")
        await hand.click("Loom", CTRL)
        await hand.press("T")
        assert hand.selected == ["Ada", "Ada>Engine", "Engine", "Engine>Loom", "Loom"]
        assert hand.labelled("name") >= {"Ada", "Engine", "Loom"}
        view.select(sketch.seqs("Ada", "Alone"))
        await hand.press("T")
        assert hand.messages[-1] == "No path joins these two."


async def test_hiding_everything_offers_the_way_back(qapp):
    async with opened(*laid_out(engines)) as hand:
        before = positions(hand.view)
        await hand.click("Ada")
        await hand.press("H")
        assert (len(hand.shown), hand.selected) == (7, [])
        assert "Ada" not in hand.labelled("name")
        await hand.press("Ctrl+A", "H")
        assert hand.pane.hint.label.text() == "This view is empty."
        await hand.push(hand.pane.hint.button)
        assert positions(hand.view) == before


async def test_a_jump_reveals_selects_and_centres(qapp):
    sketch, view = laid_out(engines)
    view.set_filters(hidden_kinds=["person"])
    async with opened(sketch, view) as hand:
        hand.pane.jump_to(sketch["Ada"])
        await hand.rest()
        assert (hand.selected, hand.at("Ada").toTuple()) == (["Ada"], (450, 320))
        await hand.press("Alt+Left")
        assert "Ada" not in hand.shown


def compass():
    sketch = Sketch()
    places = {"North": (0, -2), "East": (1.5, 0), "South": (0, 2), "West": (-1.5, 0)}
    for name in places:
        sketch.edge("Middle", name)
    view = sketch.view()
    for name, xy in (places | {"Middle": (0, 0)}).items():
        view.place(sketch[name], xy)
    return sketch, view


async def test_the_keyboard_walks_by_direction_and_along_edges(qapp):
    async with opened(*compass()) as hand:
        walked = []
        for key in ("Right", "Right", "Left", "Up", "Down", ".", ".", ",", "Return"):
            await hand.press(key)
            walked += hand.selected
        assert walked[:5] == ["Middle", "East", "Middle", "North", "Middle"]
        assert walked[5:] == ["Middle>North", "Middle>East", "Middle>North", "North"]
        await hand.press("Shift+Down")
        assert hand.selected == ["North", "Middle"]
        await hand.press("Shift+B")
        assert len(hand.selected) == 5
        await hand.press("Esc")
        assert hand.selected == []


async def test_the_keyboard_pans_zooms_nudges_and_selects_the_screen(qapp):
    async with opened(*compass()) as hand:
        await hand.press("Ctrl+Right")
        assert hand.at("Middle").x() < 450
        await hand.press("Home", "+", "B")
        assert set(hand.selected) == {"West", "Middle", "East"}
        await hand.press("Esc", "Up", "Alt+Shift+Down")
        assert hand.view.position(hand.sketch["Middle"])[1] > 0
        await hand.press("-", "Z")
        assert hand.at("Middle").toTuple() == (450, 320)


async def test_keys_choose_colour_and_size(qapp):
    async with opened(*laid_out(engines)) as hand:
        chosen = []
        for key in "546897":
            await hand.press(key)
            chosen.append(hand.view.scene.colouring if key < "7" else hand.view.sizing)
        assert chosen == ["community", "kind", "tag", "pagerank", "equal", "degree"]
        assert hand.view.places.rank.all()


async def test_a_change_to_the_graph_shows_in_place(qapp):
    sketch = engines()
    async with opened(sketch, sketch.view()) as hand:
        before = {name: hand.at(name) for name in hand.shown - {"Alone"}}
        sketch.edge("Engine", "Mill")
        hand.view.set_graph(sketch.graph(without=["Alone"]))
        await hand.rest()
        assert {name: hand.at(name) for name in before} == before
        assert "Mill" in hand.shown
        assert "Alone" not in hand.labelled("name")


async def test_each_key_has_one_meaning_and_is_in_the_manual(qapp, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "guides" / "map.md").read_text("utf-8")
    async with opened(*laid_out(engines)) as hand:
        keys = [key for command in hand.pane.commands() for key in command.keys]
    assert Counter(QKeySequence(key).toString() for key in keys).most_common(1)[0][1] == 1
    assert [key for key in keys if f"`{key}`" not in manual] == []


async def test_commits_wait_behind_their_projects_badge(qapp):
    sketch = engines()
    for number in range(3):
        sketch.note(f"c{number}", "Engine", kind="commit")
    async with opened(sketch, sketch.view()) as hand:
        hand.view.show_everything()
        await hand.rest()
        assert (hand.labelled("badge"), "c0" in hand.shown) == ({"Engine"}, False)
        await hand.double_click("Engine")
        assert {"c0", "c1", "c2"} <= hand.shown
