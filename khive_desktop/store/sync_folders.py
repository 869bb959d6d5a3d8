"""Tells when a store is in a sync client's folder. The client copies the file and its log apart, which corrupts it."""

import re
from contextlib import suppress
from pathlib import Path

from khive_desktop.store.backups.policy import Policy

# What a client leaves at the top of its folder, whatever that is called. `~/.dropbox` holds only settings.
_MARKS = {
    "Dropbox": (".dropbox.cache",),
    "Syncthing": (".stfolder",),
    "Nextcloud or ownCloud": (".sync_*.db", "._sync_*.db", ".nextcloudsync.log", ".owncloudsync.log"),
    "Resilio Sync": (".sync/ID",),
    "Google Drive": (".tmp.driveupload", ".tmp.drivedownload"),
    "OneDrive": (".849C9593-D756-4E56-8D6E-42412F2A707B",),
    "Synology Drive": (".SynologyWorkingDirectory",),
}
_NAMES = {
    "Dropbox": r"Dropbox( \(.+\)|-Personal)?|.+ Dropbox",
    "OneDrive": r"OneDrive( ?- ?.+)?",
    "iCloud Drive": r"iCloud ?Drive|Mobile Documents",
    "Google Drive": r"Google[ -]?Drive([-:].+)?|My Drive|Insync",
    "Nextcloud": r"Nextcloud\d*",
    "ownCloud": r"ownCloud\d*",
    "Seafile": r"Seafile|SeaDrive",
    "pCloud": r"pCloud ?Drive",
    "MEGA": r"MEGAsync",
    "Proton Drive": r"Proton ?Drive(-.+)?",
    "a cloud drive": r"CloudStorage",
}


def sync_client_of(path: Path) -> str | None:
    """The file need not exist yet."""
    with suppress(OSError, ValueError, RuntimeError):
        for folder in path.resolve().parents:
            for client, name in _NAMES.items():
                if re.fullmatch(name, folder.name, re.IGNORECASE):
                    return client
            for client, marks in _MARKS.items():
                if any(any(folder.glob(mark)) for mark in marks):
                    return client
    return None


def sync_warning(store: Path, subject: str = "") -> str | None:
    """None once the user has dismissed it for this store."""
    if not (client := sync_client_of(store)) or store.resolve() in Policy.load_or_default().synced_knowingly:
        return None
    return (
        f"{subject or f'{store.name} is'} in a folder that {client} syncs, which can damage a store that is in use. "
        "Keep the store elsewhere, and choose this folder for its backups instead."
    )


def dismiss_sync_warning(store: Path) -> None:
    policy = Policy.load()
    policy.synced_knowingly = sorted({*policy.synced_knowingly, store.resolve()})
    policy.save()
