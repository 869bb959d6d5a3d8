"""A backup from before the upgrade has an index that was made the old way."""

import shutil
from contextlib import closing
from pathlib import Path

from khive_desktop.store import checking, file
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.connection import connect
from tests.packs.desktop.traces import erase
from tests.store.released.making import FOLDER, PASSPHRASE, opened


def index_holds(path, key, words):
    """By the index's own pages, where a word that was only marked as deleted would still be."""
    with closing(connect(path, key, cache_mib=0)) as db:
        blocks = b"".join(block for (block,) in db.execute("SELECT block FROM notes_text_data"))
    return [word for word in words if word.encode() in blocks]


def test_erasing_leaves_no_word_in_the_old_index_or_the_new(tmp_path):
    path = Path(shutil.copy(FOLDER / "awkward-folders.khive", tmp_path))
    key = file.find_key(path, PASSPHRASE)
    # The index leaves out the start that a word shares with the one before.
    words = ["ainstorm", "per"]
    with opened(path, key) as kg:
        (backup,) = automatic_backups(path)
        assert index_holds(path, key, words) == index_holds(backup.path, key, words) == words
        erase(kg, kg.get(id="Ideas")["id"])
    assert index_holds(path, key, words) == index_holds(backup.path, key, words) == []
    assert checking.is_sound(checking.check(backup.path, key))
