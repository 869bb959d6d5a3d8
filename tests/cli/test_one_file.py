"""An idle store is whole in its one file, and a file that is not says so."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from khive_desktop.model.errors import InvalidInput, LostLog
from khive_desktop.store import checking, folding, rekeying
from khive_desktop.store.backups.lost_log import do_without_log
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.connection import connect
from khive_desktop.store.log import check_log
from khive_desktop.store.log_mark import mark_of
from khive_desktop.store.read_only import snapshot
from tests.packs.client import Client
from tests.store.backups.harm import names_in
from tests.waiting import until

NAMES = [f"Idea {number:02}" for number in range(30)]
WRITER = """
import asyncio, os, sys
from khive_desktop import open_store
from khive_desktop.store import store

if sys.argv[1] == "busy":
    store.FOLD_EVERY_SECONDS = 3600

async def write():
    registry = open_store(os.environ["KHIVE_DB"], os.environ["KHIVE_PASSPHRASE"])
    for name in sys.argv[2:]:
        await registry.dispatch("create", {"kind": "concept", "name": name})
    await registry.runtime.store.flush_events()
    print("written", flush=True)
    sys.stdin.read()

asyncio.run(write())
"""


@contextmanager
def killed_writer(environment, state):
    command = [sys.executable, "-c", WRITER, state, *NAMES]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline()
            yield
        finally:
            writer.kill()


def log_of(store):
    return Path(f"{store}-wal")


def await_empty_log(store):
    asyncio.run(until(lambda: not log_of(store).stat().st_size))


def copy_alone(store, folder):
    return Path(shutil.copy(store, folder))


@pytest.fixture
def crashed(environment, store_path):
    """NAMES are only in its log."""
    with killed_writer(environment, "busy"):
        return store_path


def test_an_idle_store_is_whole_in_its_one_file(khive, environment, store_path, store_key, tmp_path):
    with killed_writer(environment, "idle"):
        await_empty_log(store_path)
        copy = copy_alone(store_path, tmp_path)
    for alone in (copy, store_path.rename(store_path.with_name("renamed.khive"))):
        khive("check", alone)
        assert names_in(alone, store_key) == NAMES


def test_what_a_killed_program_left_is_folded_by_one_that_stays(kg, environment, store_path, store_key, tmp_path):
    with killed_writer(environment, "busy"):
        pass
    await_empty_log(store_path)
    assert names_in(copy_alone(store_path, tmp_path), store_key) == NAMES


@pytest.mark.usefixtures("lasting_log")
def test_a_command_that_ends_leaves_nothing_in_the_log_of_one_that_stays(kg, khive, store_path, store_key, tmp_path):
    khive("request", 'create(kind="concept", name="Theirs")')
    check_log(copy := copy_alone(store_path, tmp_path))
    assert names_in(copy, store_key) == ["Theirs"]


@pytest.mark.parametrize("kept", [None, 0, 0.5, 0.99], ids=["missing", "emptied", "halved", "last step cut"])
def test_a_lost_log_is_reported_until_the_owner_does_without_it(khive, crashed, store_key, kept):
    log = log_of(crashed)
    Path(f"{crashed}-shm").unlink()
    if kept is None:
        log.unlink()
    else:
        os.truncate(log, int(kept * log.stat().st_size))
    before = crashed.read_bytes()
    assert "graph.khive-wal, which holds the latest changes" in khive("check", status=1).stdout
    for read_only in (False, True):
        with pytest.raises(LostLog):
            Client(crashed, store_key, read_only=read_only)
    with pytest.raises(LostLog):
        back_up(crashed, store_key)
    assert crashed.read_bytes() == before

    said = json.loads(khive("restore", "--without-log", "--json").stdout)
    assert Path(said["set_aside"]).read_bytes() == before
    assert checking.is_sound(checking.check(crashed, store_key))
    with Client(crashed, store_key) as kg:
        assert kg.names() == []


def test_a_log_that_is_brought_along_after_all_has_everything(crashed, store_key, tmp_path):
    copy = copy_alone(crashed, tmp_path)
    with pytest.raises(LostLog, match="bring that file along"):
        Client(copy, store_key)
    shutil.copy(log_of(crashed), tmp_path)
    assert checking.is_sound(checking.check(copy, store_key))
    with pytest.raises(InvalidInput, match="lacks no changes"):
        do_without_log(copy, store_key)
    with Client(copy, store_key) as kg:
        assert kg.names() == NAMES


def test_the_log_of_another_time_is_not_taken_for_the_lost_one(crashed, environment, store_key):
    earlier = log_of(crashed).read_bytes()
    Client(crashed, store_key).registry.close()
    with killed_writer(environment, "busy"):
        pass
    log_of(crashed).write_bytes(earlier)
    with pytest.raises(LostLog):
        check_log(crashed)


@pytest.mark.usefixtures("lasting_log")
def test_a_long_read_puts_folding_off_and_the_file_says_so(kg, store_path, store_key, tmp_path):
    kg.entity("Before")
    with closing(connect(store_path, store_key, cache_mib=1)) as db:
        with snapshot(store_path, store_key):
            kg.entity("After")
            asyncio.run(kg.registry.runtime.store.flush_events())
            assert not folding.fold(db)
            with pytest.raises(LostLog):
                check_log(copy_alone(store_path, tmp_path))
        assert folding.fold(db)
    check_log(copy := copy_alone(store_path, tmp_path))
    assert names_in(copy, store_key) == ["After", "Before"]


@pytest.mark.usefixtures("quick_keys")
def test_no_backup_restore_or_new_passphrase_raises_a_false_alarm(crashed, store_key, tmp_path):
    def assert_whole_alone(path, key):
        assert mark_of(path) is None
        copy = copy_alone(path, tmp_path)
        assert checking.is_sound(checking.check(copy, key))
        assert names_in(copy, key) == NAMES

    backup, _ = back_up(crashed, store_key)
    assert_whole_alone(backup.path, store_key)
    aside = restore(crashed, backup.path, store_key)
    assert_whole_alone(crashed, store_key)
    outcome = rekeying.change_passphrase(crashed, store_key, "new")
    assert not outcome.cautions
    for path in (crashed, backup.path, aside):
        assert_whole_alone(path, outcome.key)


def test_a_client_that_knows_nothing_of_the_mark_raises_no_false_alarm(crashed, store_key):
    reading = "import sys, sqlcipher3; db = sqlcipher3.connect(sys.argv[1]); db.execute(sys.argv[2]); "
    reading += "db.execute('SELECT * FROM steps').fetchall(); db.close()"
    subprocess.run([sys.executable, "-c", reading, crashed, store_key.pragma], check=True)
    assert not log_of(crashed).exists()
    assert checking.is_sound(checking.check(crashed, store_key))
    assert names_in(crashed, store_key) == NAMES
