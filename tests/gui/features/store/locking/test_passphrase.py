import threading

import pytest

from khive_desktop.store import copying, file, kept, rekeying
from khive_desktop.store.backups.making import back_up
from tests.gui.user import launched
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("quick_keys")


async def answer(user, *lines):
    for line in lines:
        await user.type(line)
        await user.press("Return")


async def save_the_key(user):
    key = user.opener.pages.recovery_page.key.text().replace("\n", "-")
    await user.push("I have saved the recovery key")
    await user.push("Open the store")
    return key


async def test_changing_it_asks_for_the_old_one_shows_the_new_key_and_keeps_the_typing(opened, store_path, store_key):
    backup, _ = back_up(store_path, store_key)
    async with opened() as user:
        await user.fill((await user.open_tab("Query")).editor, "MATCH (half")
        await user.menu("File", "Change the passphrase")
        dialog = user.front
        await answer(user, "a guess", "new", "mew")
        assert user.sees("short enough to be guessed")
        assert user.sees("The two passphrases differ")
        await user.fill(dialog.repeat, "new")
        await user.push("Change it")
        assert user.sees("That is neither the passphrase nor the recovery key")
        await user.fill(dialog.current, store_key.recovery_key)
        await user.push("Change it")
        assert user.sees("Save your new recovery key")
        assert user.sees("automatic backup")
        await user.strike("Ctrl+L")
        await user.unlock("new")
        assert await save_the_key(user) == file.find_key(backup.path, "new").recovery_key
        assert user.pane.editor.text() == "MATCH (half"


async def test_the_recovery_key_leads_to_a_new_passphrase(qtbot, store_path, store_key):
    async with launched(store_path) as user:
        await answer(user, store_key.recovery_key)
        assert user.sees("You unlocked with the recovery key")
        await answer(user, "one that I know", "one that I know")
        assert await save_the_key(user) == file.find_key(store_path, "one that I know").recovery_key
        assert user.bench is not None


async def test_stopping_the_change_opens_the_store_as_it_was(opened, store_path, store_key, monkeypatch):
    may_go_on, sync = threading.Event(), copying.sync
    async with opened() as user:
        await user.menu("File", "Change the passphrase")
        dialog = user.front
        await answer(user, store_key.recovery_key, "hunter2")
        await user.type("hunter2")
        monkeypatch.setattr(copying, "sync", lambda path: may_go_on.wait(60) and sync(path))
        dialog.submit_button.click()
        await until(lambda: dialog.stage.text() == "Copying the store…" and dialog.progress.isVisible())
        assert b"hunter2" not in b"".join(kept.read(store_path, store_key).values())
        dialog.cancel_button.click()
        may_go_on.set()
        await until(lambda: user.bench)
        await user.rest()
        assert user.bench.session.store.key == store_key


async def test_an_interrupted_change_is_finished_at_unlock_and_shows_its_key(qtbot, store_path, store_key, monkeypatch):
    backup, _ = back_up(store_path, store_key)
    with monkeypatch.context() as killing:
        killing.setattr(rekeying, "_bring_along", lambda *arguments: None)
        rekeying.change_passphrase(store_path, store_key, "new")
    async with launched(store_path, secret="new") as user:
        assert user.sees("was interrupted, and is now complete")
        assert user.opener.pages.recovery_page.key.text()[:8] == file.find_key(backup.path, "new").recovery_key[:8]
