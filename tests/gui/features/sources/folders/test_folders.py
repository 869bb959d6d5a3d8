from PySide6.QtWidgets import QPlainTextEdit

from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.kit.rows import ASIDE, DETAIL
from tests.folders.vault import snapshot, write
from tests.waiting import until

FILES = {
    "People/Ada.md": "Wrote on the [[Engine]].",
    "Engine.md": "#machine",
    "Templates/t.md": "",
    "bad.md": "---\n[\n---",
}


def standing(user):
    item = user.bench.findChild(FoldersPanel).list.item(0)
    return item and (item.text(), item.data(ASIDE), item.data(DETAIL))


async def choose_for_folder(user, choice):
    await user.click_row(user.bench.findChild(FoldersPanel).list, 0)
    await user.choose(choice)


async def test_a_folder_is_previewed_added_followed_and_followed_again_after_a_restart(opened, tmp_path):
    root = write(tmp_path / "notes", FILES)
    async with opened() as user:
        await user.push("Watch a folder of notes")
        await user.pick_files(root)
        assert user.sees("3 pages: 2 documents, 1 person")
        await user.push("Add a rule")
        await user.type("Templates")
        await user.push("Ignore Templates/ (1 template)")
        assert user.sees("4 pages: 2 documents, 2 people")
        await user.click(user.front.rules[1].remove_button)
        await user.fill(user.front.patterns, "Templates/")
        await user.push("Watch the folder")
        assert (user.names(), (await user.record("Ada")).kind) == (["Ada", "Engine", "bad"], "person")
        await until(lambda: standing(user) == ("notes", "ok", "1 problem"))
        write(root, {"Engine.md": "A zebra by [[Babbage]]"})
        await until(lambda: ("Engine", "links to", "Babbage") in user.edges())
        await user.find("zebra")
        assert user.view.selection == (user.seq("Engine"),)
        await choose_for_folder(user, "Report")
        assert user.sees("3 pages, 1 problem")
        problems, passed_over = (box.toPlainText() for box in user.front.findChildren(QPlainTextEdit))
        assert ("the front matter was left out" in problems, passed_over) == (True, "Templates/: ignored")
        engine = user.seq("Engine")
    (root / "Engine.md").rename(root / "Mill.md")
    before = snapshot(root)
    async with opened() as user:
        await until(lambda: "Mill" in user.names())
        assert user.seq("Mill") == engine
    assert snapshot(root) == before


async def test_a_moved_folder_is_located_given_new_rules_and_removed(opened, registry, tmp_path):
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path / "notes", FILES))})
    moved = (tmp_path / "notes").rename(tmp_path / "moved")
    async with opened() as user:
        await until(lambda: standing(user) == ("notes", "missing", "1 problem"))
        await user.push("Locate folder…")
        await user.pick_files(moved)
        await until(lambda: standing(user) == ("moved", "ok", "1 problem"))
        await choose_for_folder(user, "Kinds")
        await user.fill(user.front.patterns, "a\\")
        assert user.sees("not as .gitignore has them")
        await user.fill(user.front.patterns, "bad.md")
        await user.push("Apply")
        assert user.names() == ["Ada", "Engine", "t"]
        await choose_for_folder(user, "Remove")
        await user.push("Remove")
        await until(lambda: standing(user) is None)
        assert user.names() == []
        await user.press("Ctrl+Z")
        await until(lambda: standing(user) == ("moved", "ok", ""))
        assert user.names() == ["Ada", "Engine", "t"]


async def test_the_plus_of_sources_offers_watching_and_importing(opened, tmp_path):
    (table := tmp_path / "people.csv").write_text("name\nAda\n")
    async with opened() as user:
        await user.push("Add a source")
        assert [each.text() for each in user.front.actions()] == [
            "Watch a folder…",
            "Watch Zotero…",
            "Watch a .bib file…",
            "Import…",
            "Import a folder…",
        ]
        await user.choose("Import…")
        await user.pick_files(table)
        await user.push("Import")
        assert user.names() == ["Ada"]
