import threading

import keyring
import pytest
from keyring.backend import KeyringBackend

from khive_desktop import StorageError, WrongKey, open_store
from khive_desktop.host.boot import remembered_unless_locked
from khive_desktop.store import keychain, lock_mark
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.rekeying import change_passphrase


class Held(KeyringBackend):
    priority = 5

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get(username)

    def set_password(self, service, username, password):
        self.secrets[username] = password


@pytest.fixture
def held(monkeypatch):
    backend = Held()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    return backend


def test_with_no_keyring_nothing_is_remembered_and_it_says_why(store_key):
    assert keychain.why_unavailable() == "this system has no secure keyring"
    assert keychain.recall(store_key.salt) is None
    with pytest.raises(StorageError, match="no secure keyring"):
        keychain.remember(store_key)


def test_a_keyring_that_is_not_secure_never_gets_the_key(held, store_key):
    held.priority = 0.5
    with pytest.raises(StorageError, match="no secure keyring"):
        keychain.remember(store_key)
    assert held.secrets == {}


def test_a_stale_key_in_the_keyring_counts_as_none(held, store_path, store_key):
    keychain.remember(StoreKey(bytes(32), store_key.salt))
    with pytest.raises(WrongKey, match="give the passphrase"):
        open_store(store_path)


def test_a_lock_shuts_out_agents_and_windows_but_not_the_owners_programs(held, store_path, store_key):
    keychain.remember(store_key)
    assert remembered_unless_locked(store_path) == store_key
    lock_mark.lock(store_path)
    assert remembered_unless_locked(store_path) is None
    open_store(store_path).close()


def test_a_keyring_that_waits_on_its_prompt_is_given_up(held, store_key, monkeypatch):
    answered = threading.Event()
    held.set_password = lambda *secret: answered.wait()
    monkeypatch.setattr(keychain, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(StorageError, match="did not answer"):
        keychain.remember(store_key)
    answered.set()


def test_gnome_keyring_remembers_and_forgets_the_key_of_a_moved_store(secret_service, store_path, store_key):
    assert (keychain.why_unavailable(), keychain.recall(store_key.salt)) == (None, None)
    keychain.remember(store_key)
    assert secret_service.secrets() == [store_key.recovery_key]
    open_store(store_path.rename(store_path.with_name("moved.khive"))).close()
    keychain.forget(store_key.salt)
    assert secret_service.secrets() == []


def test_a_locked_gnome_keyring_gives_nothing_and_does_not_stop_a_change(
    secret_service, store_path, store_key, quick_keys
):
    keychain.remember(store_key)
    secret_service.lock()
    with pytest.raises(WrongKey, match="give the passphrase"):
        open_store(store_path)
    for ask in (keychain.holds, keychain.forget):
        with pytest.raises(StorageError, match="the system keyring is locked"):
            ask(store_key.salt)
    outcome = change_passphrase(store_path, store_key, "new")
    assert not outcome.is_remembered
    assert "the system keyring is locked" in outcome.cautions[0]
    open_store(store_path, "new").close()
