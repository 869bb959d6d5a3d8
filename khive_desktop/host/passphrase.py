"""The backends that follow a store when its passphrase changes."""

from pathlib import Path

from khive_desktop.host.backends import key_of_secondary
from khive_desktop.host.config import Config
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.rekeying import Secondary


def secondaries_of(config: Config, path: Path, key: StoreKey, passphrase: str | None = None) -> list[Secondary]:
    """Refuses if one cannot be opened, as boot does: a new passphrase would leave it behind for good."""
    return [
        Secondary(place, key_of_secondary(place, path, key, passphrase), not backend.read_only and is_writable(place))
        for backend in config.secondaries
        if (place := backend.file) and place.exists()
    ]
