"""What the window does for a graph of a million, with the limits lowered to the sample's size."""

import numpy as np
import pytest

from tests.waiting import until


@pytest.fixture(autouse=True)
def all_is_large(monkeypatch):
    monkeypatch.setattr("khive_desktop.gui.state.scenes.LARGE_FROM", 0)
    monkeypatch.setattr("khive_desktop.gui.state.newcomers._WHOLE_UP_TO", 0)


async def test_the_last_scene_is_drawn_until_the_next_is_ready(sample):
    async with sample as user:
        view = user.view
        before = view.drawn
        view.set_filters(hidden_kinds=["person"])
        assert view.drawn is before
        await until(lambda: view.drawn is not before)
        await user.rest()
        assert user.map.canvas.renderer.frame.order.seen.scene is view.scene
        assert "person" in before.entity_kinds.keys() - view.scene.entity_kinds.keys()


async def test_a_new_node_finds_room_and_can_be_clicked(sample):
    async with sample as user:
        await user.do("create", kind="concept", name="Newcomer")
        scene = user.view.scene
        (node,) = scene.nodes_of([user.seq("Newcomer")])
        assert np.sort(np.linalg.norm(scene.xy - scene.xy[node], axis=1))[1] > 0.9
        await user.find("Newcomer")
        await user.press("Esc")
        await user.click_node("Newcomer")
        assert user.view.selection == (user.seq("Newcomer"),)
