"""Which store the window has, or is to open. The first page uses this, so it imports little."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from khive_desktop.host.config import load_config
from khive_desktop.host.settings import default_store

if TYPE_CHECKING:
    from khive_desktop.gui.api.core import Core
    from khive_desktop.store.keys import StoreKey


class Unlocked(NamedTuple):
    """A store whose key the window holds."""

    path: Path
    key: StoreKey
    read_only: bool = False


def configured_store(config_file: Path | None) -> Path | None:
    return load_config(default_store(), config_file).main.file


def unlocked(core: Core) -> Unlocked | None:
    """The sample has neither a file nor a key."""
    store = core.store
    return Unlocked(store.path, store.key, store.read_only) if store.path and store.key else None


def has_secondary_backends(core: Core) -> bool:
    return len(core.registry.backends) > 1


def wait_at_most(core: Core, seconds: float) -> None:
    """For another program's write. After that, ours is refused."""
    core.store.wait_at_most(seconds)
