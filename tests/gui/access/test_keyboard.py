from collections import Counter

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAccessible, QShortcut
from PySide6.QtWidgets import QApplication, QMenu

from khive_desktop.gui.features.map import narration
from khive_desktop.gui.kit.keyboard import stops_in
from khive_desktop.gui.shell.shortcuts import lines_of
from khive_desktop.host.settings import Settings
from tests.gui.access.tour import ROOM


def has_keyboard(pane):
    return pane.isAncestorOf(QApplication.focusWidget())


def on_the_sheet(dialog):
    groups = map(dialog.sheet.topLevelItem, range(dialog.sheet.topLevelItemCount()))
    return [
        (group.text(0), item.text(0), item.text(1))
        for group in groups
        for item in map(group.child, range(group.childCount()))
    ]


async def test_keys_go_between_panes_and_tabs_and_work_the_canvas_and_the_table(sample, monkeypatch):
    heard = []
    monkeypatch.setattr(narration, "announce", lambda _source, words: heard.append(words))
    async with sample as user:
        bench = user.bench
        await user.press("Right")
        described = QAccessible.queryAccessibleInterface(user.map.canvas).text(QAccessible.Text.Description)
        assert heard == [described] == ["MIT, org, 10 edges"]
        await user.press("Shift+Right")
        assert heard[-1].endswith(". 2 selected")
        await user.press("Escape", "Right", ".")
        assert heard[-1].startswith("Edge: ")

        panes = (bench.search, bench.sidebar, bench.places, user.inspector)
        holders = [pane for stop in stops_in(user.window) for pane in panes if pane.isAncestorOf(stop)]
        assert holders == sorted(holders, key=panes.index)

        for pane in (user.inspector, bench.search, bench.sidebar, user.map.canvas):
            await user.press("F6")
            assert has_keyboard(pane)
        await user.press("Shift+F6")
        assert has_keyboard(bench.sidebar)

        user.window.resize(ROOM)
        await user.press("Ctrl+Tab", "Ctrl+Home", "Right", "Alt+Down")
        assert has_keyboard(user.table.grid)
        assert (user.table.model.text(0, 1), user.table.grid.currentIndex().data()) == ("service", "document")
        await user.press("Shift+F10")
        assert isinstance(user.front, QMenu)
        await user.press("Escape", "Ctrl+PgUp")
        assert user.tab("Map").is_shown

        await user.press("Ctrl+Shift+T")
        await user.type("Read Note G")
        await user.press("Return", "Tab", "Tab")
        page = user.pane.page
        assert has_keyboard(page.complete_button)
        page.complete_button.hide()
        assert has_keyboard(page.move_button)

        await user.open_tab("Health")
        (bar := user.tab("Health").place.bar).setFocus()
        await user.press("Left", "Left")
        assert user.tab("Proposals").is_shown
        assert has_keyboard(bar)


async def test_the_shortcut_sheet_is_whole_and_the_menus_fit(sample):
    async with sample as user:
        window = user.window
        assert [tab.title for tab in user.bench.places.tabs if tab.built is None]
        await user.press("F1")
        sheet, panes = on_the_sheet(user.front), user.bench.named_panes()
        assert len(sheet) == len(lines_of(window.commands.commands, panes))
        assert {("Anywhere", "Redo", "Ctrl+Shift+Z  or  Ctrl+Y"), ("Proposals", "Approve", "A")} <= set(sheet)
        bound = [each for pane in panes.values() for each in pane.findChildren(QShortcut)]
        assert [each.key().toString() for each in bound if not each.whatsThis()] == [], "bind_key needs a title"
        await user.type("tasks SPACE")
        assert on_the_sheet(user.front) == [("Tasks", "Complete the task", "Space")]
        await user.type("x")
        assert user.sees("No shortcut matches")
        await user.press("Escape")

        keys = Counter(key for command in window.commands.commands for key in command.keys)
        keys.update(f"Alt+{menu.text().partition('&')[2][0].upper()}" for menu in window.menus.actions())
        assert [key for key, count in keys.items() if count > 1] == []
        heights = {menu.title(): menu.sizeHint().height() for menu in window.menus.findChildren(QMenu)}
        assert {title: height for title, height in heights.items() if height > ROOM.height()} == {}


async def test_the_panels_and_the_window_are_remembered_until_they_are_reset(opened, store_key):
    def widths():
        return [pane.width() for pane in user.bench.panels.shown if pane not in user.bench.places.shown]

    async with opened() as user:
        usual_size, usual_widths = user.window.size(), widths()
        user.window.resize(1200, 640)
        await user.do("create", kind="person", name="Ada")
        user.bench.panels.moveSplitter(user.bench.panels.handle(2).mapToParent(QPoint()).x() - 70, 2)
        await user.press("F9")
        widened = widths()
        assert widened == [pytest.approx(usual_widths[1] + 70, abs=3)]
        await user.open_tab("Tasks")
        await user.press("Ctrl+L")
        await user.unlock(store_key.recovery_key)
        await user.press("Ctrl+1")
        assert widths() == widened
    assert "Ada" not in Settings.load().model_dump_json()
    async with opened() as user:
        assert (user.window.size().toTuple(), widths()) == ((1200, 640), widened)
        await user.press("Shift+F9", "Right")
        assert widths() == []
        await user.press("F2")
        assert has_keyboard(user.inspector.page.name)
        await user.menu("View", "Panels", "Reset")
        assert (user.window.size(), widths()) == (usual_size, usual_widths)
