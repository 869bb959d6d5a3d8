import asyncio
import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from khive_desktop.model.errors import Damaged, InvalidInput, StorageError
from khive_desktop.store import file
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy, default_folder
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.checking import check, is_sound
from khive_desktop.store.former_keys import FormerKeys
from khive_desktop.store.keys import StoreKey
from tests.packs.client import Client
from tests.store.backups.harm import as_after_a_crash, flip, names_in, pages_of
from tests.store.released.making import FOLDER

THEN, NOW = ["Ada"], ["Ada", "Charles", "Mary"]


@pytest.fixture
def backup(lasting_log, store_path, store_key, tmp_path):
    """It holds THEN. The store holds NOW, as does `crashed.khive`, but there only in the log."""
    with Client(store_path, store_key) as kg:
        kg.entity("Ada")
        made, _ = back_up(store_path, store_key)
        kg.entities("Charles", "Mary")
        asyncio.run(kg.registry.runtime.store.flush_events())
        as_after_a_crash(store_path, tmp_path / "crashed.khive")
    return made.path


def opened_names(path, key):
    with Client(path, key) as kg:
        return kg.names()


def test_a_restore_can_be_taken_back(backup, store_path, store_key):
    aside = restore(store_path, backup, store_key)
    assert opened_names(store_path, store_key) == THEN
    restore(store_path, aside, store_key)
    assert opened_names(store_path, store_key) == NOW
    assert names_in(backup, store_key) == THEN
    assert sorted(path.name for path in store_path.parent.iterdir()) == ["graph.khive", "graph.khive-lock"]


@pytest.mark.parametrize("harmed", [None, "crashed.khive", "crashed.khive-wal"])
def test_the_log_of_a_crash_goes_with_the_old_store(backup, store_key, tmp_path, harmed):
    crashed = tmp_path / "crashed.khive"
    if harmed:
        flip(tmp_path / harmed, 2)
    log = Path(f"{crashed}-wal").read_bytes()
    aside = restore(crashed, backup, store_key)
    assert opened_names(crashed, store_key) == THEN
    assert is_sound(check(crashed, store_key))
    if harmed == "crashed.khive-wal":
        assert Path(f"{aside}-wal").read_bytes() == log
    else:
        assert names_in(aside, store_key) == NOW


def test_a_store_set_aside_with_its_log_comes_back_whole(backup, store_key, tmp_path):
    crashed, stranger = tmp_path / "crashed.khive", tmp_path / "stranger.khive"
    aside = restore(crashed, stranger, file.create(stranger, StoreKey(os.urandom(32), os.urandom(16))))
    assert Path(f"{aside}-wal").exists()
    restore(crashed, aside, store_key)
    assert opened_names(crashed, store_key) == NOW


@pytest.mark.parametrize("left", [None, b"", b"not a store"])
def test_a_store_that_is_gone_or_overwritten_comes_back(backup, store_key, tmp_path, left):
    (crashed := tmp_path / "crashed.khive").unlink()
    if left is not None:
        crashed.write_bytes(left)
    aside = restore(crashed, backup, store_key)
    assert (aside and aside.read_bytes()) == left
    assert list(default_folder().glob("*/crashed.*-wal"))
    assert opened_names(crashed, store_key) == THEN


def test_a_backup_of_an_older_format_and_passphrase_takes_the_stores_passphrase(store_path, store_key, tmp_path):
    old = Path(shutil.copyfile(FOLDER / "format-1.khive", tmp_path / "old.khive"))
    key = file.find_key(old, json.loads((FOLDER / "format-1.json").read_bytes())["recovery_key"])
    FormerKeys((key,)).write(store_path, store_key)
    restore(store_path, old, key, store_key=store_key)
    assert file.read_salt(store_path) == store_key.salt
    assert "Zürich" in opened_names(store_path, store_key)
    assert FormerKeys.read(store_path, store_key).keys == (key,)


def test_a_damaged_backup_is_refused_before_the_store_is_let_go(backup, store_path, store_key):
    flip(backup, pages_of(backup))
    with pytest.raises(Damaged, match="nothing was restored"):
        restore(store_path, backup, store_key, let_go=pytest.fail)
    assert opened_names(store_path, store_key) == NOW


def test_a_store_that_is_open_is_not_replaced(backup, store_path, store_key):
    with Client(store_path, store_key) as kg:
        with pytest.raises(StorageError, match="close the other programs"):
            restore(store_path, backup, store_key)
        assert kg.names() == NOW


def test_a_backup_is_never_the_one_replaced(backup, store_path, store_key):
    for target in (backup, store_path, store_path.parent):
        with pytest.raises(InvalidInput):
            restore(target, store_path, store_key)


def test_with_the_backup_drive_away_the_store_is_set_aside_in_the_default_folder(backup, store_path, store_key):
    Policy(folder=store_path.parent / "usb").save()
    assert restore(store_path, backup, store_key).is_relative_to(default_folder())


@pytest.mark.parametrize("start", ["closed", "crashed"])
def test_a_kill_at_any_move_leaves_the_old_store_or_the_new(backup, store_path, store_key, tmp_path, start):
    """The files are photographed before each rename and removal, which is all that a kill could leave."""
    store, moments = store_path if start == "closed" else tmp_path / "crashed.khive", count()
    photographs = []

    def after_a_photograph(move):
        def moved(*args, **options):
            photographs.append(tmp_path / f"at-{next(moments)}.khive")
            for suffix in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{store}{suffix}", f"{photographs[-1]}{suffix}")
            return move(*args, **options)

        return moved

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, after_a_photograph(getattr(Path, name)))
        restore(store, backup, store_key)
    states = [opened_names(each, store_key) for each in photographs]
    assert states == [NOW] * states.count(NOW) + [THEN] * states.count(THEN)
    assert (states[0], states[-1]) == (NOW, THEN)
