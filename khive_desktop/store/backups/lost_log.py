"""Goes on with a store whose log is lost, as it was before the changes in that log."""

import shutil
from pathlib import Path

from khive_desktop.model.errors import Damaged, InvalidInput, LostLog, ReadOnly
from khive_desktop.store import copying, file
from khive_desktop.store.backups import shelves
from khive_desktop.store.backups.making import set_aside
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import check_log
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.transaction import Progress, unwatched


def do_without_log(store: Path, key: StoreKey, progress: Progress = unwatched) -> Path:
    """Returns where the store was set aside as it was, with whatever is left of its log."""
    store = store.resolve()
    if not is_writable(store):
        raise ReadOnly(f"{store.name} or its folder cannot be written to; copy it to where it can be")
    with file.alone(store, key.salt, "go on without its log"), copying.draft_in(store.parent, store) as bare:
        if not _has_lost_log(store):
            raise InvalidInput(f"{store.name} lacks no changes, so there is nothing to do without")
        # Under another name, SQLite reads it without the log.
        with file.file_errors("copy", store):
            shutil.copyfile(store, bare)
        try:
            with copying.verified_draft(bare, key, store.parent, progress=progress) as draft:
                aside = shelves.on_some_shelf(store, lambda shelf: set_aside(store, shelf, "before-restore"))
                with file.file_errors("replace", store):
                    for suffix in ("-wal", "-shm"):
                        Path(f"{store}{suffix}").unlink(missing_ok=True)
                copying.put_in_place(draft, store)
        except Damaged as error:
            raise Damaged(f"without its log {store.name} is damaged, so it was left alone; restore a backup") from error
    return aside


def _has_lost_log(store: Path) -> bool:
    try:
        check_log(store)
    except LostLog:
        return True
    return False
