import os
import subprocess
import sys

import pytest

from khive_desktop.gui.kit import theme
from khive_desktop.host.settings import Settings
from khive_desktop.store import keychain
from tests.gui.user import launched


async def test_a_wrong_passphrase_is_refused_beside_the_field_and_changes_nothing(qtbot, store_path, passphrase):
    before = store_path.read_bytes()
    async with launched(store_path, secret="not it") as user:
        assert user.bench is None
        assert user.sees("Wrong passphrase")
        assert user.opener.pages.unlock_page.passphrase.text() == "not it"
        assert (os.listdir(store_path.parent), store_path.read_bytes()) == ([store_path.name], before)  # noqa: PTH208
        await user.unlock(passphrase)
        assert user.sees("Encrypted")
        assert user.opener.pages.unlock_page.passphrase.text() == ""


@pytest.mark.parametrize(("content", "cause"), [(b"", "it is empty"), (b"plain words " * 999, "another kind of file")])
async def test_a_file_that_is_no_store_says_so_before_any_passphrase(qtbot, tmp_path, content, cause):
    path = tmp_path / "other.khive"
    path.write_bytes(content)
    async with launched() as user:
        await user.push("Open a store")
        await user.pick_files(path)
        assert user.sees(cause)
    assert path.read_bytes() == content


async def test_creating_refuses_differing_passphrases_and_an_existing_file(qtbot, store_path):
    before = store_path.read_bytes()
    async with launched() as user:
        await user.push("Create a store")
        page = user.opener.pages.create_page
        assert user.sees("This system has no secure keyring")
        assert not page.remember.isEnabled()
        await user.push("Create")
        assert user.sees("must not be empty")
        await user.fill(page.passphrase, "one")
        assert user.sees("short enough to be guessed")
        await user.push("Create")
        assert user.sees("The two passphrases differ")
        await user.type("one")
        await user.fill(page.path, str(store_path))
        await user.push("Create")
        assert user.sees("already exists")
    assert store_path.read_bytes() == before


async def test_the_saved_recovery_key_unlocks_the_default_store(qtbot, tmp_path):
    async with launched() as user:
        await user.push("Create a store")
        for _ in range(2):
            await user.type("soon forgotten")
            await user.press("Return")
        assert not user.button("Open the store").isEnabled()
        await user.push("Save to a file…")
        await user.pick_files(tmp_path / "key.txt")
    async with launched(secret=(tmp_path / "key.txt").read_text().strip()) as user:
        assert user.bench.title == "graph"


async def test_locking_closes_the_store_and_keeps_what_was_being_typed(opened, store_key, store_path):
    async with opened() as user:
        await user.do("create", kind="person", name="Ada")
        await user.find("Ada")
        await user.fill(user.inspector.page.text.edit, "half a thought")
        await user.press("Ctrl+L")
        assert user.bench is None
        assert not store_path.with_name(store_path.name + "-wal").exists()
        await user.unlock(store_key.recovery_key)
        assert (await user.record("Ada")).description == "half a thought"


async def test_a_closed_store_is_listed_as_recent(opened):
    async with opened() as user:
        await user.press("Ctrl+W")
        await user.click_row(user.opener.pages.welcome_page.recent, 0)
        assert user.sees("Unlock graph")


async def test_a_remembered_key_opens_at_start_but_not_after_a_lock(qtbot, store_path, store_key, monkeypatch):
    class Keyring(dict):
        def set_password(self, service, name, secret):
            self[name] = secret

        def get_password(self, service, name):
            return self.get(name)

        def delete_password(self, service, name):
            del self[name]

    held = Keyring()
    monkeypatch.setattr(keychain, "_secure_backend", lambda: held)
    async with launched(store_path) as user:
        await user.type(store_key.recovery_key)
        await user.push("Remember the key in the system keyring")
        await user.push("Unlock")
    async with launched() as user:
        await user.push("Lock")
        assert user.bench is None
        await user.type(store_key.recovery_key)
        await user.push("Remember the key in the system keyring")
        await user.push("Unlock")
        assert user.bench is not None
    assert not held


async def test_the_sample_asks_nothing_and_undo_does_not_take_it_away(qtbot):
    async with launched() as user:
        await user.push("Try the sample")
        await user.press("Ctrl+Z")
        assert user.sees("151 entities")
        assert user.sees("changes are not kept")
        assert user.view.places.placed.all()


async def test_the_theme_is_remembered(qtbot):
    async with launched() as user:
        await user.menu("View", "Theme", "Dark")
    async with launched() as user:
        assert theme.current().is_dark
        await user.menu("View", "Theme", "Light")
        assert not theme.current().is_dark


@pytest.mark.parametrize("name", ["notes.khive", "new folder/notes.db"])
async def test_a_store_that_is_named_and_does_not_exist_yet_is_offered_for_creation(qtbot, tmp_path, quick_keys, name):
    path = tmp_path / name
    async with launched(path) as user:
        assert user.sees(f"{path.name} does not exist yet")
        assert not path.exists()
        for _ in range(2):
            await user.type("four unrelated words")
            await user.press("Return")
        await user.push("I have saved the recovery key")
        await user.push("Open the store")
        assert user.bench.session.path == path
        await user.menu("File", "New store")
        assert not user.sees("does not exist yet")


async def test_a_named_store_that_was_open_before_and_is_gone_is_not_made_anew(qtbot, store_path):
    Settings().note_opened(store_path)
    store_path.unlink()
    async with launched(store_path) as user:
        assert user.sees("Unlock graph")
        assert user.button("Restore a backup…").isEnabled()


def test_the_first_page_waits_for_neither_the_store_nor_the_map():
    heavy = {"numpy", "pyqtgraph", "sqlcipher3"}
    script = f"import sys, khive_desktop.gui.app; print(*sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
