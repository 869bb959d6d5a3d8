"""The backends that follow a store when its passphrase changes."""

from pathlib import Path

from khive_desktop.host.backends import key_of_secondary
from khive_desktop.host.config import Config
from khive_desktop.model.errors import StorageError
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.rekeying import Secondary


def secondaries_of(config: Config, path: Path, key: StoreKey, passphrase: str | None = None) -> list[Secondary]:
    """Refuses if one is away or cannot be opened: a new passphrase would leave it behind for good."""
    found = []
    for backend in config.secondaries:
        if place := backend.file:
            if not place.exists():
                cure = "connect its drive, or if it is new, open the store once to make it"
                raise StorageError(f"the backend {backend.name} is not at {place}; {cure}")
            its_key = key_of_secondary(place, path, key, passphrase)
            found.append(Secondary(place, its_key, not backend.read_only and is_writable(place)))
    return found
