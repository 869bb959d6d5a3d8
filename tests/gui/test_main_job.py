"""The whole job, from the first start to undoing a merge after a restart, by mouse and keys alone."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.gui.user import SHIFT, launched
from tests.waiting import until

MARKER = "Zanzibarquokka"
NODES = """id,name,kind,born
1,Ada Lovelace,person,1815
2,A. A. Lovelace,person,
3,Charles Babbage,person,1791
4,Analytical Engine,concept,
5,Difference Engine,concept,
6,Luigi Menabrea,person,1809
"""
EDGES = """source,target,relation
4,3,introduced_by
5,3,introduced_by
1,3,wrote to
2,6,translated
2,3,wrote to
2,99,knew
"""


async def test_the_main_job(qtbot, tmp_path, tmp_path_factory, passphrase, monkeypatch):
    written = tmp_path_factory.mktemp("written")
    for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(written))
    store, files = written / "mine.khive", [tmp_path / "nodes.csv", tmp_path / "edges.csv"]
    for path, text in zip(files, (NODES, EDGES), strict=True):
        path.write_text(text)

    def files_with_marker():
        spellings = [MARKER.lower().encode(encoding) for encoding in ("utf-8", "utf-16-le")]
        found = filter(Path.is_file, written.rglob("*"))
        return [path for path in found if any(each in path.read_bytes().lower() for each in spellings)]

    async with launched() as user:
        await user.push("Create a store")
        await user.fill(user.opener.pages.create_page.path, str(written / "mine"))
        for _ in range(2):
            await user.press("Return")
            await user.type(passphrase)
        await user.press("Return")
        await user.push("I have saved the recovery key")
        await user.push("Open the store")
        assert user.sees("This store is empty")

        await user.menu("File", "Import")
        await user.pick_files(*files)
        assert user.front.report["edges"]["skipped"] == 1
        assert "edges.csv, line 7" in user.front.problems.toPlainText()
        assert user.names() == []
        await user.push("Import")
        await user.push("Done")
        assert user.sees("6 entities, 5 edges")

        await user.find("ada love")
        assert user.inspector.record.name == "Ada Lovelace"
        await user.press("O")
        assert user.names(user.view.shown) == ["Ada Lovelace"]
        await user.double_click(user.map.mouse_target, user.spot("Ada Lovelace"))
        assert user.names(user.view.shown) == ["Ada Lovelace", "Charles Babbage"]
        await user.push("Show all")

        await user.drag(user.spot("Analytical Engine"), user.spot("Difference Engine"), SHIFT)
        await until(QApplication.activePopupWidget)
        await user.choose("supersedes")
        assert ("Analytical Engine", "supersedes", "Difference Engine") in user.edges()

        await user.click_node("A. A. Lovelace")
        await user.press("A")
        await user.type(MARKER)
        await user.press("Ctrl+Return")
        assert (MARKER, "annotates", "A. A. Lovelace") in user.edges()
        await user.find(MARKER)
        await user.press("0")

        proposal = {"kind": "add_entity", "entity": {"kind": "project", "name": "Jacquard loom"}}
        await user.do("propose", title="Add the loom", description="It inspired the cards.", changeset=proposal)
        before_the_merge = await user.contents()

        await user.click_node("Ada Lovelace")
        await user.click_node("A. A. Lovelace", SHIFT)
        await user.press("M")
        await user.push("name: Ada Lovelace")
        assert user.sees("Also known as A. A. Lovelace")
        await user.push("Merge")
        assert "A. A. Lovelace" not in user.names()
        assert {(MARKER, "annotates", "Ada Lovelace"), ("Ada Lovelace", "translated", "Luigi Menabrea")} <= user.edges()

        await user.press("Ctrl+3")
        await user.push("Approve")
        assert "Jacquard loom" in user.names()
        place = user.view.position(user.seq("Charles Babbage"))
        assert files_with_marker() == []

    async with launched() as user:
        assert user.sees("Unlock mine")
        await user.unlock(passphrase)
        assert user.view.position(user.seq("Charles Babbage")) == place
        await user.press("Ctrl+Z", "Ctrl+Z")
        assert await user.contents() == before_the_merge
        assert {"Ada Lovelace", "A. A. Lovelace"} <= set(user.names())
        assert user.tab("Proposals").count == 1

    assert store.exists()
    assert files_with_marker() == []
