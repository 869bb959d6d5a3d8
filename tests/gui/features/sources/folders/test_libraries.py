"""Zotero and a `.bib` in the window."""

from khive_desktop.gui.features.sources.folders.library_dialog import LibraryDialog
from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.kit.rows import ASIDE
from tests.waiting import until
from tests.zotero_folder import Zotero, pdf, write_profile


async def previewed(user):
    await until(lambda: isinstance(user.front, LibraryDialog) and user.front.submit_button.isEnabled())
    return {noun: count.text() for noun, count in user.front.counts.items()}


async def test_zotero_is_found_previewed_followed_while_locked_and_filtered_by(opened, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    zotero = Zotero(tmp_path / "elsewhere" / "Zotero")
    write_profile(tmp_path, dataDir=str(zotero.folder), useDataDir=True)
    paper = zotero.item("Paper", "Ng, Al")
    zotero.item("Other")
    zotero.annotation(zotero.stored(paper, "a.pdf", pdf("a")), "words")
    zotero.collection("Chapter 2", paper, inside=zotero.collection("Thesis"))
    zotero.db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
    async with opened() as user:
        await user.menu("File", "Watch Zotero")
        assert await previewed(user) == {"Items": "2", "Authors": "1", "Notes": "0", "Highlights": "1", "PDFs": "1"}
        assert user.sees("1 PDF (10 bytes) will be copied")
        await user.push("Watch")
        sources = user.window.findChild(FoldersPanel).list
        await until(lambda: sources.count() and sources.item(0).data(ASIDE) == "ok")
        assert (sources.item(0).text(), "Paper" in user.names()) == ("Zotero", True)

        zotero.set(paper, title="Renamed")
        await until(lambda: "Renamed" in user.names())
        await user.click_row(sources, 0)
        await user.choose("Show a collection")
        await user.choose("Thesis")
        assert user.view.filters.tags == {"Zotero/Thesis"}
        assert user.names(user.view.filters.nodes(user.bench.session.graph)) == ["Renamed"]

        moved = zotero.folder.rename(tmp_path / "Moved")
        await until(lambda: sources.item(0).data(ASIDE) == "missing")
        await user.push("Locate folder…")
        await user.pick_files(moved)
        await until(lambda: (sources.item(0).text(), sources.item(0).data(ASIDE)) == ("Moved", "ok"))
        await user.click_row(sources, 0)
        await user.choose("Remove")
        await user.push("Remove")
        await until(lambda: not sources.count())
        assert user.names() == []

        await user.menu("File", "Import a folder")
        await user.pick_files(moved)
        await previewed(user)
        await user.push("Another folder…")
        await user.pick_files(tmp_path / "elsewhere")
        assert user.sees("neither a folder with a zotero.sqlite")
        await user.push("Cancel")

        (bib := tmp_path / "refs.bib").write_text("@book{a, title={One}}")
        await user.menu("File", "Watch a .bib file")
        await user.pick_files(bib)
        assert await previewed(user) == {"Items": "1", "Authors": "0"}
        await user.push("Watch")
        bib.write_text("@book{b, title={Something else}}")
        await until(lambda: user.names() == ["Something else"])
