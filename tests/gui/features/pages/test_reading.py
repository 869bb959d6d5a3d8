"""Pages beside other places: the selection that they share, and the one way back."""

from contextlib import closing

from PySide6.QtCore import Qt

from khive_desktop.store.connection import connect
from tests.folders.vault import write
from tests.gui.features.pages.test_pages import click_words, pages
from tests.gui.shell.test_palette import rows, search
from tests.gui.shell.test_places import in_sight
from tests.waiting import until

FILLER = "".join(
    f"Filler {number}, with enough words in it to wrap where the page is narrow.\n\n" for number in range(80)
)
NOTES = {
    "Home.md": "Start at [[Tides]]. #sea",
    "Sea/Tides.md": f'---\ncause: "[[Moon]]"\nempty:\n---\n{FILLER}A **spring** tide, in spring. See [[Waves]].',
    "Sea/Waves.md": "Ask [[Nobody]].",
    "Sky/Moon.md": "Round.",
    "Sky/Far/Day 10.md": "Later.",
    "Sky/Far/Day 2.md": "Sooner.",
}


def listed(item):
    return [item.child(place).text(0) for place in range(item.childCount())]


def is_in_sight(view, words):
    return view.viewport().rect().intersects(view.cursorRect(view.document().find(words)))


async def click_in_list(user, tree, name):
    (item,) = tree.findItems(name, Qt.MatchFlag.MatchRecursive)
    await user.click(tree.viewport(), tree.visualItemRect(item).center())
    return item


async def test_reading_goes_from_a_search_through_links_and_the_list_and_back(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", NOTES))})
    async with opened() as user:
        await user.find("Home")
        pane = await user.open_tab("Pages")
        assert pane.title.text() == "Home"
        await user.find("spring")
        bar = pane.preview.verticalScrollBar()
        assert (pane.title.text(), pane.find_bar.count.text(), bar.value() > 0) == ("Tides", "1 of 2", True)
        assert pane.preview.toPlainText().split()[:3] == ["cause", "Moon", "Filler"]
        await user.press("Ctrl+F", "Return")
        assert pane.find_bar.count.text() == "2 of 2"
        await user.press("Esc")
        bar.setValue(place := bar.maximum())
        await click_words(user, pane.preview, "Waves")
        await user.press("Alt+Left")
        await until(lambda: bar.value() == place)
        assert (pane.title.text(), pane.find_bar.isVisible()) == ("Tides", False)
        await user.press("Alt+Right")
        assert (pane.tree.currentItem().text(0), user.view.selection) == ("Waves", (user.seq("Waves"),))

        assert listed(pane.tree.topLevelItem(0)) == ["Sea", "Sky", "Home"]
        for name in ("Sky", "Far", "Day 10"):
            item = await click_in_list(user, pane.tree, name)
        assert (listed(item.parent()), pane.preview.toPlainText()) == (["Day 2", "Day 10"], "Later.")
        assert pane.tree.hasFocus()
        write(tmp_path / "notes", {"Sky/Far/Day 3.md": "New."})
        await until(lambda: listed(pane.tree.currentItem().parent()) == ["Day 2", "Day 3", "Day 10"])

        await user.press("Ctrl+K")
        assert rows(user)[:3] == ["Waves", "Tides", "Home"]
        assert await search(user, "#se") == ["sea"]
        await user.press("Return")
        assert rows(user) == ["Home"]
        assert await search(user, "unresolved") == ["Nothing matches. Try fewer words."]


async def test_each_act_is_one_stop_and_back_and_forward_retrace_them_all(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", NOTES))})
    async with opened() as user:
        pane = pages(user).pane

        def here():
            return in_sight(user), pane.title.text() if pane.isVisible() else None, user.view.selection

        async def click_node(name):
            await user.click(user.map.mouse_target, user.spot(name))

        async def pick_from_list(name):
            await user.push("List of pages")
            await click_in_list(user, pane.tree, name)

        acts = [
            (lambda: user.find("Home"), None),
            (lambda: user.press("Ctrl+Shift+O"), "Home"),
            (lambda: click_words(user, pane.preview, "Tides"), "Tides"),
            (lambda: click_node("Waves"), "Waves"),
            (lambda: click_words(user, pane.preview, "Nobody"), "Waves"),
            (lambda: user.click_row(user.inspector.page.edges.list, 0), "Waves"),
            (lambda: user.click_row(user.inspector.page.edges.list, 1), "Tides"),
            (lambda: user.find("Moon"), "Moon"),
            (lambda: pick_from_list("Home"), "Home"),
            (lambda: user.push("Close Map"), "Home"),
            (lambda: user.press("Ctrl+2"), None),
        ]
        stops = [here()]
        for act, title in acts:
            await act()
            assert (len(user.view.trail.behind), here()[1]) == (len(stops), title)
            stops.append(here())
        for stop in reversed(stops[:-1]):
            await user.press("Alt+Left")
            assert here() == stop
        for stop in stops[1:]:
            await user.press("Alt+Right")
            assert here() == stop


async def test_a_citation_opens_the_map_beside_the_line_that_is_being_read(opened, registry):
    await registry.dispatch("create", {"name": "Darwin", "kind": "person"})
    text = f"[[#Last|Skip]]\n\n{FILLER}As [[Darwin]] says.\n\n{FILLER}# Last\n\nThe end."
    await registry.dispatch("desktop.save_page", {"name": "Essay", "text": text})
    async with opened() as user:
        await user.find("Essay")
        pane = await user.open_tab("Pages")
        preview = pane.preview
        await user.push("Read")
        await click_words(user, preview, "Skip")
        assert is_in_sight(preview, "The end")
        await user.press("Alt+Left")
        assert preview.verticalScrollBar().value() == 0

        preview.setTextCursor(preview.document().find("Darwin"))
        scrolled = preview.verticalScrollBar().value()
        await click_words(user, preview, "Darwin")
        assert (in_sight(user), user.inspector.record.name) == (["Pages", "Map"], "Darwin")
        assert user.inspector.isVisible()
        await until(lambda: is_in_sight(preview, "Darwin"))
        await user.press("Alt+Left")
        assert in_sight(user) == ["Pages"]
        await until(lambda: preview.verticalScrollBar().value() == scrolled)


async def test_a_narrow_pane_follows_the_library_keeps_typing_and_calls_up_its_sides(opened, registry):
    for name, text in (("Apple", "See [[Pear]]."), ("Pear", "Ripe.")):
        await registry.dispatch("desktop.save_page", {"name": name, "text": text})
    async with opened() as user:
        user.window.resize(1280, 720)
        await user.open_tab("Table")
        grid = user.table.grid
        await user.click_row(grid, 0)
        await user.press("Ctrl+Shift+O")
        pane = pages(user).pane
        first = pane.title.text()
        await user.type("Unsaved ")
        await user.click_row(grid, 1)
        assert ({first, pane.title.text()}, grid.hasFocus()) == ({"Apple", "Pear"}, True)
        await user.press("Up")
        assert (pane.title.text(), pane.editor.text()[:8], grid.hasFocus()) == (first, "Unsaved ", True)

        await user.find("Ripe")
        assert (pane.tree.isVisible(), pane.backlinks.isVisible()) == (False, False)
        await user.press("Ctrl+Shift+L")
        assert (pane.tree.hasFocus(), pane.editor.isVisible()) == (True, False)
        await user.press("Esc")
        assert (pane.tree.isVisible(), pane.editor.hasFocus()) == (False, True)
        await user.press("Ctrl+Shift+B")
        await click_words(user, pane.backlinks.view, "Apple")
        assert (pane.title.text(), pane.editor.hasFocus()) == ("Apple", True)
        await user.push("Close Library")
        assert (pane.tree.isVisible(), pane.backlinks.isVisible()) == (True, True)


async def test_a_page_that_is_opened_comes_into_sight_on_the_map(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", NOTES))})
    async with opened() as user:
        await user.find("Home")
        await user.press("Ctrl+Shift+O")
        user.view.look(user.map.canvas.goal.panned(5000, 0))
        await user.rest()
        assert not user.map.mouse_target.rect().contains(user.spot("Tides"))
        await click_words(user, pages(user).pane.preview, "Tides")
        assert user.map.mouse_target.rect().contains(user.spot("Tides"))
        assert pages(user).pane.preview.hasFocus()


async def test_back_returns_to_a_new_page_that_was_left_before_it_was_saved(opened, registry):
    await registry.dispatch("desktop.save_page", {"name": "Plan", "text": "Beans first."})
    async with opened() as user:
        await user.press("Ctrl+N", "Return")
        await user.type("A thought")
        user.view.select([user.seq("Plan")])
        await user.rest()
        editor = pages(user).pane.editor
        assert editor.text() == "Beans first."
        await user.press("Alt+Left")
        assert (editor.text(), editor.textCursor().position()) == ("A thought", 9)


async def test_a_page_that_cannot_be_saved_stays_when_another_is_selected(opened, registry, store_path, store_key):
    for name in ("Plan", "Idea"):
        await registry.dispatch("desktop.save_page", {"name": name, "text": name})
    async with opened() as user:
        await user.find("Plan")
        pane = await user.open_tab("Pages")
        user.bench.session.store.wait_at_most(0.05)
        with closing(connect(store_path, store_key, cache_mib=0)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            await user.type("My ")
            user.view.select([user.seq("Idea")])
            await user.rest()
        assert (pane.title.text(), user.sees("Not saved")) == ("Plan", True)
        await user.type("own ")
        assert [(draft.field, draft.text) for draft in pages(user).drafts()] == [("Markdown", "My own Plan")]
