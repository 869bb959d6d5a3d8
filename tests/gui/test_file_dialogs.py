"""The real file dialog, showing the folder that the open store is in."""

import asyncio
import os
import subprocess
import sys

from PySide6.QtCore import QCoreApplication, QEvent, QFileInfo, QSettings
from PySide6.QtWidgets import QFileDialog, QTreeView

from khive_desktop.store import checking
from khive_desktop.store.backups.shelves import automatic_backups
from tests.store.backups.harm import names_in
from tests.waiting import until

PAPERS = 60


def bibliography(path):
    entries = (f"@book{{{path.stem}{n}, title={{Part {n} of {path.stem}}}, year={1900 + n}}}\n" for n in range(PAPERS))
    path.write_text("".join(entries))
    return path


async def browse(user, folder):
    """Qt opens each file that it draws, to tell its type."""
    dialog = await until(lambda: isinstance(user.front, QFileDialog) and user.front)
    dialog.setDirectory(str(folder))
    dialog.setNameFilter("All files (*)")
    listed = dialog.findChild(QTreeView, "treeView")
    await until(lambda: listed.model().rowCount(listed.rootIndex()) == len(os.listdir(folder)))  # noqa: PTH208
    dialog.grab()


async def test_importing_from_the_folder_of_the_store_loses_nothing(opened, store_path, store_key):
    files = [bibliography(store_path.with_name(name)) for name in ("first.bib", "second.bib")]
    request = [sys.executable, "-m", "khive_desktop", "request", "stats()", "--db", store_path]
    environment = os.environ | {"KHIVE_PASSPHRASE": store_key.recovery_key}
    async with opened() as user:
        for path in files:
            await user.press("Ctrl+I")
            await browse(user, store_path.parent)
            await user.pick_files(path)
            await user.push("Import")
            await user.push("Done")
            await asyncio.to_thread(subprocess.run, request, env=environment, check=True, capture_output=True)
            assert store_path.with_name("graph.khive-wal").exists()
        await user.menu("Curate", "Find duplicates")
        await user.do("create", kind="concept", name="Afterwards")
    assert checking.is_sound(checking.check(store_path, store_key))
    assert len(names_in(store_path, store_key)) == 2 * PAPERS + 1
    assert len(names_in(automatic_backups(store_path)[0].path, store_key)) >= 2 * PAPERS


async def test_the_folders_that_were_shown_are_not_written_down(sample, tmp_path):
    async with sample as user:
        await user.press("Ctrl+I")
        await browse(user, bibliography(tmp_path / "first.bib").parent)
        user.front.reject()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settings = QSettings(QSettings.Scope.UserScope, "QtProject")
    settings.sync()
    assert not QFileInfo.exists(settings.fileName())
