"""A backup follows a large step, whichever program takes it."""

import asyncio
import base64
import json
import random
import signal
import subprocess

import pytest

from khive_desktop.host import backups
from khive_desktop.host.backups import AutomaticBackups
from khive_desktop.store.backups import large_steps
from khive_desktop.store.backups.large_steps import LARGE_BYTES, LARGE_ROWS, back_up_after_large_step
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.backups.shelves import automatic_backups
from tests.packs.client import Client
from tests.serve.agent import PROGRAM, over_mcp
from tests.store.backups.harm import flip, names_in
from tests.waiting import until


def many(prefix):
    return [{"kind": "concept", "name": f"{prefix} {number}"} for number in range(LARGE_ROWS)]


def large_request(prefix):
    return f"create(items={json.dumps(many(prefix))}, atomic=true)"


@pytest.fixture
def before(store_path, store_key):
    """The backup of a store with one entity."""
    with Client(store_path, store_key) as kg:
        kg.entity("Ada")
    return back_up(store_path, store_key)[0]


@pytest.fixture
def held(store_path, store_key):
    """Each backup's occasion and number of entities, newest first."""
    return lambda: [(each.occasion, len(names_in(each.path, store_key))) for each in automatic_backups(store_path)]


FOLLOWED = [("after-step", LARGE_ROWS + 1), ("backup", 1)]


def test_a_command_backs_up_after_a_large_step_only(khive, before, held, tmp_path):
    (tmp_path / "people.csv").write_text("name,kind\n" + "".join(f"P{n},person\n" for n in range(LARGE_ROWS)))
    khive("import", "people.csv", "--dry-run")
    assert held() == [("backup", 1)]
    khive("import", "people.csv")
    assert held() == FOLLOWED
    khive("request", 'create(kind="concept", name="Small")')
    assert held() == FOLLOWED


def test_a_failed_backup_is_told_and_the_command_stands(khive, before, tmp_path):
    Policy(folder=tmp_path / "usb").save()
    assert "the change is saved, but its backup failed" in khive("request", large_request("A")).stderr


def test_a_daemon_that_stops_backs_up_what_a_killed_one_owed(environment, before, held, store_path, store_key):
    with Client(store_path, store_key) as kg:
        kg.create(items=many("A"), atomic=True)
    with subprocess.Popen([*PROGRAM, "daemon", "--no-embed"], env=environment, stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        daemon.send_signal(signal.SIGTERM)
    assert held() == FOLLOWED


async def test_so_does_an_agent_that_opened_the_store_itself(before, held, store_path, store_key):
    def take_a_large_step():
        with Client(store_path, store_key) as kg:
            kg.create(items=many("A"), atomic=True)

    await asyncio.to_thread(take_a_large_step)
    async with over_mcp(store_path, "--no-embed", KHIVE_PASSPHRASE=store_key.recovery_key) as agent:
        await agent.result("stats()")
    assert held() == FOLLOWED


async def test_an_open_store_is_backed_up_at_the_next_look(before, registry, held, monkeypatch):
    monkeypatch.setattr(backups, "FIRST_LOOK_SECONDS", 0)
    monkeypatch.setattr(backups, "LOOK_EVERY_SECONDS", 0.01)
    looked = asyncio.Event()
    automatic = AutomaticBackups(registry, looked.set)
    await looked.wait()
    assert held() == [("backup", 1)]
    await registry.dispatch("create", {"items": many("A"), "atomic": True})
    await until(lambda: len(held()) > 1)
    await automatic.stop()
    assert held() == FOLLOWED


async def test_closing_waits_for_it_where_it_would_not_for_an_ordinary_one(before, registry, held, monkeypatch):
    monkeypatch.setattr(backups, "_CLOSING_BYTES", 0)
    automatic = AutomaticBackups(registry)
    await registry.dispatch("create", {"items": many("A"), "atomic": True})
    await automatic.stop()
    await automatic.finish()
    assert held() == FOLLOWED


async def test_that_of_a_large_store_is_left_to_the_next_opening(before, registry, held, monkeypatch):
    monkeypatch.setattr(large_steps, "_WAITED_FOR_BYTES", 0)
    automatic = AutomaticBackups(registry)
    await registry.dispatch("create", {"items": many("A"), "atomic": True})
    await automatic.stop()
    await automatic.finish()
    assert held() == [("backup", 1)]
    automatic = AutomaticBackups(registry)
    await automatic.back_up_if_due()
    await automatic.stop()
    assert held() == FOLLOWED


def test_a_large_file_is_a_large_step(before, kg, store_path, store_key):
    content = base64.b64encode(random.Random(1).randbytes(LARGE_BYTES)).decode()
    kg.attach(id=kg.get(id="Ada")["id"], role="scan", bytes=content)
    assert back_up_after_large_step(store_path, store_key)
    assert not back_up_after_large_step(store_path, store_key)


def test_none_is_made_with_automatic_backups_off(before, kg, store_path, store_key):
    Policy(automatic=False).save()
    kg.create(items=many("A"), atomic=True)
    assert not back_up_after_large_step(store_path, store_key)


def test_an_unreadable_backup_does_not_count(kg, store_path, store_key):
    kg.create(items=many("A"), atomic=True)
    flip(back_up(store_path, store_key)[0].path, 1)
    assert back_up_after_large_step(store_path, store_key)


def test_a_large_step_after_a_restore_is_noticed(before, store_path, store_key):
    with Client(store_path, store_key) as kg:
        kg.entities(*"abcde")
    back_up(store_path, store_key)
    restore(store_path, before.path, store_key)
    with Client(store_path, store_key) as kg:
        assert not back_up_after_large_step(store_path, store_key)
        kg.create(items=many("A"), atomic=True)
        assert back_up_after_large_step(store_path, store_key)


def test_they_rotate_apart_and_keep_the_copy_from_before_the_step(before, kg, held, store_path, store_key):
    def large_step(prefix):
        kg.create(items=many(prefix), atomic=True)
        assert back_up_after_large_step(store_path, store_key)

    def small_step(name):
        kg.entity(name)
        back_up(store_path, store_key)

    Policy(recent=1, daily=0, weekly=0, monthly=0).save()
    large_step("A")
    small_step("One")
    small_step("Two")
    assert held() == [("backup", LARGE_ROWS + 3), *FOLLOWED]
    for prefix in "BCD":
        large_step(prefix)
    assert held()[:3] == [
        ("after-step", 4 * LARGE_ROWS + 3),
        ("after-step", 3 * LARGE_ROWS + 3),
        ("backup", LARGE_ROWS + 3),
    ]
    small_step("Three")
    assert [occasion for occasion, _ in held()] == ["backup", "after-step", "after-step"]
