"""Where backups are. Each store has a shelf: a folder of its own inside the backup folder, with a label that names it.

A shelf goes by the store's path and computer, not by anything inside the file, which a copy of it would share.
"""

import hashlib
import os
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar, cast, get_args

from khive_desktop.model.errors import KhiveError, StorageError
from khive_desktop.store import file
from khive_desktop.store.backups.policy import Policy, default_folder

T = TypeVar("T")

#: A `faulty` backup is a true copy of a store whose rows fail the check. `after-step` follows a large step.
Occasion = Literal["backup", "after-step", "faulty", "before-upgrade", "before-restore"]
ROTATED: tuple[Occasion, ...] = ("backup", "after-step", "faulty")

LABEL = "backups-of.txt"
_TIME = "%Y-%m-%dT%H%M%SZ"
_NAME = re.compile(
    rf".*\.(?P<number>\d{{6,}})\.(?P<occasion>{'|'.join(get_args(Occasion))})-(?P<time>[-\d]{{10}}T\d{{6}}Z)\.khive",
    re.DOTALL,
)
_STEM_CHARS = 40
_BESIDE_THE_STORE = "khive-backups"


@dataclass(frozen=True)
class Backup:
    path: Path
    #: Counts up on its shelf, whatever the clock does.
    number: int
    occasion: Occasion
    made_at: datetime
    size: int
    #: That of the store's key when it was made. None if the file is no longer a store at all.
    salt: bytes | None


def is_backup(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and os.path.lexists(path.parent / LABEL)


def next_path(store: Path, shelf: Path, occasion: Occasion) -> Path:
    number = 1 + max((backup.number for backup in on_shelf(shelf)), default=0)
    return shelf / f"{store.stem[:_STEM_CHARS]}.{number:06}.{occasion}-{datetime.now(UTC):{_TIME}}{file.SUFFIX}"


def shelf_of(store: Path, folder: Path) -> Path:
    store = store.resolve()
    mark = hashlib.sha256(os.fsencode(f"{platform.node()}\n{store}")).hexdigest()[:10]
    return folder / f"{store.stem[:_STEM_CHARS]}-{mark}"


def ready_shelf(store: Path, folder: Path) -> Path:
    shelf, label = shelf_of(store, folder), os.fsencode(store.resolve())
    with file.file_errors("write in", folder):
        shelf.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (shelf / LABEL).exists() or (shelf / LABEL).read_bytes() != label:
            with (shelf / LABEL).open("wb", buffering=0) as written:
                written.write(label)
                os.fsync(written.fileno())
            file.sync_folder(folder)
    return shelf


def on_some_shelf(store: Path, put_on: Callable[[Path], T]) -> T:
    """For a copy that the user is waiting for: in their chosen folder, else the default one, else beside the store."""
    policy = Policy.load_or_default()
    chosen = None if policy.absent_folder else policy.folder
    for folder in filter(None, (chosen, default_folder())):
        with suppress(StorageError):
            return put_on(ready_shelf(store, folder))
    return put_on(ready_shelf(store, store.parent / _BESIDE_THE_STORE))


def salt_of(path: Path) -> bytes | None:
    try:
        return file.read_salt(path)
    except KhiveError:
        return None


def described(path: Path) -> Backup:
    name = _NAME.fullmatch(path.name)
    assert name is not None
    made_at, occasion = datetime.strptime(name["time"], _TIME).replace(tzinfo=UTC), cast("Occasion", name["occasion"])
    return Backup(path, int(name["number"]), occasion, made_at, path.stat().st_size, salt_of(path))


def on_shelf(shelf: Path) -> list[Backup]:
    """The last one made comes first. A file that the user has put there, or renamed, is not among them."""
    found, stem = [], shelf.name.rpartition("-")[0]
    for path in _inside(shelf):
        if (name := _NAME.fullmatch(path.name)) and path.name.startswith(f"{stem}.{name['number']}."):
            with suppress(OSError, ValueError):
                found.append(described(path))
    return sorted(found, key=lambda backup: (backup.number, backup.path), reverse=True)


def series(shelf: Path, salt: bytes, *occasions: Occasion) -> list[Backup]:
    """Another salt is another store that was once at this path, or a backup that kept an earlier passphrase."""
    return [backup for backup in on_shelf(shelf) if backup.occasion in occasions and backup.salt == salt]


def automatic_backups(store: Path) -> list[Backup]:
    """Newest first: those made of the store at this path, and those from where it was before it was moved.

    It needs no key, and the store may be damaged or gone.
    """
    store, salt = store.resolve(), salt_of(store)
    found: list[Backup] = []
    left_behind: dict[Path, list[Backup]] = {}
    for shelf, home in _labelled_shelves(store.parent / _BESIDE_THE_STORE):
        if home == store:
            found += on_shelf(shelf)
        elif not os.path.lexists(home):
            left_behind.setdefault(home, []).extend(on_shelf(shelf))
    salts = {salt, *(backup.salt for backup in found)} - {None}
    homes = [home for home, backups in left_behind.items() if any(backup.salt in salts for backup in backups)]
    # Secondary backends share their main store's salt, and may have moved with it.
    for home in [home for home in homes if home.name == store.name] or homes:
        found += left_behind[home]
    return sorted(found, key=lambda backup: (backup.made_at, backup.number), reverse=True)


def backed_up_stores() -> list[Path]:
    """Some of them may be gone."""
    return sorted({home for shelf, home in _labelled_shelves() if on_shelf(shelf)})


def _labelled_shelves(*also_in: Path) -> Iterator[tuple[Path, Path]]:
    for folder in dict.fromkeys(folder.resolve() for folder in (*Policy.load_or_default().folders, *also_in)):
        for shelf in _inside(folder):
            with suppress(OSError):
                yield shelf, Path(os.fsdecode((shelf / LABEL).read_bytes()))


def _inside(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []
