"""Backing up, copying, checking and restoring a store. What takes a path works on files, so call it on a thread."""

from collections.abc import Callable
from pathlib import Path

from khive_desktop.gui.api.core import Core
from khive_desktop.host import backups
from khive_desktop.host.backups import AutomaticBackups, write_copies
from khive_desktop.store.backups.cleaning import Unreached
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.restoring import restore
from khive_desktop.store.backups.shelves import automatic_backups, backed_up_stores
from khive_desktop.store.checking import TITLES as CHECK_TITLES
from khive_desktop.store.checking import Finding, check, is_sound
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.sync_folders import dismiss_sync_warning, sync_warning

__all__ = [
    "CHECK_TITLES",
    "AutomaticBackups",
    "Files",
    "Finding",
    "Policy",
    "Unreached",
    "automatic_backups",
    "backed_up_stores",
    "check",
    "dismiss_sync_warning",
    "files_of",
    "is_sound",
    "restore",
    "start_backing_up",
    "sync_warning",
    "write_copies",
]

#: A store and its secondary backends, the main one first.
Files = dict[Path, StoreKey]


def files_of(core: Core) -> Files:
    return backups.files_of(core.registry)


def start_backing_up(core: Core, on_change: Callable[[], object]) -> AutomaticBackups:
    """From time to time, until it is stopped. `on_change` follows each attempt."""
    return AutomaticBackups(core.registry, on_change)
