"""Puts a backup in the place of a store, which is kept among the backups."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from khive_desktop.model.errors import Damaged, InvalidInput, KhiveError, ReadOnly, StorageError
from khive_desktop.model.steps import Author
from khive_desktop.store import agents, copying, editable_folders, file
from khive_desktop.store.backups import shelves
from khive_desktop.store.backups.cleaning import repeat_erasures
from khive_desktop.store.backups.making import set_aside
from khive_desktop.store.connection import connect, storage_errors, transaction
from khive_desktop.store.former_keys import FormerKeys
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import check_log, fold_log, has_log
from khive_desktop.store.read_only import is_writable, snapshot
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Progress, Transaction, unwatched


def known_key(backup: Path, store: Path, store_key: StoreKey) -> StoreKey | None:
    """The backup's key, if it is the store's own or one that the store remembers."""
    salt = file.read_salt(backup)
    key = store_key if salt == store_key.salt else _former_keys(store, store_key).for_salt(salt)
    return key if key and file.fits(backup, key) else None


def _former_keys(store: Path, key: StoreKey) -> FormerKeys:
    with suppress(StorageError):
        check_log(store)
        return FormerKeys.read(store, key)
    return FormerKeys()


def restore(
    store: Path,
    backup: Path,
    key: StoreKey,
    *,
    store_key: StoreKey | None = None,
    progress: Progress = unwatched,
    let_go: Callable[[], object] = lambda: None,
) -> Path | None:
    """Returns where the store was set aside, if there was one. `key` is the backup's.

    Given `store_key`, the store keeps its passphrase; otherwise it gets the backup's. `let_go` is called once the
    backup has proved sound, for the caller to close the store. Agents are trusted and folders editable as they are
    now, not as they were, and what was erased stays erased.
    """
    with file.file_errors("restore to", store):
        store = store.resolve()
        if store.exists() and (not store.is_file() or store.samefile(backup) or shelves.is_backup(store)):
            raise InvalidInput(f"{store} cannot be replaced: it is a backup itself, or not a file")
        if store.exists() and not is_writable(store):
            raise ReadOnly(f"{store.name} or its folder cannot be written to, so nothing was restored")
        store.parent.mkdir(parents=True, exist_ok=True)
    kept_key = store_key or key
    try:
        check_log(backup)
        with copying.verified_draft(backup, key, store.parent, new_key=kept_key, progress=progress) as draft:
            # Secondary backends and other backups may still need them.
            if store_key and (former := _former_keys(store, store_key)).keys:
                former.write(draft, store_key)
            let_go()
            has_sound_log = _has_sound_log(store)
            with file.alone(store, kept_key.salt, "restore a backup"):
                with suppress(StorageError):
                    if has_sound_log and store.exists() and file.fits(store, kept_key):
                        fold_log(store, kept_key)
                repeat_erasures(store, kept_key, draft, progress)
                _set_trust(draft, kept_key, *_trusted_now(store, kept_key))
                aside = _set_aside(store)
                _clear_log(store)
                copying.put_in_place(draft, store)
    except Damaged as error:
        raise Damaged(f"{backup.name} is damaged, so nothing was restored; choose another backup") from error
    return aside


def _trusted_now(store: Path, key: StoreKey) -> tuple[set[str], dict[str, str]]:
    """Agents and folders. None, if the store cannot tell: what is lost of it may be what took trust away."""
    with suppress(KhiveError):
        check_log(store)
        if store.exists() and file.fits(store, key):
            with snapshot(store, key) as db:
                return agents.trusted_names(Reader(db)), editable_folders.allowed(Reader(db))
    return set(), {}


def _set_trust(draft: Path, key: StoreKey, names: set[str], places: dict[str, str]) -> None:
    with storage_errors(), closing(connect(draft, key, cache_mib=0)) as db, transaction(db):
        tx = Transaction(db, Author("restore"))
        agents.trust_only(tx, names)
        editable_folders.allow_only(tx, places)
    copying.sync(draft)


def _has_sound_log(store: Path) -> bool:
    with suppress(Damaged):
        check_log(store)
        return has_log(store)
    return False


def _set_aside(store: Path) -> Path | None:
    if not store.exists() and not has_log(store):
        return None
    aside = shelves.on_some_shelf(store, lambda shelf: set_aside(store, shelf, "before-restore"))
    return aside if store.exists() else None


def _clear_log(store: Path) -> None:
    """The old file goes first: parted from its log it would open, and silently lack the last steps."""
    with file.file_errors("replace", store):
        for suffix in ("", "-wal", "-shm") if has_log(store) else ("-shm",):
            Path(f"{store}{suffix}").unlink(missing_ok=True)
    file.sync_folder(store.parent)
