from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCalendarWidget

from khive_desktop.gui.api import properties

GIVEN = {
    "seen": "2018-03-04",
    "safe": True,
    "state": "dry",
    "birds": ["Auk"],
    "link": "www.example.org",
    "story": "One\r\nTwo",
    "khive:place": [1],
}


def cells(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return {item.text(0): item for item in items}


async def edit(user, table, name):
    table.setFocus()
    table.setCurrentItem(cells(table)[name], 1)
    await user.press("F2")


async def click_icon(user, table, name, place):
    box = table.visualRect(table.indexFromItem(cells(table)[name], place))
    await user.click(table.viewport(), QPoint(box.x() + 9, box.center().y()))


def flag(table, name):
    return cells(table)[name].data(1, Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_each_type_has_its_editor(opened, monkeypatch):
    followed = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: followed.append(url.toString()))
    async with opened() as user:
        others = [
            {"name": f"Pool {n}", "properties": {"state": "flooded", "birds": ["Heron"], "depth": n}} for n in range(5)
        ]
        await user.do("create", kind="concept", items=others)
        await user.do("create", kind="concept", name="Lake", properties=GIVEN)
        await user.find("Lake")
        table = user.inspector.page.properties.table
        assert list(cells(table)) == ["seen", "safe", "state", "birds", "link", "story"]

        await edit(user, table, "seen")
        await user.press("Alt+Down")
        assert user.front.findChild(QCalendarWidget).isVisible()
        for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
            QTest.keyClick(user.front.focusWidget(), key)
        await user.rest()
        await edit(user, table, "safe")
        await user.press("Alt+Down")
        await edit(user, table, "state")
        await user.type("flo")
        await user.press("Down", "Return")
        await edit(user, table, "birds")
        await user.press("End")
        await user.type(", he")
        await user.press("Down", "Return", "Return")
        await edit(user, table, "story")
        await user.press("Return")
        await user.push("Add a property")
        await user.type("depth")
        await user.press("Return")
        await user.type("12")
        await user.press("Return")
        changed = {"seen": "2018-03-05", "safe": False, "state": "flooded", "birds": ["Auk", "Heron"], "depth": 12}
        assert (await user.record("Lake")).properties == GIVEN | changed

        await edit(user, table, "state")
        await user.type("flood")
        await user.press("Return")
        assert (await user.record("Lake")).properties["state"] == "flood"

        await click_icon(user, table, "link", 1)
        await edit(user, table, "link")
        await user.type("file:///program")
        await user.press("Alt+Down", "Return")
        await click_icon(user, table, "link", 1)
        assert followed == ["https://www.example.org"]


async def test_a_misfit_is_kept_and_flagged_and_a_type_can_be_set_on_an_edge_too(opened):
    async with opened() as user:
        a, b = [(await user.do("create", kind="concept", name=name))["id"] for name in "AB"]
        await user.do("link", source_id=a, target_id=b, relation="extends", metadata={"code": "007", "page": 3})
        user.view.select([seq := int(user.view.graph.edges.seq[0])])
        await user.rest()
        session, table = user.bench.session, user.inspector.page.properties.table

        await click_icon(user, table, "code", 0)
        await user.choose("Yes or no")
        assert (await properties.set_types(session), flag(table, "code")) == (
            {"code": "boolean"},
            "This is neither yes nor no.",
        )
        await user.do("desktop.undo")
        assert flag(table, "code") == ""

        await edit(user, table, "page")
        await user.press("Esc", "Shift+F10")
        await user.choose("Type: number")
        await user.choose("Number")
        await edit(user, table, "page")
        await user.type("xii")
        await user.press("Return")
        assert "not a number" in flag(table, "page")
        assert (await session.read(lambda reader: reader.record(seq))).metadata == {"code": "007", "page": "xii"}
