import numpy as np
import pytest

from khive_desktop.analysis import worker
from khive_desktop.gui.state.view_model import GraphView
from tests.gui.features.map.graphs import engines, hub, laid_out, positions, sample, villages
from tests.gui.features.map.hand import opened
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("screen")


async def test_a_fresh_graph_glides_to_the_same_layout_each_time_and_fills_the_screen(qapp):
    sketch, view = sample(), GraphView()
    pictures = set()
    view.scene_changed.connect(lambda: pictures.add(view.scene.xy.tobytes()))
    async with opened(sketch, view) as hand:
        view.set_graph(sketch.graph())
        await hand.rest()
        assert len(pictures) > 2
        assert positions(view) == positions(laid_out(sample)[1])
        assert hand.canvas.seen.holds_everything
        assert np.ptp(hand.canvas.seen.spots.real) > 700
        assert not hand.pane.progress.isVisible()


async def test_a_large_layout_shows_its_progress_and_can_be_cancelled(qapp):
    sketch = villages(20, 1000)
    async with opened(sketch, GraphView()) as hand:
        hand.view.set_graph(sketch.graph())
        assert hand.pane.progress.label.text() == "Laying out 20,000 nodes"
        pictures = []
        hand.view.scene_changed.connect(lambda: len(hand.view.scene) and pictures.append(positions(hand.view)))
        hand.view.scene_changed.connect(lambda: len(pictures) == 1 and hand.pane.progress.button.click())
        await hand.rest()
        assert pictures == [positions(hand.view)]
        assert len(hand.shown) == 20_000
        assert not hand.pane.progress.isVisible()


async def test_stopping_before_any_picture_still_gives_every_node_a_place(qapp):
    sketch = hub(20)
    async with opened(sketch, GraphView()) as hand:
        hand.view.set_graph(sketch.graph())
        assert hand.view.awaits_layout
        hand.pane.progress.button.click()
        await hand.rest()
        assert len(set(positions(hand.view).values())) == 21


async def test_keys_lay_out_in_layers_and_rings_and_undo_takes_each_back(qapp):
    async with opened(*laid_out(engines)) as hand:
        view, before = hand.view, positions(hand.view)
        await hand.press("Shift+G")
        assert hand.at("Engine").y() < hand.at("Loom").y() < hand.at("Cards").y()
        await hand.click("Cards")
        await hand.press("R")
        reach = [np.hypot(*(hand.at(name) - hand.at("Cards")).toTuple()) for name in ("Loom", "Engine", "Ada")]
        assert reach == sorted(reach)
        assert not view.arrangement.by_force
        await hand.press("U", "U")
        assert (positions(view), view.arrangement.by_force) == (before, True)


async def test_a_layout_whose_process_dies_says_so_and_leaves_a_picture(qapp):
    sketch = hub(20)
    async with opened(sketch, GraphView()) as hand:
        worker.shutdown()
        hand.view.set_graph(sketch.graph())
        await until(lambda: worker._busy)
        worker.shutdown()
        await hand.rest()
        assert hand.messages[0].startswith("The layout failed")
        assert len(hand.shown) == 21
        await hand.press("G")
        assert not hand.pane.arranger.failure
