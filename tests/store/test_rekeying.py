import asyncio
import os
import shutil
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from khive_desktop import InvalidInput, StorageError, WrongKey
from khive_desktop.host.config import read_config
from khive_desktop.host.passphrase import secondaries_of
from khive_desktop.model.errors import Cancelled, Damaged
from khive_desktop.store import copying, file, kept, rekeying
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.connection import connect
from khive_desktop.store.former_keys import FormerKeys
from tests.host.files import beside
from tests.packs.client import Client, contents_of
from tests.serve.agent import over_mcp
from tests.store.backups.harm import as_after_a_crash, flip

pytestmark = pytest.mark.usefixtures("quick_keys")

CONFIG = (
    '[[backends]]\nname = "main"\n[[backends]]\nname = "far"\npath = "../far.khive"\n{}\n[packs.gtd]\nbackend = "far"'
)


class Killed(BaseException):
    pass


class Household:
    """A store with a secondary backend, each of which has a record and a backup."""

    def __init__(self, path, key):
        self.path, self.far, self.config = (
            path,
            path.with_name("far.khive"),
            read_config(beside(path, CONFIG.format(""))),
        )
        with Client(path, key, config=self.config) as client:
            client.create(kind="person", name="Ada")
            client("gtd.assign", title="Write note G")
        for store in (path, self.far):
            back_up(store, key)
        self.before = self.contents(key)

    def contents(self, key):
        with Client(self.path, key, config=self.config) as client:
            return [asyncio.run(backend.store.read(contents_of)) for backend in client.registry.backends]

    def change(self, key, passphrase="new", **options):
        secondaries = secondaries_of(self.config, self.path, key)
        return rekeying.change_passphrase(self.path, key, passphrase, secondaries, **options)

    def finish(self, key):
        return rekeying.finish(self.path, key, secondaries_of(self.config, self.path, key))

    def files(self):
        return [
            self.path,
            self.far,
            *(each.path for store in (self.path, self.far) for each in automatic_backups(store)),
        ]

    def salts(self):
        return [file.read_salt(each) for each in self.files()]


@pytest.fixture
def home(store_path, store_key):
    return Household(store_path, store_key)


def test_everything_follows_the_new_passphrase_and_the_old_key_is_kept_nowhere(home, store_key):
    home.path.chmod(0o640)
    kept.write(home.path, store_key, {"desk": b"half a thought"})
    outcome = home.change(store_key)
    assert (outcome.backups, outcome.secondaries, outcome.cautions) == (2, 1, [])
    assert [file.find_key(each, "new") for each in home.files()] == [outcome.key] * 4
    with pytest.raises(WrongKey):
        file.find_key(home.path, store_key.recovery_key)
    with pytest.raises(WrongKey, match="has just been changed"):
        Client(home.path, store_key)
    assert home.contents(outcome.key) == home.before
    assert FormerKeys.read(home.path, outcome.key) == FormerKeys()
    assert (kept.read(home.path, outcome.key), kept.read(home.path, store_key)) == ({"desk": b"half a thought"}, {})
    assert os.name == "nt" or home.path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("moment", range(8))
def test_a_kill_before_or_after_any_swap_loses_nothing_and_is_finished_later(home, store_key, moment, monkeypatch):
    moments, swap = count(), copying.put_in_place

    def swap_until_killed(draft, target):
        for step in (lambda: swap(draft, target), lambda: None):
            if next(moments) == moment:
                # A kill runs no clean-up either.
                killing.setattr(shutil, "rmtree", lambda *arguments, **options: None)
                killing.setattr(Path, "unlink", lambda *arguments, **options: None)
                raise Killed
            step()

    with monkeypatch.context() as killing, pytest.raises(Killed):  # noqa: PT012
        killing.setattr(copying, "put_in_place", swap_until_killed)
        home.change(store_key)
    key = file.find_key(home.path, "new") if moment else store_key
    assert home.contents(key) == home.before
    assert all(file.fits(each, key) or file.fits(each, store_key) for each in home.files())
    assert rekeying.is_unfinished(home.path, key)
    assert home.finish(key).is_new == bool(moment)
    assert home.salts() == [key.salt] * 4
    assert not rekeying.is_unfinished(home.path, key)
    assert not [found for each in home.files() for found in each.parent.glob(".*-rekeying")]


def test_stopping_changes_nothing_before_the_swap_and_only_puts_off_the_rest_after_it(home, store_key):
    def stop_at(words):
        def progress(stage, fraction):
            if words in stage:
                raise Cancelled("stopped")

        return progress

    before = home.path.read_bytes()
    with pytest.raises(Cancelled):
        home.change(store_key, progress=stop_at("Checking the store"))
    assert home.path.read_bytes() == before
    assert not rekeying.is_unfinished(home.path, store_key)
    stopped = home.change(store_key, progress=stop_at("2 of 3"))
    assert "Stopped with 2" in stopped.cautions[0]
    home.change(stopped.key, "newer")
    assert {file.find_key(each, "newer") for each in home.files()} == {file.find_key(home.path, "newer")}


def test_backups_on_a_drive_that_was_away_follow_when_it_is_back(store_path, store_key, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    Policy().with_folder(drive).save()
    backup, _ = back_up(store_path, store_key)
    away = drive.rename(tmp_path / "away")
    outcome = rekeying.change_passphrase(store_path, store_key, "new")
    assert "is not there" in outcome.cautions[0]
    assert rekeying.finish(store_path, outcome.key) == rekeying.Outcome(outcome.key)
    away.rename(drive)
    assert rekeying.finish(store_path, outcome.key).backups == 1
    assert file.fits(backup.path, outcome.key)
    assert not rekeying.is_unfinished(store_path, outcome.key)


def test_a_read_only_backend_is_left_alone_and_still_opens(home, store_key):
    home.config, before = read_config(beside(home.path, CONFIG.format("read_only = true"))), home.far.read_bytes()
    outcome = home.change(home.change(store_key).key, "newer")
    assert "far.khive is read-only" in outcome.cautions[0]
    assert home.far.read_bytes() == before
    assert home.contents(outcome.key) == home.before
    assert FormerKeys.read(home.path, outcome.key).keys == (store_key,)


def test_a_backend_on_a_drive_that_is_away_is_not_left_behind(home, store_key):
    away = home.far.rename(home.far.with_name("away"))
    with pytest.raises(StorageError, match="the backend far is not at"):
        home.change(store_key)
    away.rename(home.far)
    assert home.contents(store_key) == home.before


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-2000] ^= 1
    path.write_bytes(content)


def test_a_damaged_backup_is_named_and_a_damaged_store_keeps_its_passphrase(home, store_key):
    flip_a_byte(damaged := home.files()[2])
    outcome = home.change(store_key)
    assert (outcome.backups, len(outcome.cautions)) == (1, 1)
    assert outcome.cautions[0].startswith(f"{damaged.name} still has the old passphrase")
    flip_a_byte(home.path)
    before = home.path.read_bytes()
    with pytest.raises(Damaged):
        home.change(outcome.key, "newer")
    assert home.path.read_bytes() == before


@pytest.mark.usefixtures("lasting_log")
def test_steps_that_a_crash_left_in_the_log_come_along(kg, store_path, store_key, tmp_path):
    kg.create(kind="person", name="Ada")
    for suffix in ("", "-wal"):
        shutil.copy(f"{store_path}{suffix}", tmp_path / f"crashed.khive{suffix}")
    key = rekeying.change_passphrase(tmp_path / "crashed.khive", store_key, "new").key
    with Client(tmp_path / "crashed.khive", key) as client:
        assert client.get(id="Ada")["kind"] == "person"


@pytest.mark.usefixtures("lasting_log")
def test_a_damaged_log_that_a_restore_set_aside_is_left_as_it_is(kg, store_path, store_key, tmp_path):
    backup, _ = back_up(store_path, store_key)
    for name in ("Ada", "Charles"):
        kg.create(kind="person", name=name)
    crashed = as_after_a_crash(store_path, tmp_path / "crashed.khive")
    flip(Path(f"{crashed}-wal"), 1)
    log = Path(f"{restore(crashed, backup.path, store_key)}-wal")
    before = log.read_bytes()
    assert "still has the old passphrase" in rekeying.change_passphrase(crashed, store_key, "new").cautions[0]
    assert log.read_bytes() == before


def test_kept_typing_outlasts_a_change_that_follows_an_interrupted_one(store_path, store_key, monkeypatch):
    def kill(*arguments):
        raise Killed

    kept.write(store_path, store_key, {"desk": b"half a thought"})
    with monkeypatch.context() as killing, pytest.raises(Killed):  # noqa: PT012
        killing.setattr(kept, "move", kill)
        rekeying.change_passphrase(store_path, store_key, "new")
    key = rekeying.change_passphrase(store_path, file.find_key(store_path, "new"), "newer").key
    assert kept.read(store_path, key) == {"desk": b"half a thought"}


def test_an_empty_passphrase_and_a_store_that_another_client_has_open_are_refused(store_path, store_key):
    with pytest.raises(InvalidInput, match="must not be empty"):
        rekeying.change_passphrase(store_path, store_key, "")
    with closing(connect(store_path, store_key, cache_mib=0)) as other:
        other.execute("SELECT 1 FROM preferences").fetchall()
        with pytest.raises(StorageError, match="another program has"):
            rekeying.change_passphrase(store_path, store_key, "new")
    assert file.fits(store_path, store_key)


async def test_an_idle_mcp_lets_go_and_then_finds_the_store_locked(store_path, store_key):
    async with over_mcp(store_path, KHIVE_PASSPHRASE=store_key.recovery_key) as agent:
        await agent.result("stats()")
        assert store_path.with_name("graph.khive-wal").exists()
        await asyncio.to_thread(rekeying.change_passphrase, store_path, store_key, "new")
        assert "does not open it" in (await agent.error("stats()"))["message"]
