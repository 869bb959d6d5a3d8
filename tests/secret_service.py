"""A real gnome-keyring on a bus of its own, which this process and its children then use."""

import gc
import os
import shutil
import subprocess
import tempfile
import warnings
from contextlib import closing, contextmanager

import keyring
import pytest

_SESSION = """
printf login | gnome-keyring-daemon --unlock --components=secrets >/dev/null || exit
echo "$DBUS_SESSION_BUS_ADDRESS"
read -r _
"""


class SecretService:
    def __init__(self, address):
        self.variables = {
            "DBUS_SESSION_BUS_ADDRESS": address,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
        }

    @contextmanager
    def _collection(self):
        import secretstorage

        with closing(secretstorage.dbus_init()) as bus:
            yield secretstorage.get_default_collection(bus)

    def secrets(self):
        with self._collection() as collection:
            return [item.get_secret().decode() for item in collection.get_all_items()]

    def lock(self):
        """It has no screen on which to ask for its password, so it stays locked."""
        with self._collection() as collection:
            collection.lock()


@contextmanager
def running(monkeypatch):
    if not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session")):
        pytest.skip("needs gnome-keyring and dbus-run-session")
    from keyring.backends.SecretService import Keyring

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home}
        with subprocess.Popen(["dbus-run-session", "sh", "-c", _SESSION], env=environment, text=True, **pipes) as bus:
            address = bus.stdout.readline().strip()
            assert address
            service = SecretService(address)
            for name, value in service.variables.items():
                monkeypatch.setenv(name, value)
            monkeypatch.setattr(keyring, "get_keyring", Keyring)
            # When the keyring is locked, the library leaves its connection for the collector to close.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "unclosed <socket.*dbus", ResourceWarning)
                yield service
                gc.collect()
