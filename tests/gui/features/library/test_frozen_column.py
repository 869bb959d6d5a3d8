"""In a table that is wider than its pane, the first column stays in sight."""

from contextlib import asynccontextmanager

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest

from tests.gui.features.library.hands import cells, column_menu, drag, move_pressed, titles
from tests.gui.user import LEFT, NONE
from tests.waiting import until

COLUMNS = [f"measurement number {number}" for number in range(10)]


@pytest.fixture
def scrolled(opened, tmp_path):
    rows = [["name", *COLUMNS], *([name, *(f"{name} {each}" for each in COLUMNS)] for name in ("Ash", "Box", "Cob"))]
    (path := tmp_path / "trees.csv").write_text("\n".join(map(",".join, rows)))

    @asynccontextmanager
    async def to_the_far_end():
        async with opened() as user:
            await user.do("desktop.import", paths=[str(path)])
            await user.open_tab("Table")
            across = user.table.grid.horizontalScrollBar()
            assert across.maximum() > 2 * user.table.grid.columnWidth(0)
            across.setValue(across.maximum())
            yield user, user.table.grid, across

    return to_the_far_end


async def test_it_looks_the_same_however_far_the_rest_is_scrolled(scrolled):
    async with scrolled() as (_, grid, across):
        without_its_edge = QRect(0, 0, grid.columnWidth(0) - 1, 120)
        first_column, whole = grid.grab(without_its_edge).toImage(), grid.grab().toImage()
        across.setValue(0)
        assert grid.grab(without_its_edge).toImage() == first_column
        assert grid.grab().toImage() != whole


async def test_clicks_reach_it_and_not_what_is_under_it(scrolled):
    async with scrolled() as (user, grid, across):
        await user.click(grid.viewport(), QPoint(40, grid.rowViewportPosition(1) + 5))
        await user.press("F2", "Ctrl+A")
        await user.type("Yew")
        await user.press("Return")
        assert sorted(cells(user)) == ["Ash", "Cob", "Yew"]

        await user.click(grid.headings.viewport(), QPoint(40, 10))
        assert cells(user) == ["Yew", "Cob", "Ash"]
        assert across.value() == across.maximum()

        await column_menu(user, "Name", "Move right")
        assert titles(user)[1] == "Name"


async def test_the_keys_never_lead_to_a_cell_under_it(scrolled):
    async with scrolled() as (user, grid, across):
        last = len(titles(user)) - 1
        await user.click_row(grid, 0, last)
        for place in reversed(range(1, last)):
            await user.press("Left")
            assert grid.currentIndex().column() == place
            assert grid.visualRect(grid.currentIndex()).left() >= grid.columnWidth(0)
        assert across.value() == 0


async def test_one_that_takes_over_half_the_room_scrolls_with_the_rest(scrolled):
    async with scrolled() as (user, grid, across):
        user.table.arranger.widen("name", grid.width() * 2 // 3)
        await user.rest()
        across.setValue(across.maximum())
        assert grid.indexAt(QPoint(40, 5)).column() > 0


async def test_its_edge_is_dragged_however_far_the_rest_is_scrolled(scrolled):
    async with scrolled() as (user, grid, _):
        width = grid.columnWidth(0)
        edge = QPoint(width - 1, 10)
        await drag(user, grid.headings.viewport(), edge, edge - QPoint(60, 0))
        layout = user.view.table.layout
        assert (layout.widths, layout.sorts, grid.columnWidth(0)) == ({"name": width - 60}, (), width - 60)


async def test_a_heading_dropped_on_it_takes_its_place_and_it_is_dragged_like_any(scrolled):
    async with scrolled() as (user, grid, _):
        headings, before = grid.headings, titles(user)

        def last():
            return QPoint(headings.left_of(len(before) - 1) + 20, 10)

        await drag(user, headings.viewport(), last(), QPoint(grid.columnWidth(0) - 30, 10))
        assert titles(user) == [before[-1], *before[:-1]]
        await drag(user, headings.viewport(), QPoint(40, 10), last())
        assert (titles(user), user.view.table.layout.sorts) == (before, ())


async def test_a_heading_held_at_the_side_scrolls_the_rest(scrolled):
    async with scrolled() as (user, grid, across):
        headings, before = grid.headings, titles(user)
        across.setValue(0)
        side = QPoint(headings.width() - 2, 10)
        QTest.mousePress(headings.viewport(), LEFT, NONE, QPoint(headings.left_of(1) + 20, 10))
        move_pressed(headings.viewport(), side)
        await until(lambda: across.value() == across.maximum())
        QTest.mouseRelease(headings.viewport(), LEFT, NONE, side)
        await user.rest()
        assert titles(user) == [before[0], *before[2:], before[1]]
