"""From a Zotero folder and a vault to a quoted passage on the map, on public files, by mouse and keys alone."""

import shutil
import tarfile

from tests.folders.vault import snapshot
from tests.gui.camera import camera
from tests.gui.features.library.test_results import seek
from tests.gui.features.pages.test_pages import pages
from tests.gui.features.pdfs.reading import is_in_sight, pane_of, select
from tests.gui.features.sources.folders.test_libraries import previewed
from tests.waiting import until
from tests.zotero_folder import files_of

PAPER = "The Euler equations as a differential inclusion"
PAGE = "Evergreen notes turn ideas into objects that you can manipulate"


async def test_a_sentence_goes_from_zotero_into_a_vault_and_onto_the_map(opened, data, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for name in ("papers/zotero-data-folder.tar.gz", "vaults/kepano-obsidian.tar.gz"):
        with tarfile.open(data / name) as archive:
            archive.extractall(tmp_path, filter="data")
    zotero, vault = tmp_path / "Zotero", tmp_path / "kepano-obsidian"
    # The library's own PDFs have one line each.
    shutil.copyfile(data / "papers/pdf/GeoTopo-komprimiert.pdf", next(zotero.rglob("De Lellis*.pdf")))
    file = vault / "Notes" / f"{PAGE}.md"
    library, notes, original = files_of(zotero), snapshot(vault), file.read_text("utf-8")

    async with opened() as user:
        take = camera(user, "reading")
        await user.menu("File", "Watch Zotero")
        assert (await previewed(user))["PDFs"] == "4"
        await take("zotero")
        await user.push("Watch")
        await until(lambda: PAPER in user.names())
        await user.menu("File", "Watch a folder")
        await user.pick_files(vault)
        await user.push("Watch the folder")
        await seek(user, "evergreen notes")
        await take("results")
        await user.click(user.filters.chips[0].cross)
        await user.find("evergreen notes turn ideas")
        await user.open_tab("Pages")
        await user.push("Edit…")
        await user.push("Allow editing")
        assert snapshot(vault) == notes
        await user.press("Ctrl+End")

        await user.bench.session.registry.pdf_index.catch_up()
        await user.find("lässt sich durch strecken stauchen")
        await take("found")
        page = min(number for number, text in pane_of(user).reader.view.supply.texts.items() if "stauchen" in text.text)
        assert is_in_sight(user, page, "stauchen")
        await select(user, page, "lässt sich", "stauchen")
        await user.push("Yellow")
        await user.push("Quote in a page")
        await user.type(f"See [[{PAPER}]].")
        await until(lambda: "See [[" in file.read_text("utf-8") and file.read_text("utf-8").rstrip().endswith("]]."))
        await take("quoted")
        assert file.read_text("utf-8").startswith(original)
        assert f"stauchen” ([[{PAPER}]], [p. ii](khive://pdf/" in file.read_text("utf-8")
        assert pages(user).pane.isVisible()
        assert pane_of(user).isVisible()

        await until(lambda: any((source, target) == (PAGE, PAPER) for source, _, target in user.edges()))
        await user.find(PAGE)
        await user.open_tab("Map")
        await take("map")
        assert {PAGE, PAPER} <= set(user.names(user.view.shown))
        assert files_of(zotero) == library
