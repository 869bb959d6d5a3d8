"""Erasing reaches the automatic backups, and never costs one."""

import asyncio
import json
from contextlib import closing

import pytest

from khive_desktop.host.backups import AutomaticBackups
from khive_desktop.store import checking, file
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.connection import connect
from tests.packs.client import Client
from tests.packs.desktop.traces import erase, file_holding, tables_holding
from tests.store.released.making import FOLDER, opened

SECRET = "Zanzibarquokka"


def format_of(path, key):
    with closing(connect(path, key, cache_mib=0)) as db:
        tables = db.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall()
        columns = {name: [row[1] for row in db.execute(f'PRAGMA table_info("{name}")')] for name, _ in tables}
        return db.execute("PRAGMA user_version").fetchone()[0], columns


def look(kg):
    async def once():
        automatic = AutomaticBackups(kg.registry)
        await automatic.back_up_if_due()
        await automatic.stop()
        return automatic.unreached

    return asyncio.run(once())


def test_a_backup_loses_the_erased_record_and_nothing_else(kg, store_path, store_key):
    other, secret = kg.entities("Other", SECRET)
    kg.edge(other, "extends", secret)
    earlier, _ = back_up(store_path, store_key)
    assert erase(kg, secret)["backups_cleaned"] == 1
    assert file_holding(earlier.path, store_key, SECRET) == []
    assert checking.is_sound(checking.check(earlier.path, store_key))
    kg.registry.close()
    restore(store_path, earlier.path, store_key, store_key=store_key)
    kg.restart()
    assert (kg.names(), kg.triples()) == (["Other"], [])
    kg.undo()
    assert kg.names() == []


def test_a_backup_without_the_record_is_left_as_it_is(kg, store_path, store_key):
    kg.entity("Other")
    earlier, _ = back_up(store_path, store_key)
    before = earlier.path.read_bytes()
    assert erase(kg, kg.entity(SECRET))["backups_cleaned"] == 0
    assert earlier.path.read_bytes() == before


@pytest.mark.parametrize("is_survivor", [True, False])
def test_one_that_was_merged_with_it_at_the_time_stays_in_the_backup(kg, store_path, store_key, is_survivor):
    other, friend = kg.entity("Other", description="Its own"), kg.entity("Friend")
    secret = kg.entity(SECRET, description=f"{SECRET} is described")
    kg.edge(other, "extends", friend)
    into, gone = (other, secret) if is_survivor else (secret, other)
    kg("desktop.merge", into_id=into, from_ids=[gone])
    earlier, _ = back_up(store_path, store_key)
    kg.undo()
    erase(kg, secret)
    assert file_holding(earlier.path, store_key, SECRET) == []
    with Client(earlier.path, store_key) as then:
        assert then.triples() == [("Other", "extends", "Friend")]
        assert then.get(id=other)["description"] == "Its own"


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_the_backup_from_before_an_upgrade_keeps_its_format(tmp_path, name):
    (path := tmp_path / "old.khive").write_bytes((FOLDER / f"{name}.khive").read_bytes())
    key = file.find_key(path, json.loads((FOLDER / f"{name}.json").read_text("utf-8"))["recovery_key"])
    original = format_of(path, key)
    with opened(path, key) as kg:
        (backup,) = automatic_backups(path)
        assert file_holding(backup.path, key, "Zürich") != []
        reply = erase(kg, kg.get(id="Zürich")["id"])
        assert (reply["backups_cleaned"], reply["unreached"]) == (1, [])
        names = kg.names()
    assert format_of(backup.path, key) == original
    assert file_holding(backup.path, key, "Zürich") == file_holding(backup.path, key, "Zurich") == []
    assert checking.is_sound(checking.check(backup.path, key))
    restore(path, backup.path, key, store_key=key)
    with opened(path, key) as kg:
        assert kg.names() == names
        kg.undo()


def test_a_backup_that_is_away_is_named_and_cleaned_when_it_is_back(kg, store_path, store_key, tmp_path):
    Policy().with_folder(drive := tmp_path / "drive").save()
    secret = kg.entity(SECRET)
    earlier, _ = back_up(store_path, store_key)
    away = drive.rename(tmp_path / "away")
    assert [each["path"] for each in erase(kg, secret)["unreached"]] == [str(drive)]
    assert [each.path for each in look(kg)] == [drive]
    away.rename(drive)
    assert look(kg) == []
    assert file_holding(earlier.path, store_key, SECRET) == []


@pytest.mark.parametrize("place", [0, 20, 9000, -100], ids=["salt", "first page", "middle", "end"])
def test_a_damaged_backup_is_named_and_kept(kg, store_path, store_key, place):
    secret = kg.entity(SECRET)
    earlier, _ = back_up(store_path, store_key)
    damaged = bytearray(earlier.path.read_bytes())
    damaged[place] ^= 0xFF
    earlier.path.write_bytes(damaged)
    assert [each["path"] for each in erase(kg, secret)["unreached"]] == [str(earlier.path)]
    assert earlier.path.read_bytes() == damaged
    assert sorted(each.name for each in earlier.path.parent.iterdir()) == ["backups-of.txt", earlier.path.name]


def test_restoring_a_copy_does_not_bring_back_what_was_erased_since(kg, store_path, store_key, tmp_path):
    secret = kg.entity(SECRET)
    earlier, _ = back_up(store_path, store_key)
    (copy := tmp_path / "my copy.khive").write_bytes(earlier.path.read_bytes())
    erase(kg, secret)
    kg.registry.close()
    restore(store_path, copy, store_key, store_key=store_key)
    kg.restart()
    assert tables_holding(kg, SECRET) == []
