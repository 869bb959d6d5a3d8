"""What someone who has brought a folder of notes does with it."""

import numpy as np
from PySide6.QtCore import Qt

from khive_desktop.gui.features.map.drawing.edges import _edge_inks
from khive_desktop.gui.features.map.drawing.inks import FAINT
from khive_desktop.gui.state.filters import FOLDERS, LOOSE_ENDS, TAGS
from khive_desktop.model.graph import Coded, Texts
from tests.folders.vault import write
from tests.gui.features.filters.hands import leave_out, offered
from tests.gui.features.pages.test_pages import click_words, pages
from tests.gui.shell.test_palette import rows, search
from tests.waiting import until

FILLER = "Filler.\n\n" * 80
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


async def test_notes_are_coloured_and_filtered_by_folder_and_loose_ends_are_put_away(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", NOTES))})
    async with opened() as user:
        view = user.view
        graph = user.map
        assert user.sees("7 entities, 4 edges, 6 pages")
        legend = [entry.line.text for entry in graph.legend.legend.entries]
        assert legend == ["Sky", "Sea", "(top level)", "unresolved link"]
        inks = _edge_inks(
            graph.canvas.seen, graph.canvas.inks, view.scene.edges_at(view.scene.nodes_of(view.scene.seq))
        )
        assert (inks == FAINT).sum() == 1
        await user.push("Add a filter")
        assert (offered(user, FOLDERS), offered(user, TAGS)) == (
            {"Sky": "3", "Sea": "2", "/": "1"},
            {"sea": "1", "": "5"},
        )
        await user.press("Esc")
        await leave_out(user, LOOSE_ENDS, "unlinked")
        await leave_out(user, LOOSE_ENDS, "unresolved")
        await leave_out(user, FOLDERS, "Sea")
        assert user.names(view.shown) == ["Home", "Moon"]
        (tmp_path / "notes/Sea/Waves.md").rename(tmp_path / "notes/Sky/Waves.md")
        await until(lambda: user.names(view.shown) == ["Home", "Moon", "Waves"])
    async with opened() as user:
        assert user.names(user.view.shown) == ["Home", "Moon", "Waves"]
        await user.double_click(user.map.mouse_target, user.spot("Moon"))
        assert (pages(user).pane.isVisible(), pages(user).pane.title.text()) == (True, "Moon")
    async with opened() as user:
        assert (await user.open_tab("Pages")).title.text() == "Moon"


async def test_reading_goes_from_a_search_through_links_and_the_list_and_back(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", NOTES))})
    async with opened() as user:
        await user.find("Home")
        pane = await user.open_tab("Pages")
        assert pane.title.text() == "Home"
        await user.find("spring")
        bar = pane.preview.verticalScrollBar()
        assert (pane.title.text(), pane.find_bar.count.text(), bar.value() > 0) == ("Tides", "1 of 2", True)
        assert pane.preview.toPlainText().split()[:3] == ["cause", "Moon", "Filler."]
        await user.press("Ctrl+F", "Return")
        assert pane.find_bar.count.text() == "2 of 2"
        await user.press("Esc")
        bar.setValue(place := bar.maximum())
        await click_words(user, pane.preview, "Waves")
        await user.press("Alt+Left")
        assert (pane.title.text(), bar.value(), pane.find_bar.isVisible()) == ("Tides", place, False)
        await user.press("Alt+Right")
        assert (pane.tree.currentItem().text(0), user.view.selection) == ("Waves", (user.seq("Waves"),))

        assert listed(pane.tree.topLevelItem(0)) == ["Sea", "Sky", "Home"]
        for name in ("Sky", "Far", "Day 10"):
            (item,) = pane.tree.findItems(name, Qt.MatchFlag.MatchRecursive)
            await user.click(pane.tree.viewport(), pane.tree.visualItemRect(item).center())
        assert (listed(item.parent()), pane.preview.toPlainText()) == (["Day 2", "Day 10"], "Later.")
        write(tmp_path / "notes", {"Sky/Far/Day 3.md": "New."})
        await until(lambda: listed(pane.tree.currentItem().parent()) == ["Day 2", "Day 3", "Day 10"])

        await user.press("Ctrl+K")
        assert rows(user)[:3] == ["Waves", "Tides", "Home"]
        assert await search(user, "#se") == ["sea"]
        await user.press("Return")
        assert rows(user) == ["Home"]
        assert await search(user, "unresolved") == ["Nothing matches. Try fewer words."]


def test_a_subfolder_that_holds_most_files_gives_way_to_its_own():
    def grouped(*folders):
        column = Texts(np.arange(len(folders)), Coded.of(folders)).by_subfolder()
        return [column.at(row) for row in range(len(folders))]

    assert grouped("/a/b/", "/c/d/", "/", "") == ["a", "c", "/", ""]
    assert grouped("/a/b/c/", "/a/d/", "/a/", "/e/f/") == ["a/b", "a/d", "a", "e"]
