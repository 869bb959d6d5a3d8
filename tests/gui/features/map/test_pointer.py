import numpy as np
import pytest
from PySide6.QtCore import QPoint

from tests.gui.features.map.graphs import engines, laid_out, positions, sample
from tests.gui.features.map.hand import CORNER, CTRL, SHIFT, Button, opened

pytestmark = pytest.mark.usefixtures("screen")


def recorded(signal):
    calls = []
    signal.connect(lambda *arguments: calls.append(arguments))
    return calls


async def test_clicks_select_nodes_names_edges_and_cards(qapp):
    async with opened(*laid_out(engines)) as hand:
        for name in ("Ada", "Babbage>Engine", "Note G"):
            await hand.click(name)
            assert hand.selected == [name]
        await hand.click(hand.canvas.labels["name", hand.sketch["Alone"]].center().toPoint())
        await hand.click("Loom", CTRL)
        await hand.click("Ada", SHIFT)
        assert hand.selected == ["Alone", "Loom", "Ada"]
        await hand.click("Loom", CTRL)
        assert hand.selected == ["Alone", "Ada"]
        await hand.click(CORNER)
        assert hand.selected == []


async def test_dragging_the_ground_pans_and_the_wheel_zooms_about_the_pointer(qapp):
    async with opened(*laid_out(engines)) as hand:
        before, was_at, scale = positions(hand.view), hand.at("Ada"), hand.canvas.camera.scale
        await hand.drag(CORNER, CORNER + QPoint(40, 20))
        assert hand.at("Ada") == was_at + QPoint(40, 20)
        hand.turn_wheel("Ada", 2)
        await hand.rest()
        assert hand.canvas.camera.scale > 1.5 * scale
        assert (hand.at("Ada") - was_at - QPoint(40, 20)).manhattanLength() <= 2
        await hand.press("0")
        assert hand.at("Ada") == was_at
        assert positions(hand.view) == before


async def test_a_drag_moves_the_selection_alone_and_can_be_undone(qapp):
    async with opened(*laid_out(engines)) as hand:
        before, spots = positions(hand.view), {name: hand.at(name) for name in ("Ada", "Loom", "Engine")}
        await hand.click("Ada")
        await hand.click("Loom", CTRL)
        await hand.drag("Ada", spots["Ada"] + QPoint(30, -20))
        moved = {name: (hand.at(name) - spot).toTuple() for name, spot in spots.items()}
        assert moved == {"Ada": (30, -20), "Loom": (30, -20), "Engine": (0, 0)}
        await hand.press("U")
        assert positions(hand.view) == before


async def test_escape_puts_a_dragged_node_back(qapp):
    async with opened(*laid_out(engines)) as hand:
        before = positions(hand.view)
        hand.grab("Ada", CORNER)
        await hand.press("Esc")
        await hand.let_go(CORNER)
        assert positions(hand.view) == before
        assert hand.selected == ["Ada"]


async def test_a_box_selects_what_is_in_it_and_with_control_adds(qapp):
    async with opened(*laid_out(engines)) as hand:
        left = {name for name in hand.shown if hand.at(name).x() <= 450}
        await hand.drag(CORNER, QPoint(450, 636), SHIFT)
        assert set(hand.selected) == left != hand.shown
        await hand.drag(QPoint(896, 4), QPoint(450, 636), CTRL)
        assert set(hand.selected) == hand.shown


async def test_a_drag_from_the_handle_or_with_shift_asks_for_a_link(qapp):
    async with opened(*laid_out(engines)) as hand:
        links, before = recorded(hand.pane.link_requested), positions(hand.view)
        await hand.hover("Ada")
        _, handle = hand.canvas.handle()
        await hand.drag(QPoint(round(handle.real), round(handle.imag)), "Loom")
        await hand.drag("Alone", "Cards", SHIFT)
        await hand.drag("Alone", CORNER, SHIFT)
        assert [hand.sketch.names(link[:2]) for link in links] == [["Ada", "Loom"], ["Alone", "Cards"]]
        assert positions(hand.view) == before


async def test_a_double_click_expands_a_node_or_asks_for_a_new_one(qapp):
    sketch, view = laid_out(engines)
    view.show_only(sketch.seqs("Cards"))
    async with opened(sketch, view) as hand:
        creations = recorded(hand.pane.create_requested)
        await hand.double_click("Cards")
        assert hand.shown == {"Cards", "Loom"}
        await hand.double_click(CORNER)
        assert creations == [(hand.canvas.camera.to_world((4, 4), hand.canvas.extent),)]


async def test_a_right_click_or_the_menu_key_asks_for_the_context_menu(qapp):
    async with opened(*laid_out(engines)) as hand:
        menus = recorded(hand.pane.context_requested)
        await hand.click("Loom", button=Button.RightButton)
        await hand.press("Menu")
        assert hand.selected == ["Loom"]
        assert [at for at, _ in menus] == [hand.pane.mouse_target.mapToGlobal(hand.at("Loom"))] * 2


async def test_hovering_lights_the_neighbourhood_and_fades_the_rest(qapp):
    async with opened(*laid_out(engines)) as hand:
        plain = hand.pixels()
        await hand.hover("Babbage")
        lit = hand.pixels()

        def change(name):
            x, y = hand.at(name).toTuple()
            return np.abs(lit[y, x] - plain[y, x]).sum()

        assert max(map(change, ["Babbage", "Ada", "Engine"])) == 0
        assert min(map(change, ["Loom", "Cards", "Alone"])) > 100
        await hand.hover(CORNER)
        assert (hand.pixels() == plain).all()


async def test_the_minimap_appears_when_needed_and_moves_the_camera(qapp):
    async with opened(*laid_out(sample)) as hand:
        minimap = hand.pane.minimap
        assert not minimap.isVisible()
        await hand.zoom_to(QPoint(450, 320), 90)
        assert not any(box.intersects(minimap.geometry().toRectF()) for box in hand.canvas.labels.values())
        await hand.push(minimap, QPoint(20, 20))
        near = hand.canvas.camera
        await hand.push(minimap, QPoint(130, 90))
        far = hand.canvas.camera
        assert (far.x > near.x, far.y > near.y, far.scale) == (True, True, near.scale)
        await hand.press("V")
        assert not minimap.isVisible()


async def test_the_toolbar_runs_commands_and_shows_the_present_choice(qapp):
    async with opened(*laid_out(engines)) as hand:
        buttons = hand.pane.toolbar.buttons
        assert not buttons["canvas.expand"].isEnabled()
        await hand.push(buttons["View/Colour by"])
        await hand.choose("Tag")
        entries = [entry.line.text for entry in hand.pane.legend.legend.entries]
        assert entries == ["victorian", "machine", "other or none", "note"]
        await hand.click("Cards")
        await hand.push(buttons["Graph/Focus"])
        await hand.choose("Focus on 1 hop")
        assert hand.pane.legend.summary.text() == "2 of 8 shown"
        await hand.push(buttons["canvas.show_everything"])
        assert len(hand.shown) == 8
