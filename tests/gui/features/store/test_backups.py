import asyncio
import os
import threading
from unittest.mock import patch

import pytest

from khive_desktop.gui.features.store.backups.feature import BackupsFeature
from khive_desktop.gui.kit.rows import DETAIL
from khive_desktop.host.settings import Settings
from khive_desktop.store import copying, file
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.keys import StoreKey
from tests.gui.user import launched
from tests.packs.client import Client
from tests.store.backups.harm import flip, names_in, tamper
from tests.waiting import until


@pytest.fixture
def backup(store_path, store_key):
    """It holds Ada. The store holds Charles too."""
    with Client(store_path, store_key) as kg:
        kg.entity("Ada")
        made, _ = back_up(store_path, store_key)
        kg.entity("Charles")
    return made.path


def rows(user):
    listed = user.front.list
    return [f"{listed.item(row).text()} {listed.item(row).data(DETAIL)}" for row in range(listed.count())]


async def restore(user):
    await user.push("Restore")
    await until(lambda: user.bench and user.bench.isVisible())
    await user.rest()


async def test_a_backup_is_restored_and_the_restore_taken_back(opened, backup):
    async with opened() as user:
        await user.menu("File", "Backups", "Restore a backup")
        assert "1 entity, 0 edges, 0 notes · last step" in rows(user)[0]
        await restore(user)
        assert user.names() == ["Ada"]
        assert user.sees("To take that back")
        await user.menu("File", "Backups", "Restore a backup")
        aside, _ = rows(user)
        assert "set aside by a restore 2 entities" in aside
        await restore(user)
        assert user.names() == ["Ada", "Charles"]


async def test_a_refused_restore_leaves_the_store_as_it_was(opened, backup, store_path, store_key):
    async with opened() as user:
        bench = user.bench
        await user.menu("File", "Backups", "Restore a backup")
        flip(backup, 9)
        await user.push("Restore")
        assert user.sees("is damaged, so nothing was restored")
        assert user.bench is bench
        flip(backup, 9)
        with Client(store_path, store_key):
            await user.push("Restore")
        assert user.sees("close the other programs")
        await user.push("Cancel")
        assert user.names() == ["Ada", "Charles"]


@pytest.mark.parametrize(("during", "left"), [("sync", ["Ada", "Charles"]), ("put_in_place", ["Ada"])])
async def test_a_lock_during_a_restore_leaves_a_whole_store_locked(opened, backup, store_path, store_key, during, left):
    reached, go_on, step = threading.Event(), threading.Event(), getattr(copying, during)

    def held_up(*args):
        if not reached.is_set():
            reached.set()
            go_on.wait()
        step(*args)

    async with opened() as user:
        await user.menu("File", "Backups", "Restore a backup")
        with patch.object(copying, during, held_up):
            user.button("Restore").click()
            await until(reached.is_set)
            locking = asyncio.ensure_future(user.opener.holder.lock())
            if during == "sync":
                await locking
            go_on.set()
            await locking
            await user.rest()
        assert (user.front, user.bench, user.opener.holder.store) == (user.window, None, None)
    assert names_in(store_path, store_key) == left


async def test_a_backup_unlocked_on_the_unlock_page_is_not_left_open(qtbot, backup, store_path, store_key):
    async with launched(store_path) as user:
        await user.push("Restore a backup…")
        await user.type(store_key.recovery_key)
        await user.press("Return")
        user.opener.holder.presence.absent_for.emit(60.0 * user.window.settings.lock_after_minutes)
        assert user.front is user.window


async def test_any_file_is_restored_by_its_own_passphrase_and_takes_the_stores(opened, store_path, store_key, tmp_path):
    key = file.create(other := tmp_path / "other.khive", StoreKey(os.urandom(32), os.urandom(16)))
    with Client(other, key) as kg:
        await kg.registry.dispatch("create", {"kind": "concept", "name": "Mary"})
    async with opened() as user:
        await user.menu("File", "Backups", "Restore a backup")
        assert user.sees("There is no automatic backup")
        await user.push("Another file…")
        await user.pick_files(other)
        assert "another passphrase" in rows(user)[0]
        await user.fill(user.front.passphrase, key.recovery_key)
        await user.press("Return")
        await restore(user)
    assert names_in(store_path, store_key) == ["Mary"]


@pytest.mark.parametrize("fate", ["overwritten", "gone"])
async def test_a_store_that_will_not_open_is_restored_from_the_start(qtbot, backup, store_path, store_key, fate):
    Settings().note_opened(store_path)
    store_path.write_bytes(bytes(5000)) if fate == "overwritten" else store_path.unlink()
    async with launched() as user:
        assert user.sees("not a khive store" if fate == "overwritten" else "is no longer in")
        await user.push("Restore a backup…")
        await user.type(store_key.recovery_key)
        await user.press("Return")
        assert "1 entity" in rows(user)[0]
        await restore(user)
        assert user.names() == ["Ada"]


async def test_a_drive_that_is_away_shows_until_another_folder_is_chosen(opened, backup, store_path, tmp_path):
    Policy(folder=tmp_path / "usb").save()
    (safe := tmp_path / "safe").mkdir()
    async with opened() as user:
        await user.bench.feature(BackupsFeature).automatic.back_up_if_due()
        assert user.sees("usb is not available")
        await user.push("Backup settings…")
        page = user.front.pages["Backups"]
        await user.push("Choose…")
        await user.pick_files(safe)
        await until(lambda: not page.background.busy)
        assert user.sees("2 backups")
        await user.click(page.automatic)
        await until(lambda: not page.background.busy)
        await user.push("Close")
        assert not user.sees("not available")
    assert automatic_backups(store_path)[0].path.is_relative_to(safe)
    assert not Policy.load().automatic


async def test_the_store_is_checked_copied_and_backed_up_on_closing(opened, backup, store_path, store_key, tmp_path):
    async with opened() as user:
        await user.menu("File", "Backups", "Check the store")
        assert user.sees("No damage was found")
        await user.push("Close")
        await user.menu("File", "Backups", "Save an encrypted copy")
        await user.pick_files(tmp_path / "copy.khive")
        assert user.sees("Wrote and verified copy.khive")
        await user.push("Close")
        await user.menu("File", "Backups", "Back up now")
        assert user.sees("Backed up and verified")
        await user.do("create", kind="concept", name="Mary")
        tamper(store_path, store_key, "DELETE FROM entities_text WHERE name MATCH 'ada'")
        await user.menu("File", "Backups", "Check the store")
        assert user.sees("It lacks 1 entity")
        await user.push("Restore a backup…")
        assert len(rows(user)) == 2
    assert names_in(tmp_path / "copy.khive", store_key) == ["Ada", "Charles"]
    assert names_in(automatic_backups(store_path)[0].path, store_key) == ["Ada", "Charles", "Mary"]


async def test_a_synced_folder_is_warned_of_at_opening_and_creating(opened, store_path):
    (store_path.parent / ".stfolder").mkdir()
    async with opened() as user:
        assert user.sees("Syncthing")
        await user.push("Keep it here")
    async with opened() as user:
        assert not user.sees("Syncthing")
        await user.menu("File", "New store")
        await user.fill(user.opener.pages.create_page.path, str(store_path.with_name("second")))
        assert user.sees("Syncthing")
