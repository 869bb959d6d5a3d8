"""What the window says of a full disk and of damaged files."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest

from tests.gui.user import launched
from tests.packs.client import Client
from tests.stress.faults import damage_a_long_text, files_limited_to, flip
from tests.waiting import until


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: flip(path, 3), "its start is damaged"),
        (lambda path: flip(path, 2000), "damaged or cut short"),
        (lambda path: os.truncate(path, 10 * 4096), "damaged or cut short"),
        (lambda path: path.with_name("graph.khive-wal").write_bytes(b"?" * 5000), "graph.khive-wal, which holds"),
    ],
    ids=["salt", "first page", "cut", "log"],
)
async def test_damage_is_named_on_the_unlock_page(qtbot, store_path, store_key, damage, cause):
    damage(store_path)
    before = store_path.read_bytes()
    async with launched(store_path, secret=store_key.recovery_key) as user:
        assert user.bench is None
        assert user.sees(cause) or user.sees(cause.capitalize())
    assert store_path.read_bytes() == before


@pytest.mark.usefixtures("lasting_log")
async def test_the_owner_may_go_on_without_a_lost_log(qtbot, store_path, store_key, tmp_path):
    def copy_without_the_log():
        with Client(store_path, store_key) as kg:
            kg.entity("Saved")
            kg.restart()
            kg.entity("Only in the log")
            return Path(shutil.copy(store_path, tmp_path))

    async with launched(await asyncio.to_thread(copy_without_the_log), secret=store_key.recovery_key) as user:
        assert user.bench is None
        assert user.sees("is missing")
        await user.push("Go on without those changes")
        await until(lambda: user.bench and user.bench.isVisible())
        await user.rest()
        assert user.names() == ["Saved"]


@pytest.fixture
def damaged_text(store_path, store_key):
    damage_a_long_text(store_path, store_key)


async def test_a_damaged_text_is_not_shown(opened, damaged_text):
    async with opened() as user:
        await user.click_node("Moon")
        await user.click_node("Tides")
        assert user.sees("damaged or cut short")
        assert user.inspector.record is None
        await user.click_node("Moon")
        assert user.inspector.record.name == "Moon"


async def test_a_full_disk_keeps_the_dialog_and_the_same_save_works_once_there_is_room(opened):
    async with opened() as user:
        await user.menu("Edit", "New entity")
        await user.type("Tides")
        with files_limited_to(0):
            await user.press("Return")
        assert user.sees("it is full")
        assert user.names() == []
        await user.press("Return")
        assert user.names() == ["Tides"]
