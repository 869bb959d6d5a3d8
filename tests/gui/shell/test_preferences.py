import keyring
import pytest

from khive_desktop.gui.kit import theme
from khive_desktop.host.settings import Settings
from khive_desktop.store import keychain
from tests.gui.user import launched
from tests.waiting import until

REMEMBER = "Remember the key in the system keyring"


async def test_theme_and_idle_time_take_effect_at_once_and_need_no_store(qtbot):
    async with launched() as user:
        await user.press("Ctrl+,")
        pages = user.front.pages
        await user.push("Dark")
        assert theme.current().is_dark
        await user.push("Light")
        assert user.window.menus.font().families() == user.window.font().families()
        await user.push("Security")
        assert user.sees("Unlock a store to change its passphrase")
        assert pages["Security"].idle.currentText() == "After 15 minutes"
        await user.press("Tab", "End")
        await user.push("Close")
    assert (Settings.load().theme, Settings.load().lock_after_minutes) == ("light", 0)


@pytest.mark.windows
async def test_security_remembers_the_key_in_the_credential_manager(opened, store_key, quick_keys, monkeypatch):
    # By name, since keyring also finds the stand-ins that other tests have defined.
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.Windows.WinVaultKeyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    async with opened() as user:
        await user.menu("Edit", "Preferences")
        page = user.front.pages["Security"]
        await user.push("Security")
        for held in (store_key, None):
            await until(lambda: not page.background.busy)
            await user.push(REMEMBER)
            await until(lambda: not page.background.busy)
            assert keychain.recall(store_key.salt) == held


@pytest.mark.unix
async def test_security_remembers_forgets_and_shows_the_key(opened, secret_service, store_key, quick_keys, qapp):
    async with opened() as user:
        await user.menu("Edit", "Preferences")
        page = user.front.pages["Security"]
        assert Settings.load().recent_stores
        await user.push("Clear the list")
        assert not Settings.load().recent_stores
        await user.push("Security")
        for held in ([store_key.recovery_key], []):
            await until(lambda: not page.background.busy)
            await user.push(REMEMBER)
            await until(lambda: not page.background.busy)
            assert secret_service.secrets() == held
        await user.push("Show the recovery key…")
        await user.push("Show it")
        assert user.sees("neither the passphrase nor the recovery key")
        await user.type(store_key.recovery_key)
        await user.press("Return")
        assert user.sees(store_key.recovery_key[:17])
        await user.push("Copy")
        assert qapp.clipboard().text() == store_key.recovery_key
        await user.strike("Ctrl+L")
        assert (user.front, qapp.clipboard().text()) == (user.window, "")
