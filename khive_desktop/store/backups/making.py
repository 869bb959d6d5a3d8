"""Puts backups on a store's shelf, and thins them out."""

import filecmp
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from khive_desktop.model.errors import Damaged, StorageError
from khive_desktop.store import checking, copying, file, integrity
from khive_desktop.store.backups import shelves
from khive_desktop.store.backups.apart import stoppable
from khive_desktop.store.backups.contents import fingerprint
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.rotation import beyond, pushed_out
from khive_desktop.store.backups.shelves import Backup, Occasion
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import as_opener, snapshot
from khive_desktop.store.transaction import Progress, unwatched

# A backup leaves free as much as it takes, up to this, since the store may be on the same disk.
_SPARE_BYTES = 2**30


def back_up(
    store: Path, key: StoreKey, progress: Progress = unwatched, occasion: Occasion = "backup"
) -> tuple[Backup, bool]:
    """The backup that holds the store as it is now, and whether it had to be made. Only a new one pushes others out."""
    store, policy = store.resolve(), Policy.load()
    shelf = shelves.ready_shelf(store, policy.reach_folder())

    # A restore that was killed leaves its draft beside the store.
    for folder in (shelf, store.parent):
        copying.sweep_drafts(folder)
    return stoppable(partial(_back_up, store, key, shelf, occasion, policy), store, shelf, progress)


def _back_up(
    store: Path, key: StoreKey, shelf: Path, occasion: Occasion, policy: Policy, progress: Progress
) -> tuple[Backup, bool]:
    def make() -> tuple[Backup, bool]:
        if twin := _last_if_current(store, key, shelf, occasion, "faulty"):
            return twin, False
        size = copying.size_of(store)
        copying.check_room(shelf, size + min(size, _SPARE_BYTES))
        with copying.verified_draft(store, key, shelf, progress=progress) as draft:
            with snapshot(draft, key) as db:
                is_faulty = any(checking.faults_of_rows(db, progress).values())
            made = _shelve(draft, store, "faulty" if is_faulty else occasion)
        _thin_out(shelves.series(shelf, key.salt, *shelves.ROTATED), made, policy)
        return made, True

    return as_opener(store, key, make)


def _thin_out(listed: list[Backup], made: Backup, policy: Policy) -> None:
    going = [old for old in pushed_out(listed, made.occasion, policy) if old != made]
    with file.file_errors("read", made.path.parent):
        disk = shutil.disk_usage(made.path.parent).total
    # Some cloud drives state no size at all.
    if disk:
        going += beyond([each for each in listed if each not in going], disk * policy.disk_percent // 100)
    for old in going:
        with suppress(OSError):
            old.path.unlink()


def back_up_before_upgrade(store: Path, key: StoreKey) -> None:
    """Whether or not automatic backups are on. The caller holds the store's lock."""

    def put_on(shelf: Path) -> None:
        if _last_if_current(store, key, shelf, "before-upgrade"):
            return
        try:
            with copying.verified_draft(store, key, shelf) as draft:
                _shelve(draft, store, "before-upgrade")
        except Damaged:
            # To refuse would shut the owner out of all that is still sound.
            earlier = shelves.series(shelf, key.salt, "before-upgrade")
            with file.file_errors("read", store):
                if not any(filecmp.cmp(store, each.path, shallow=False) for each in earlier):
                    set_aside(store, shelf, "before-upgrade")

    try:
        shelves.on_some_shelf(store, put_on)
    except StorageError as error:
        refusal = f"{store.name} was not upgraded to this version's format, because it could not be backed up first"
        raise type(error)(f"{refusal}: {error.reason}") from error


def set_aside(store: Path, shelf: Path, occasion: Occasion) -> Path:
    """Byte for byte, since it may be damaged, or have a key that nobody knows. So may a log that has lost its store."""
    aside = shelves.next_path(store, shelf, occasion)
    # The log first, so that the store is never listed without it.
    for suffix in ("-wal", ""):
        source, target = Path(f"{store}{suffix}"), Path(f"{aside}{suffix}")
        if source.exists():
            with copying.draft_in(shelf, source) as draft, file.file_errors("write", target):
                shutil.copyfile(source, draft)
                copying.sync(draft)
                copying.put_in_place(draft, target)
    return aside


def _shelve(draft: Path, store: Path, occasion: Occasion) -> Backup:
    """`draft` is on the shelf already."""
    target = shelves.next_path(store, draft.parent, occasion)
    copying.put_in_place(draft, target)
    with file.file_errors("read", target):
        return shelves.described(target)


def _last_if_current(store: Path, key: StoreKey, shelf: Path, *occasions: Occasion) -> Backup | None:
    """Either file may have decayed on its disk, which the user should learn while the other is still good."""
    for last in shelves.series(shelf, key.salt, *occasions)[:1]:
        with suppress(StorageError), snapshot(store, key) as now, snapshot(last.path, key) as then:
            if fingerprint(now) != fingerprint(then):
                return None
            if not (integrity.unsealed_pages(now, store) or integrity.unsealed_pages(then, last.path)):
                return last
    return None
