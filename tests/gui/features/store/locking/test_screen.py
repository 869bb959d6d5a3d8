import asyncio

import pytest

from khive_desktop.host.settings import Settings
from khive_desktop.store import lock_mark
from tests.gui.user import until
from tests.private_bus import LOGIND, OTHER_SESSION, OUR_SESSION, desktop_on, private_bus

SESSION = f"{LOGIND}.Session"


@pytest.fixture
def desktop(private_settings, monkeypatch):
    with private_bus() as address, desktop_on(address) as desktop:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield desktop


def hint(is_locked):
    changed = (SESSION, {"LockedHint": ("b", is_locked)}, [])
    return OUR_SESSION, "org.freedesktop.DBus.Properties", "PropertiesChanged", "sa{sv}as", changed


def screensaver(name, is_active):
    return f"/org/{name}/ScreenSaver", f"org.{name}.ScreenSaver", "ActiveChanged", "b", (is_active,)


async def test_the_window_locks_however_the_desktop_says_that_the_screen_has(desktop, opened, store_path, store_key):
    signals = [(OUR_SESSION, SESSION, "Lock"), hint(True), screensaver("freedesktop", True), screensaver("gnome", True)]
    async with opened() as user:
        await until(desktop.is_sleep_delayed)
        for signal in signals:
            desktop.emit(*signal)
            await until(lambda: user.sees("Locked with the screen."))
            assert user.bench is None
            assert lock_mark.is_locked(store_path)
            await user.unlock(store_key.recovery_key)
            assert not lock_mark.is_locked(store_path)


async def test_sleep_waits_until_the_store_is_locked_each_time(desktop, opened, store_path, store_key):
    async with opened() as user:
        for _ in range(2):
            await until(desktop.is_sleep_delayed)
            store = user.bench.session.store
            desktop.prepare_for_sleep(True)
            await until(lambda: not desktop.is_sleep_delayed())
            assert store.key is None
            assert lock_mark.is_locked(store_path)
            assert user.sees("Locked before the computer slept.")
            desktop.prepare_for_sleep(False)
            await user.unlock(store_key.recovery_key)
    await until(lambda: not desktop.is_sleep_delayed())


async def test_an_unlock_or_another_session_locks_nothing(desktop, opened):
    async with opened() as user:
        await until(desktop.is_sleep_delayed)
        for signal in [(OTHER_SESSION, SESSION, "Lock"), hint(False), screensaver("gnome", False)]:
            desktop.emit(*signal)
        desktop.prepare_for_sleep(False)
        await until(lambda: len(desktop.inhibitors) == 2)
        await user.rest()
        assert user.bench is not None


async def test_a_store_that_is_being_opened_is_locked_too(desktop, opened, store_key):
    async with opened() as user:
        await user.push("Lock")
        page = user.opener.pages.unlock_page
        await user.fill(page.passphrase, store_key.recovery_key)
        page.submit.click()
        await asyncio.sleep(0)
        desktop.emit(OUR_SESSION, SESSION, "Lock")
        await until(lambda: user.sees("Locked with the screen."))
        assert user.bench is None


async def test_it_can_be_turned_off(desktop, opened):
    async with opened() as user:
        await until(desktop.is_sleep_delayed)
        user.window.show_preferences("Security")
        await user.rest()
        await user.push("Lock when the screen locks, and before the computer sleeps")
        assert not Settings.load().lock_with_screen
        desktop.emit(OUR_SESSION, SESSION, "Lock")
        desktop.prepare_for_sleep(True)
        await until(lambda: not desktop.is_sleep_delayed())
        assert user.bench is not None
