import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from khive_desktop.gui.features.filters.panel import FilterPanel
from khive_desktop.gui.state.filters import Filters
from tests.gui.features.map.graphs import engines
from tests.gui.features.map.hand import CTRL, LEFT, PLAIN, opened

pytestmark = pytest.mark.usefixtures("screen")


@pytest.fixture
def sketch():
    return engines()


@pytest.fixture
def view(sketch):
    return sketch.view()


@pytest.fixture
def panel(qtbot, view):
    panel = FilterPanel(view)
    qtbot.addWidget(panel)
    panel.resize(240, 900)
    panel.show()
    return panel


def click(checklist, value, modifiers=PLAIN):
    QTest.mouseClick(checklist.viewport(), LEFT, modifiers, checklist.visualItemRect(checklist.rows()[value]).center())


def test_clicks_and_keys_set_each_filter_and_clear_takes_all_away(panel, view):
    click(panel.kinds, "person")
    click(panel.tags, "machine")
    click(panel.relations, "part_of", CTRL)
    QTest.keyClick(panel.relations, Qt.Key.Key_Space)
    QTest.keyClick(panel.weight, Qt.Key.Key_PageUp)
    relations = {"links_to", "part_of", "depends_on", "annotates"}
    assert view.filters == Filters({"person"}, relations, {"machine"}, 0.1)
    assert panel.kinds.rows()["person"].checkState(0) == Qt.CheckState.Unchecked
    QTest.mouseClick(panel.clear_button, LEFT)
    assert (bool(view.filters), panel.weight.value()) == (False, 0)


def test_counts_follow_the_graph_and_many_tags_can_be_searched(panel, view, sketch):
    for number in range(30):
        sketch.node(f"Clerk {number}", "person", [f"desk {number}"])
    view.set_graph(sketch.graph())
    assert panel.kinds.rows()["person"].text(1) == "32"
    QTest.keyClicks(panel.tag_search, "K 29")
    assert list(panel.tags.rows()) == ["desk 29"]


async def test_filters_that_leave_nothing_offer_to_be_cleared(qapp, view, sketch):
    async with opened(sketch, view) as hand:
        view.set_filters(tags=["absent"])
        await hand.rest()
        assert hand.pane.hint.label.text() == "Nothing here passes the filters."
        await hand.push(hand.pane.hint.button)
        assert len(hand.shown) == 8
