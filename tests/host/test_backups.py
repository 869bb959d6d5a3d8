import asyncio
import threading
import time
from contextlib import asynccontextmanager

import pytest

from khive_desktop.host import backups
from khive_desktop.host.backups import AutomaticBackups
from khive_desktop.host.boot import boot
from khive_desktop.host.config import read_config
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import automatic_backups
from tests.store.backups.harm import names_in, tamper
from tests.waiting import until


@asynccontextmanager
async def kept(registry):
    automatic = AutomaticBackups(registry, lambda: None)
    try:
        yield automatic
    finally:
        await automatic.stop()


async def add(registry, name):
    await registry.dispatch("create", {"kind": "concept", "name": name})


async def test_a_backup_is_due_once_there_is_something_and_then_once_an_hour(registry, store_path, monkeypatch):
    async def count_after(minutes):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        await automatic.back_up_if_due()
        return len(automatic_backups(store_path))

    start = time.time()
    async with kept(registry) as automatic:
        assert await count_after(0) == 0
        await add(registry, "Ada")
        assert await count_after(0) == 1
        await add(registry, "Charles")
        assert [await count_after(minutes) for minutes in (59, 61, 200)] == [1, 2, 2]
        await add(registry, "Mary")
        Policy(automatic=False).save()
        assert await count_after(400) == 2


async def test_it_backs_up_every_backend_by_itself(store_path, store_key, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "FIRST_LOOK_SECONDS", 0)
    mail, config = tmp_path / "mail.khive", tmp_path / "config.toml"
    backends = f"backends = [{{name = 'main', path = '{store_path}'}}, {{name = 'mail', path = '{mail}'}}]"
    config.write_text(f'{backends}\n[packs.gtd]\nbackend = "mail"\n')
    with boot(store_path, store_key, config=read_config(config)) as registry:
        await add(registry, "Ada")
        await registry.dispatch("gtd.assign", {"title": "Write back"})
        async with kept(registry):
            (made,) = await until(lambda: automatic_backups(mail))
    assert made.occasion == "backup"
    assert names_in(automatic_backups(store_path)[0].path, store_key) == ["Ada"]


async def test_a_problem_stands_until_a_backup_works(registry, store_path, store_key, tmp_path):
    await add(registry, "Ada")
    async with kept(registry) as automatic:
        await automatic.back_up_if_due()
        Policy(folder=tmp_path / "usb").save()
        await automatic.back_up_if_due()
        assert "not available" in automatic.problem.reason
        Policy().with_folder(tmp_path / "usb").save()
        await automatic.back_up_if_due()
        assert automatic.problem is None
        tamper(store_path, store_key, "DELETE FROM entity_names")
        await add(registry, "Charles")
        await automatic.back_up_now()
        assert "fails its check" in automatic.problem.reason


async def test_stopping_gives_up_the_backup_under_way(registry, store_path):
    await add(registry, "Ada")
    automatic, copying = AutomaticBackups(registry), threading.Event()

    def linger(stage, fraction):
        if stage == "Copying":
            copying.set()
            automatic._stopped.wait()

    backing_up = asyncio.ensure_future(automatic.back_up_now(linger))
    await until(copying.is_set)
    await automatic.stop()
    await backing_up
    assert (automatic_backups(store_path), automatic.problem) == ([], None)


@pytest.mark.parametrize("read_only", [False, True])
async def test_closing_makes_a_last_backup_unless_the_store_was_only_read(kg, store_path, store_key, read_only):
    await add(kg.registry, "Ada")
    with boot(store_path, store_key, read_only=read_only) as registry:
        automatic = AutomaticBackups(registry)
        await automatic.stop()
    await automatic.finish()
    assert len(automatic_backups(store_path)) == (0 if read_only else 1)
