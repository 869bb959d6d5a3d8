from itertools import combinations, groupby

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from khive_desktop.gui.features.map.drawing.plates import caption
from khive_desktop.gui.features.map.regions import find_regions
from khive_desktop.gui.features.map.slices import finish
from khive_desktop.gui.kit import theme
from tests.gui.features.map.graphs import Sketch, engines, laid_out, sample, villages
from tests.gui.features.map.hand import opened
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("screen")

MIDDLE = QPoint(450, 320)


def roles(hand):
    return {role for role, _ in hand.canvas.labels}


def overlapping(hand):
    boxes = [box.adjusted(0.1, 0.1, -0.1, -0.1) for box in hand.canvas.labels.values()]
    return [pair for pair in combinations(boxes, 2) if pair[0].intersects(pair[1])]


def test_each_community_is_a_region_named_after_its_leader():
    sketch, view = laid_out(villages, 6, 200)
    regions = {region.community.leaders[0]: region for region in finish(find_regions(view.scene))}
    for number in range(6):
        region = regions[f"Mayor {number}"]
        low, high = region.bounds
        assert region.community.tags == (f"village {number}",)
        assert np.less(low, mayor := view.position(sketch[f"Mayor {number}"])).all()
        assert np.less(mayor, high).all()


async def test_zooming_goes_from_a_map_through_leading_names_to_all_names(qapp):
    async with opened(*laid_out(villages, 6, 200)) as hand:
        await hand.zoom_to(MIDDLE, 2.5)
        assert roles(hand) == {"region"}
        title = hand.canvas.labels["region", 0].center().toPoint()
        await hand.double_click(title)
        assert hand.canvas.camera.scale > 6

        def named_and_seen():
            seen = hand.canvas.seen
            return hand.labelled("name"), hand.sketch.names(seen.scene.seq[seen.nodes_within(60 + 60j, 700 + 500j)])

        hand.pane.jump_to(hand.sketch["Mayor 0"])
        await hand.rest()
        await hand.click(QPoint(2, 2))
        await hand.zoom_to(MIDDLE, 18)
        named, in_sight = named_and_seen()
        assert "Mayor 0" in named
        assert len(named) < len(in_sight)
        await hand.zoom_to(MIDDLE, 250)
        named, in_sight = named_and_seen()
        assert named >= set(in_sight)


async def test_cards_and_edge_labels_come_in_as_the_user_nears(qapp):
    async with opened(*laid_out(engines)) as hand:
        await hand.zoom_to(MIDDLE, 14)
        assert roles(hand) == {"name"}
        await hand.zoom_to(MIDDLE, 60)
        assert roles(hand) == {"name", "card"}
        short = hand.canvas.labels["card", hand.sketch["Note G"]]
        await hand.zoom_to("Ada", 130)
        assert "Ada>Babbage" in hand.labelled("edge")
        await hand.zoom_to("Note G", 200)
        assert hand.canvas.labels["card", hand.sketch["Note G"]].height() > short.height()


async def test_the_sample_opens_with_its_leading_names_and_no_label_clipped(qapp):
    async with opened(*laid_out(sample)) as hand:
        assert hand.labelled("name") >= set(hand.sketch.names(hand.view.scene.seq[:10]))
        assert len(hand.labelled("name")) > 60
        assert all(hand.canvas.rect().toRectF().contains(box) for box in hand.canvas.labels.values())


@pytest.mark.parametrize(("graph", "notches"), [((sample,), 0.35), ((villages, 6, 200), 0.5)])
async def test_labels_neither_overlap_nor_flicker_during_a_zoom(qapp, monkeypatch, graph, notches):
    # However slow the machine is, the hand must not seem to have rested.
    monkeypatch.setattr("khive_desktop.gui.features.map.renderer._RESTED_AFTER_MS", 600_000)
    async with opened(*laid_out(*graph), resting=False) as hand:
        renderer, history = hand.canvas.renderer, []
        await until(lambda: renderer.is_sharp)
        for _ in range(14):
            hand.turn_wheel(MIDDLE, notches)
            hand.pane.mouse_target.repaint()
            assert overlapping(hand) == []
            await until(lambda: renderer.is_sharp)
            hand.pane.mouse_target.repaint()
            assert overlapping(hand) == []
            history.append({label.key: np.round(label.side, 2) for label in renderer.frame.labels})
        for key in set().union(*history):
            stays = [side for side, _ in groupby(frame.get(key) for frame in history) if side is not None]
            assert len(stays) == 1, key
        hand.glide(hand.sketch.names(hand.view.scene.seq[hand.canvas.seen.nodes[:1]])[0])
        hand.pane.mouse_target.repaint()
        assert overlapping(hand) == []


def pair(*edges):
    sketch = Sketch()
    for number, (source, target) in enumerate(edges):
        sketch.edge(source, target, name=f"edge {number}")
    view = sketch.view()
    view.place(sketch["A"], (0, 0))
    view.place(sketch["B"], (4, 1))
    return sketch, view


async def test_opposite_and_parallel_edges_stay_apart_and_each_can_be_picked(qapp):
    async with opened(*pair("AB", "BA", "AB")) as hand:
        names, pixels = [f"edge {number}" for number in range(3)], hand.pixels()
        assert min((hand.at(a) - hand.at(b)).manhattanLength() for a, b in combinations(names, 2)) > 15
        for name in names:
            x, y = hand.at(name).toTuple()
            assert pixels[y - 4 : y + 5, x].min() < 225
            await hand.click(name)
            assert hand.selected == [name]


async def test_a_line_is_antialiased_and_has_a_head_at_its_target(qapp):
    async with opened(*pair("AB")) as hand:
        ink = QColor(theme.LIGHT.canvas).red() - hand.pixels()[:, :, 0]
        x, y = hand.at("edge 0").toTuple()
        assert len(np.unique(ink[y - 8 : y + 8, x - 20 : x + 20])) > 4
        reach = round(float(hand.canvas.seen.radii(np.array([0]))[0]) * 1.1) + 7

        def ink_beside(name, side):
            x, y = hand.at(name).toTuple()
            return ink[y + side * reach // 4 - 5 : y + side * reach // 4 + 6, x + side * reach].sum()

        assert ink_beside("B", -1) > 2 * ink_beside("A", 1) > 0


async def test_the_picture_follows_the_theme(qapp):
    async with opened(*laid_out(engines)) as hand:
        theme.apply(qapp, theme.DARK)
        await until(lambda: hand.canvas.renderer.frame.order.inks.theme is theme.DARK)
        await hand.rest()
        assert QColor(*hand.pixels()[2, 2].tolist()).name() == theme.DARK.canvas
        theme.apply(qapp, theme.LIGHT)


@pytest.mark.parametrize(
    "name", ["", " \n", "<b>bold</b> &amp;", "x" * 5000, "😀" * 200, "שלום עולם " * 9, "漢字" * 90]
)
def test_any_name_makes_a_small_label_of_plain_text(name):
    plate = caption(name, 11, "#000000", "#ffffff")
    assert plate.size[0] <= 156
    assert len(plate.lines) <= 2
    assert name.strip().startswith(plate.lines[0].text.rstrip("…"))
