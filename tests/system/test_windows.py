"""What only Windows has. Its libraries are imported by the tests that use them."""

import asyncio
import threading

import pytest

from khive_desktop.serve import channel
from khive_desktop.store import keychain
from tests.serve.agent import over_socket, served
from tests.waiting import until

pytestmark = pytest.mark.windows


async def test_the_pipe_is_the_users_alone_and_goes_with_the_store(store_path, store_key):
    import win32security

    from khive_desktop.serve import named_pipe
    from khive_desktop.system.windows_user import user_id

    async with served(store_path, store_key):
        pipe = await asyncio.to_thread(named_pipe._open, channel.find(store_path))
        about = win32security.GetSecurityInfo(
            pipe, win32security.SE_KERNEL_OBJECT, win32security.DACL_SECURITY_INFORMATION
        )
        pipe.close()
    allowed = about.GetSecurityDescriptorDacl()
    assert allowed.GetAceCount() == 1
    assert win32security.ConvertSidToStringSid(allowed.GetAce(0)[2]) == user_id()
    await until(lambda: channel.find(store_path) is None)


async def test_nothing_is_sent_to_a_pipe_of_another_user(store_path, store_key, monkeypatch):
    async with served(store_path, store_key):
        address = channel.find(store_path)
        monkeypatch.setattr("khive_desktop.serve.named_pipe.user_id", lambda: "S-1-5-21-1-2-3-1001")
        with pytest.raises(PermissionError):
            await channel.connect(address)


async def test_a_store_is_served_again_while_an_old_client_holds_on(store_path, store_key):
    from khive_desktop.serve import named_pipe

    async with served(store_path, store_key):
        pipe = await asyncio.to_thread(named_pipe._open, channel.find(store_path))
    async with served(store_path, store_key), over_socket(store_path) as wire:
        assert (await wire.result("whoami()"))["actor_id"] == "scout"
    pipe.close()


def test_the_key_goes_in_the_credential_manager(store_key, monkeypatch):
    import keyring
    import win32cred

    # By name, since keyring also finds the stand-ins that other tests have defined.
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.Windows.WinVaultKeyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    keychain.remember(store_key)
    try:
        assert keychain.recall(store_key.salt) == store_key
        (entry,) = (each for each in win32cred.CredEnumerate() if each["UserName"] == store_key.salt.hex())
        assert entry["Persist"] == win32cred.CRED_PERSIST_LOCAL_MACHINE
    finally:
        keychain.forget(store_key.salt)
    assert keychain.recall(store_key.salt) is None


@pytest.mark.parametrize(("message", "change", "cause"), [(0x02B1, 7, "screen"), (0x0218, 4, "sleep")])
async def test_the_sessions_lock_and_sleep_are_heard(message, change, cause):
    import win32gui

    from khive_desktop.gui.platform.screen import ScreenWatch
    from khive_desktop.gui.platform.windows_session import TITLE

    heard = []

    async def on_leaving(cause):
        heard.append(cause)

    def found():
        windows = []
        win32gui.EnumWindows(lambda window, _: windows.append(window), None)
        return [window for window in windows if win32gui.GetClassName(window).startswith(TITLE)]

    await until(lambda: not found())
    watch = ScreenWatch(on_leaving)
    (window,) = await until(found)
    # An unlock, or a waking, first.
    for each in (8, change):
        await asyncio.to_thread(win32gui.SendMessage, window, message, each, 0)
    watch.stop()
    assert heard == [cause]


def test_a_watch_stops_although_it_was_told_to_between_two_reads(tmp_path, monkeypatch):
    from watchdog.observers import winapi

    from khive_desktop.store.watch import LogWatch

    has_missed = threading.Event()
    cancel, read = winapi._cancel_handle_io, winapi.DirectoryChangeReader._run_inner

    def cancel_and_tell(handle):
        cancel(handle)
        has_missed.set()

    monkeypatch.setattr(winapi, "_cancel_handle_io", cancel_and_tell)
    monkeypatch.setattr(winapi.DirectoryChangeReader, "_run_inner", lambda *args: has_missed.wait() and read(*args))
    stopping = threading.Thread(target=LogWatch(tmp_path / "a.khive", lambda: None).stop, daemon=True)
    stopping.start()
    stopping.join(60)
    assert not stopping.is_alive()
