import json
import os
import signal
import subprocess
import sys

import pytest

from khive_desktop.store import file
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.keys import StoreKey
from tests.packs.client import Client
from tests.store.backups.harm import flip, names_in, pages_of


def add(path, key, name):
    with Client(path, key) as kg:
        kg.entity(name)


def test_damage_is_found_and_a_copy_brings_the_store_back(khive, store_path, store_key, tmp_path):
    add(store_path, store_key, "Ada")
    assert json.loads(khive("backup", "copy.khive", "--json").stdout)["path"] == "copy.khive"
    assert "already exists" in khive("backup", "copy.khive", status=1).stderr
    flip(store_path, page := pages_of(store_path))
    report = json.loads(khive("check", "--json", status=1).stdout)
    assert not report["ok"]
    assert f"page {page}" in report["files"][0]["checks"]["pages"][0]
    restored = json.loads(khive("restore", "copy.khive", "--json").stdout)
    assert (restored["entities"], restored["passphrase"]) == (1, "kept")
    assert [str(each.path) for each in automatic_backups(store_path)] == [restored["set_aside"]]
    assert "is sound" in khive("check").stdout


def test_a_backup_under_another_passphrase_needs_that_one(khive, store_path, store_key, tmp_path):
    key = file.create(other := tmp_path / "other.khive", StoreKey(os.urandom(32), os.urandom(16)))
    add(other, key, "Ada")
    assert "KHIVE_BACKUP_PASSPHRASE" in khive("restore", "other.khive", status=1).stderr
    khive("restore", "other.khive", KHIVE_BACKUP_PASSPHRASE=key.recovery_key)
    assert names_in(store_path, store_key) == ["Ada"]


def test_secondary_backends_are_copied_and_checked(khive, store_path, store_key, tmp_path):
    file.create(mail := tmp_path / "mail.khive", store_key)
    add(mail, store_key, "Letter")
    backends = f"backends = [{{name = 'main', path = '{store_path}'}}, {{name = 'mail', path = '{mail}'}}]"
    (tmp_path / "config.toml").write_text(backends)
    khive("backup", "copy.khive", "--config", "config.toml")
    assert names_in(tmp_path / "copy.mail.khive", store_key) == ["Letter"]
    flip(mail, 3)
    assert f"{mail} is DAMAGED" in khive("check", "--config", "config.toml", status=1).stdout


@pytest.mark.unix
def test_a_daemon_backs_up_to_the_chosen_folder(khive, environment, store_path, store_key, tmp_path):
    khive("backups", "--folder", "safe", KHIVE_PASSPHRASE=None)
    add(store_path, store_key, "Ada")
    command = [sys.executable, "-m", "khive_desktop", "daemon", "--no-embed"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        daemon.send_signal(signal.SIGTERM)
    (made,) = automatic_backups(store_path)
    assert made.path.is_relative_to(tmp_path / "safe")
    assert not json.loads(khive("backup", "--auto", "--json").stdout)["new"]


def test_a_synced_store_is_warned_of_until_the_user_keeps_it_there(khive, store_path):
    (store_path.parent / ".stfolder").mkdir()
    done = khive("history", "--json")
    assert "Syncthing" in done.stderr
    assert json.loads(done.stdout)["steps"] == []
    khive("backups", "--keep-synced")
    assert khive("history").stderr == ""
