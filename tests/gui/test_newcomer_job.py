"""From the first page to the user's own notes and papers on the map, on public files, by mouse and keys alone."""

import tarfile
from pathlib import Path

from khive_desktop.gui.features.sources.folders.rules_dialog import RulesDialog
from tests.gui.camera import camera
from tests.gui.features.pdfs.reading import pane_of
from tests.gui.features.sources.folders.test_libraries import previewed
from tests.gui.features.store.test_first_start import SECRET, choose_a_passphrase, save_the_key
from tests.gui.user import launched
from tests.obsidian_list import list_vaults
from tests.waiting import until

PAPER = "The Euler equations as a differential inclusion"


async def test_a_newcomer_gets_their_vault_and_library_and_finds_them_after_a_lock(qtbot, quick_keys, data):
    for name in ("papers/zotero-data-folder", "vaults/kepano-obsidian", "vaults/foam-docs"):
        with tarfile.open(data / f"{name}.tar.gz") as archive:
            archive.extractall(Path.home(), filter="data")
    list_vaults(Path.home() / "foam-docs", Path.home() / "kepano-obsidian")

    async with launched() as user:
        take = camera(user, "newcomer")
        await take("01-first")
        await user.push("Your vault “kepano-obsidian”")
        await take("02-passphrase")
        await choose_a_passphrase(user)
        await take("03-key")
        await save_the_key(user)
        await until(lambda: isinstance(user.front, RulesDialog) and user.front.submit_button.isEnabled())
        await take("04-preview")
        await user.press("Escape")
        await take("05-empty")
        await user.push("Your vault “kepano-obsidian”")
        await user.press("Return")
        await until(lambda: "Kevin Kelly" in user.names())
        await take("06-map")

        assert user.view.scene.colouring == "folder"
        await user.push("Add your Zotero…")
        await previewed(user)
        await take("07-zotero")
        await user.push("Watch")
        await until(lambda: PAPER in user.names())
        await take("08-both")
        await until(lambda: user.view.scene.colouring == "kind")
        await user.find(PAPER)
        await take("09-paper")
        await user.find(">Read the PDF")
        await until(lambda: pane_of(user).reader.view.supply.texts)
        await take("10-pdf")
        await user.press("Ctrl+\\")
        for title in ("Table", "Pages", "Suggested", "Duplicates", "Health"):
            await user.open_tab(title)
            await take(f"11-{title}")
        await user.click(user.bench.sidebar.buttons["Map"])
        names = user.names()
        await user.press("Ctrl+L")
        await take("12-locked")

    async with launched(secret=SECRET) as user:
        await camera(user, "newcomer")("13-again")
        assert user.names() == names
        assert user.view.places.placed.all()
