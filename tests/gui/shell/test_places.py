"""Places alone and side by side, and the one way back through them."""

from PySide6.QtGui import QColor, QImage, QPainter

from khive_desktop.gui.app import application
from tests.gui.user import launched


def in_sight(user):
    return [tab.title for tab in user.bench.places.shown_tabs if tab.pane.isVisible()]


async def test_two_places_stand_side_by_side_and_share_the_selection(qapp):
    async with launched(sample=True) as user:
        await user.push("Split")
        await user.choose("Library beside Map")
        assert in_sight(user) == ["Map", "Table"]
        await user.click_row(user.table.grid, 3)
        assert user.inspector.record.name == "Ada Lovelace"
        assert user.view.selection == (user.seq("Ada Lovelace"),)

        await user.open_tab("Duplicates")
        assert in_sight(user) == ["Map", "Duplicates"]
        await user.push("Close Map")
        assert in_sight(user) == ["Duplicates"]
        await user.press("Ctrl+\\")
        assert in_sight(user) == ["Duplicates", "Map"]


async def test_back_and_forward_go_through_places_and_the_map_alike(qapp):
    async with launched(sample=True) as user:
        await user.press("Ctrl+2")
        await user.click_row(user.table.grid, 3)
        await user.press("Return")
        assert in_sight(user) == ["Table", "Map"]
        everything = int(user.view.shown.sum())
        await user.press("F")
        focused = int(user.view.shown.sum())
        assert focused < everything

        await user.press("Alt+Left")
        assert (in_sight(user), user.view.shown.sum()) == (["Table", "Map"], everything)
        await user.press("Alt+Left")
        assert in_sight(user) == ["Table"]
        await user.push("Back")
        assert in_sight(user) == ["Map"]
        assert not user.button("Back").isEnabled()
        await user.press("Alt+Right", "Alt+Right", "Alt+Right")
        assert (in_sight(user), user.view.shown.sum()) == (["Table", "Map"], focused)


async def test_each_numbered_key_leads_where_it_always_has(qapp):
    titles = ["Map", "Table", "Proposals", "Pages", "Duplicates", None, "Health", "Activity", "Query", "Tasks"]
    async with launched(sample=True) as user:
        for digit, title in zip("1234567890", titles, strict=True):
            await user.press(f"Ctrl+{digit}")
            assert in_sight(user) == [title] if title else user.bench.panels.drawers[0].isVisible()


async def test_history_is_a_drawer_beside_the_place(qapp):
    async with launched(sample=True) as user:
        history = await user.open_history()
        assert (history.isVisible(), user.inspector.isVisible(), in_sight(user)) == (True, False, ["Map"])
        await user.press("Esc")
        assert (history.isVisible(), user.inspector.isVisible()) == (False, True)
        assert user.map.canvas.hasFocus()


def test_an_emoji_is_drawn_in_its_colours(qapp):
    picture = QImage(40, 40, QImage.Format.Format_RGB32)
    picture.fill(QColor("white"))
    with QPainter(picture) as painter:
        painter.setFont(application().font())
        painter.drawText(5, 25, "🌱")
    colours = (picture.pixelColor(x, y) for x in range(40) for y in range(40))
    assert any(colour.green() > colour.blue() + 80 for colour in colours)
