import asyncio

from PySide6.QtCore import QPoint

from khive_desktop import Pack
from khive_desktop.gui.api import opening
from tests.gui.user import launched
from tests.host.files import beside, state_of, users_own
from tests.packs.client import Client


class Zoo(Pack):
    name, intentionally_verbless = "zoo", True
    entity_kinds = {"animal": ()}  # noqa: RUF012


def stock(store_path, store_key, folder):
    (folder / "Tides.md").write_text("The moon pulls.")
    with Client(store_path, store_key) as client:
        client("desktop.add_sample"), client("desktop.add_folder", path=str(folder))
    with Client(store_path, store_key, packs=["kg", Zoo]) as client:
        client.entity("Yak", "animal")


async def test_a_bad_config_is_a_message_and_the_store_opens_once_it_is_mended(qtbot, store_path, store_key):
    users_own("[gate")
    async with launched() as user:
        assert "config.toml cannot be used" in user.opener.pages.welcome_page.refusal.text()
    beside(store_path, "[runtime]\npacks = ['kg', 'nope']")
    async with launched(store_path, secret=store_key.recovery_key) as user:
        assert user.sees("Unknown pack 'nope'")
        beside(store_path, "[runtime]\npacks = ['kg', 'gtd']")
        await user.push("Unlock")
        assert [pack.name for pack in user.bench.session.registry.packs] == ["kg", "desktop", "gtd"]


async def test_messages_and_streams_need_no_tasks(opened, store_path):
    beside(store_path, "[runtime]\npacks = ['kg', 'comm']")
    async with opened() as user:
        assert {"messages.show", "streams.show", "tasks.new"} - set(user.window.commands.by_id) == {"tasks.new"}


async def test_a_read_only_store_is_marked_refuses_edits_and_is_left_alone(qtbot, store_path, store_key, tmp_path):
    await asyncio.to_thread(stock, store_path, store_key, tmp_path)
    (tmp_path / "New.md").write_text("Not to be read.")
    before = state_of(store_path.parent)
    async with launched(store_path) as user:
        await user.click(user.opener.pages.unlock_page.read_only, at=QPoint(8, 8))
        await user.unlock(store_key.recovery_key)
        assert user.sees("Read-only")
        assert "(read-only)" in user.window.windowTitle()
        for tab in user.bench.places.tabs:
            tab.open()
            await user.rest()
        await user.find("Yak")
        await user.bench.views.save()
        assert not user.bench.session.message_is_refusal, user.bench.session.message
        await user.press("Delete")
        assert user.sees("This store is open read-only, so nothing in it can be changed.")
        await user.press("Ctrl+L")
        assert user.opener.pages.unlock_page.read_only.isChecked()
    assert state_of(store_path.parent) == before


async def test_a_file_that_cannot_be_written_is_offered_read_only(qtbot, store_path, monkeypatch):
    monkeypatch.setattr(opening, "is_writable", lambda path: False)
    async with launched(store_path) as user:
        box = user.opener.pages.unlock_page.read_only
        assert (box.isChecked(), box.isEnabled(), user.sees("cannot be written to")) == (True, False, True)
