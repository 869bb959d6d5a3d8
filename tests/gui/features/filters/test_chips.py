from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from khive_desktop.gui.features.filters.option_list import HIDE_COLUMN, Option
from khive_desktop.gui.state.filters import KINDS, RELATIONS, TAGS, Filters
from tests.gui.features.filters.hands import chips, click_option, keep_only, offered

CTRL = Qt.KeyboardModifier.ControlModifier


async def test_two_clicks_list_the_papers_and_counts_follow(sample):
    async with sample as user:
        bar = user.filters
        await keep_only(user, KINDS, "document/paper")
        assert (chips(user), bar.passing.text(), user.view.shown.sum()) == (["paper"], "9 of 169", 9)
        await user.press("Ctrl+2")
        assert (bar.isVisible(), user.table.model.rowCount()) == (True, 9)

        await user.push("Add a filter")
        assert (offered(user, KINDS)["document/paper"], offered(user, KINDS)["person"]) == ("kept, 9", "47")
        tag, count = next(iter(offered(user, TAGS).items()))
        await click_option(user, Option(TAGS, tag), HIDE_COLUMN, CTRL)
        assert offered(user, TAGS)[tag] == f"left out, {count}"
        assert offered(user, KINDS)["document/paper"] == f"kept, {9 - int(count)}"
        await user.press("Esc")
        assert (chips(user), user.table.model.rowCount()) == (["paper", f"not tag {tag}"], 9 - int(count))

        await user.click(bar.chips[1].body)
        assert not offered(user, KINDS)
        await click_option(user, Option(TAGS, tag))
        await user.push("Remove the filter paper")
        assert user.view.filters == Filters(tags={tag})
        await user.open_tab("Query")
        assert not bar.isVisible()
        await user.open_tab("Table")
        await user.push("Clear filters")
        assert (chips(user), bar.passing.text(), user.table.model.rowCount()) == ([], "", 151)


async def test_keys_and_the_palette_set_and_remove_every_filter(sample):
    async with sample as user:
        bar = user.filters
        await user.press("Ctrl+2")
        # All of it is typed before anything has been counted.
        QTest.keyClick(user.table.grid, Qt.Key.Key_F, CTRL | Qt.KeyboardModifier.ShiftModifier)
        QTest.keyClicks(bar.picker.sought, "PERSON\r")
        await user.rest()
        await user.press("Ctrl+Shift+F")
        await user.type("tag networks")
        assert list(offered(user, TAGS)) == ["neural networks", "networks"]
        await user.press("Shift+Return")
        assert chips(user) == ["person", "not tag networks"]
        assert user.table.grid.hasFocus()
        await user.press("Shift+F")
        assert not user.view.filters

        await user.open_tab("Query")
        await user.find(">filter by relation")
        relations = offered(user, RELATIONS)
        await user.press("Down", "Return")
        second = list(relations)[1]
        assert (bar.isVisible(), user.view.filters) == (True, Filters(relations={second}))
        assert f"with {relations[second]} of " in bar.passing.text()
        await user.find(">filter weight")
        await user.press("PgUp", "Return")
        assert chips(user)[1] == "weight at least 0.1"

        bar.add_button.setFocus()
        await user.press("Shift+Tab", "Delete")
        assert (user.view.filters, bar.add_button.hasFocus()) == (Filters(relations={second}), True)


async def test_rare_tags_can_be_reached_and_many_chips_wrap(sample):
    async with sample as user:
        bar = user.filters
        items = [{"name": f"Clerk {number}", "tags": [f"R&D <b>desk</b> {number}"]} for number in range(30)]
        await user.do("create", kind="person", items=items)
        await user.push("Add a filter")
        await click_option(user, TAGS)
        assert len(offered(user, TAGS)) == 40
        await user.type("> 29")
        await user.press("Return")
        assert user.names(user.view.shown) == ["Clerk 29"]

        one_line = bar.height()
        long_names = [f"{number} " + "very long " * 9 for number in range(3)]
        user.view.set_filters(hidden_tags=long_names, hidden_folders=long_names, hidden_relations=long_names)
        await user.rest()
        assert bar.height() > one_line
        assert all(chip.visibleRegion().boundingRect() == chip.rect() for chip in bar.chips)


async def test_filters_that_leave_nothing_offer_to_be_cleared(sample):
    async with sample as user:
        user.view.set_filters(tags=["absent"])
        await user.rest()
        assert user.sees("Nothing here passes the filters.")
        await user.click(user.map.hint.button)
        assert (chips(user), user.view.shown.all()) == ([], True)
