import asyncio
import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

from khive_desktop import open_store
from khive_desktop.host.backups import write_copies
from khive_desktop.model.errors import Cancelled, Damaged, InvalidInput, NoRoom, StorageError
from khive_desktop.store import copying, file, schema
from khive_desktop.store.backups import apart, policy
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.rotation import beyond, surplus
from khive_desktop.store.backups.shelves import Backup, automatic_backups
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.rekeying import change_passphrase
from tests.packs.client import Client
from tests.privacy import is_private
from tests.store.backups.harm import flip, names_in, pages_of, tamper
from tests.store.released.making import FOLDER

ONLY_TWO = Policy(recent=2, daily=0, weekly=0, monthly=0)


def change_and_back_up(path, key, *names):
    for name in names:
        with Client(path, key) as kg:
            kg.entity(name)
        made, is_new = back_up(path, key)
        assert is_new
    return made


def numbers(path):
    return sorted(backup.number for backup in automatic_backups(path))


def format_of(path, key):
    with snapshot(path, key) as db:
        return schema.format_of(db)


def test_a_backup_of_an_open_store_opens_by_the_passphrase_and_only_for_reading(kg, store_path, store_key, passphrase):
    kg.entity("Zanzibar")
    made, _ = back_up(store_path, store_key)
    with open_store(made.path, passphrase) as registry:
        assert registry.runtime.store.read_only
    with Client(made.path, store_key) as copy:
        assert copy.contents() == kg.contents()
    assert b"Zanzibar" not in made.path.read_bytes()
    assert is_private(made.path)


def test_a_copy_is_of_one_moment_and_holds_up_no_write(kg, store_path, store_key, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_PAGES_A_STEP", 16)
    kg.entity("Before")
    write_copies({store_path: store_key}, tmp_path / "copy.khive", lambda stage, fraction: kg.entity(stage))
    assert names_in(tmp_path / "copy.khive", store_key) == ["Before"]
    assert kg.names().count("Copying") > 2


def test_a_writer_that_arrives_during_the_copy_of_a_closed_store_makes_it_start_again(store_path, store_key, tmp_path):
    arrivals = ["Ada"]

    def arrive(stage, fraction):
        if arrivals:
            with Client(store_path, store_key) as kg:
                kg.entity(arrivals.pop())

    write_copies({store_path: store_key}, tmp_path / "copy.khive", arrive)
    assert names_in(tmp_path / "copy.khive", store_key) == ["Ada"]


@pytest.mark.parametrize("stopped_at", ["Copying", "Checking"])
def test_a_stopped_backup_leaves_nothing(store_path, store_key, stopped_at):
    def stop(stage, fraction):
        if stage == stopped_at:
            raise Cancelled("stopped")

    with pytest.raises(Cancelled):
        back_up(store_path, store_key, stop)
    assert [path.name for path in policy.default_folder().glob("*/*")] == ["backups-of.txt"]


def test_a_copy_that_reads_back_wrong_never_appears(store_path, store_key, monkeypatch):
    monkeypatch.setattr(copying, "sync", lambda draft: flip(draft, 5))
    with pytest.raises(StorageError, match="did not read back"):
        back_up(store_path, store_key)
    assert numbers(store_path) == []


def test_looking_is_no_reason_for_a_backup_but_a_decayed_backup_is(store_path, store_key):
    made = change_and_back_up(store_path, store_key, "Ada")
    with Client(store_path, store_key) as kg:
        assert kg.found("ada") == ["Ada"]
    assert back_up(store_path, store_key) == (made, False)
    flip(made.path, pages_of(made.path))
    assert back_up(store_path, store_key)[1]
    tamper(store_path, store_key, "CREATE TABLE of_a_pack (x); INSERT INTO of_a_pack VALUES (1)")
    assert back_up(store_path, store_key)[1]


def test_rotation_removes_only_this_stores_automatic_backups(store_path, store_key, tmp_path):
    ONLY_TWO.with_folder(tmp_path / "shared").save()
    namesake = shutil.copy(store_path, tmp_path)
    of_namesake = change_and_back_up(Path(namesake), store_key, "Other").path
    first = change_and_back_up(store_path, store_key, "A").path
    others = [first.with_name(name) for name in (f"keep {first.name}", f"{first.name}.bak", "graph.khive")]
    others.append(first.with_name(first.name.replace(".backup-", ".before-upgrade-")))
    for other in others:
        shutil.copy(first, other)
    last = change_and_back_up(store_path, store_key, "B", "C", "D")
    assert [each.number for each in automatic_backups(store_path) if each.occasion == "backup"] == [4, 3]
    assert all(path.exists() for path in (*others, of_namesake))
    assert names_in(last.path, store_key) == ["A", "B", "C", "D"]


def test_a_new_store_at_the_same_path_pushes_out_none_of_the_lost_ones(store_path, store_key):
    ONLY_TWO.save()
    change_and_back_up(store_path, store_key, "A", "B")
    store_path.unlink()
    new_key = file.create(store_path, StoreKey(os.urandom(32), os.urandom(16)))
    change_and_back_up(store_path, new_key, "C", "D", "E")
    assert numbers(store_path) == [1, 2, 4, 5]


def test_a_damaged_store_pushes_out_no_good_backup(store_path, store_key):
    ONLY_TWO.save()
    change_and_back_up(store_path, store_key, "A", "B")
    tamper(store_path, store_key, "DELETE FROM entities_text")
    assert change_and_back_up(store_path, store_key, "C", "D", "E").occasion == "faulty"
    assert numbers(store_path) == [1, 2, 4, 5]
    # Nothing has changed since the last backup, and the user must hear of it all the same.
    flip(store_path, pages_of(store_path))
    with pytest.raises(Damaged):
        back_up(store_path, store_key)
    assert numbers(store_path) == [1, 2, 4, 5]


def test_a_copy_never_takes_the_name_of_a_stores_log(store_path, store_key):
    with pytest.raises(InvalidInput, match="beside a store"):
        write_copies({store_path: store_key}, Path(f"{store_path}-wal"))


def test_a_moved_store_still_finds_its_backups(store_path, store_key, tmp_path):
    change_and_back_up(store_path, store_key, "A")
    assert numbers(store_path.rename(tmp_path / "moved.khive")) == [1]


def test_over_a_year_of_backups_thin_out_to_days_weeks_and_months():
    start, kept = datetime(2024, 1, 1, 12, tzinfo=UTC), []
    for number in range(0, 400 * 24, 16):
        kept.insert(0, Backup(Path(str(number)), number, "backup", start + timedelta(hours=number), 0, b""))
        gone = surplus(kept, Policy())
        kept = [backup for backup in kept if backup not in gone]
    moments = [backup.made_at.astimezone() for backup in kept]
    assert [backup.number for backup in kept[:5]] == list(range(number, number - 80, -16))
    assert len({moment.date() for moment in moments if moments[0] - moment < timedelta(days=8)}) >= 7
    assert len({(moment.year, moment.month) for moment in moments}) == 12
    assert len(kept) <= 5 + 7 + 4 + 12


def test_a_clock_set_back_does_not_cost_the_newest_backup():
    old, new = (Backup(Path(str(year)), 0, "backup", datetime(year, 1, 1, tzinfo=UTC), 0, b"") for year in (2030, 2001))
    assert surplus([new, old], Policy(recent=1, daily=1, weekly=0, monthly=0)) == [old]


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_nothing_is_written_in_place_of_a_drive_that_is_away(store_path, store_key, tmp_path, leaves_mount_point):
    Policy().with_folder(drive := tmp_path / "usb").save()
    drive.rename(tmp_path / "in a pocket")
    if leaves_mount_point:
        drive.mkdir()
    with pytest.raises(StorageError, match="usb is not available; connect its drive"):
        back_up(store_path, store_key)
    assert not list(drive.glob("*"))


def test_a_backup_does_not_fill_the_disk(store_path, store_key, monkeypatch):
    disk = SimpleNamespace(total=2**30, free=store_path.stat().st_size + 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: disk)
    with pytest.raises(NoRoom, match="too full"):
        back_up(store_path, store_key)


def test_backups_keep_within_their_share_of_the_disk(store_path, store_key, monkeypatch):
    size = change_and_back_up(store_path, store_key, "A").size
    disk = SimpleNamespace(total=int(3.5 * size * 100 / Policy().disk_percent), free=2**40)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: disk)
    change_and_back_up(store_path, store_key, *"BCDE")
    assert (len(numbers(store_path)), numbers(store_path)[0], numbers(store_path)[-1]) == (3, 1, 5)
    disk.total = size
    change_and_back_up(store_path, store_key, "F")
    assert numbers(store_path) == [6]


def test_the_few_that_fit_still_reach_back_and_a_faulty_one_never_costs_the_last_good_one():
    start, kept = datetime(2024, 1, 1, 12, tzinfo=UTC), []
    for hour in range(60 * 24):
        kept.insert(0, Backup(Path(str(hour)), hour, "backup", start + timedelta(hours=hour), 1, b""))
        kept = [backup for backup in kept if backup not in surplus(kept, Policy())]
        kept = [backup for backup in kept if backup not in beyond(kept, 5)]
    ages = [hour - backup.number for backup in kept]
    assert (len(ages), ages[0], ages[1] <= 24, ages[-1] >= 28 * 24) == (5, 0, True, True)
    faulty = Backup(Path("faulty"), hour + 1, "faulty", kept[0].made_at, 1, b"")
    assert beyond([faulty, *kept], 0) == kept[1:]


def test_a_large_store_is_copied_by_a_process_that_is_killed_to_stop_it(store_path, store_key, monkeypatch):
    monkeypatch.setattr(apart, "APART_FROM_BYTES", 0)
    with Client(store_path, store_key) as kg:
        asyncio.run(kg.registry.runtime.attachments().put(os.urandom(24 * 2**20)))
    made = change_and_back_up(store_path, store_key, "A")
    assert names_in(made.path, store_key) == ["A"]

    def stop_once_there_is_a_draft(stage, fraction):
        if list(made.path.parent.glob(".*")):
            raise Cancelled("stopped")

    with Client(store_path, store_key) as kg:
        kg.entity("B")
    with pytest.raises(Cancelled):
        back_up(store_path, store_key, stop_once_there_is_a_draft)
    assert (numbers(store_path), list(made.path.parent.glob(".*"))) == ([1], [])
    flip(store_path, pages_of(store_path) // 2)
    with pytest.raises(Damaged):
        back_up(store_path, store_key)


def test_settings_that_cannot_be_read_are_not_replaced_by_defaults(store_path, store_key):
    Policy(recent=500).save()
    (platformdirs.user_config_path("khive-desktop") / "backups.json").write_text("{")
    with pytest.raises(StorageError, match="cannot be understood"):
        back_up(store_path, store_key)


def test_only_old_drafts_are_swept(store_path, store_key):
    shelf = change_and_back_up(store_path, store_key, "A").path.parent
    old, young = (shelf / f"{copying.DRAFT_PREFIX}{name}" for name in "ab")
    old.touch(), young.touch(), os.utime(old, (0, 0))
    change_and_back_up(store_path, store_key, "B")
    assert (old.exists(), young.exists()) == (False, True)


@pytest.fixture
def old(tmp_path):
    path = Path(shutil.copyfile(FOLDER / "format-1.khive", tmp_path / "old.khive"))
    return path, file.find_key(path, json.loads((FOLDER / "format-1.json").read_bytes())["recovery_key"])


def test_an_upgrade_is_backed_up_first_even_with_automatic_backups_off(old):
    path, key = old
    Policy(automatic=False).save()
    for _ in range(2):
        open_store(path, key.recovery_key).close()
    (made,) = automatic_backups(path)
    assert (made.occasion, format_of(made.path, key)) == ("before-upgrade", 1)
    assert format_of(path, key) == len(schema.MIGRATIONS)
    assert names_in(made.path, key) == names_in(path, key)


def test_an_upgrade_does_not_wait_for_a_backup_drive_that_is_away(old, tmp_path):
    path, key = old
    Policy(folder=tmp_path / "usb").save()
    open_store(path, key.recovery_key).close()
    (made,) = automatic_backups(path)
    assert made.path.is_relative_to(policy.default_folder())


@pytest.fixture
def no_data_folder(tmp_path, monkeypatch):
    """A file is in its way, since root may write to any folder."""
    (tmp_path / "in the way").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "in the way"))


@pytest.mark.usefixtures("no_data_folder", "quick_keys")
@pytest.mark.unix
def test_with_no_data_folder_the_backup_goes_beside_the_store_and_follows_its_passphrase(old):
    path, key = old
    open_store(path, key.recovery_key).close()
    (made,) = automatic_backups(path)
    assert (made.path.parents[1], format_of(made.path, key)) == (path.with_name("khive-backups"), 1)
    assert change_passphrase(path, key, "new").key == file.find_key(made.path, "new")


@pytest.mark.usefixtures("no_data_folder")
@pytest.mark.unix
def test_without_a_backup_there_is_no_upgrade(old):
    path, key = old
    before = path.read_bytes()
    path.with_name("khive-backups").touch()
    with pytest.raises(StorageError, match=r"was not upgraded.*khive-backups"):
        open_store(path, key.recovery_key)
    assert path.read_bytes() == before


def spoil(path, key, table):
    with snapshot(path, key) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).fetchone()
    flip(path, page)
    return path.read_bytes()


def test_one_bad_page_does_not_shut_the_owner_out_of_an_older_store(old):
    path, key = old
    names, before = names_in(path, key), spoil(path, key, "view_states")
    with Client(path, key) as kg:
        kg.entity("Zanzibar")
    assert names_in(path, key) == sorted([*names, "Zanzibar"])
    assert [each.path.read_bytes() for each in automatic_backups(path)] == [before]


def test_an_upgrade_that_meets_the_bad_page_changes_nothing_however_often_it_is_tried(old):
    path, key = old
    before = spoil(path, key, "notes")
    for _ in range(2):
        with pytest.raises(Damaged):
            open_store(path, key.recovery_key)
    assert [each.read_bytes() for each in (path, *(each.path for each in automatic_backups(path)))] == [before] * 2
