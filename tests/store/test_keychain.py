import os
import shutil
import subprocess
import sys
import threading

import keyring
import pytest
from keyring.backend import KeyringBackend

from khive_desktop import StorageError, WrongKey, open_store
from khive_desktop.store import keychain
from khive_desktop.store.keys import StoreKey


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


def test_a_keyring_that_waits_on_its_prompt_is_given_up(held, store_key, monkeypatch):
    answered = threading.Event()
    held.set_password = lambda *secret: answered.wait()
    monkeypatch.setattr(keychain, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(StorageError, match="did not answer"):
        keychain.remember(store_key)
    answered.set()


REMEMBER_AND_FORGET = """
import sys
from pathlib import Path
from khive_desktop.host.boot import open_store, remembered_key
from khive_desktop.store import file, keychain

path = Path(sys.argv[1])
key = file.find_key(path, sys.argv[2])
print(keychain.why_unavailable(), remembered_key(path))
keychain.remember(key)
moved = path.rename(path.with_name("moved.khive"))
open_store(moved).close()
keychain.forget(key.salt)
print(remembered_key(moved))
"""


@pytest.mark.skipif(
    not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session")), reason="needs gnome-keyring"
)
def test_gnome_keyring_remembers_and_forgets_the_key_of_a_moved_store(store_path, store_key, tmp_path):
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    session = 'printf login | gnome-keyring-daemon --unlock --components=secrets >/dev/null 2>&1 && exec "$@"'
    script = [sys.executable, "-c", REMEMBER_AND_FORGET, store_path, store_key.recovery_key]
    command = ["dbus-run-session", "--", "sh", "-c", session, "sh", *script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
    assert done.stdout.split() == ["None"] * 3, done.stderr
