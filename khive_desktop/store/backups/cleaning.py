"""Makes a store's erasures in its automatic backups too.

Nothing records which are done: each backup's own journal says so. One that was away, or that another program was
still writing, is therefore cleaned by whichever look comes next.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.errors import Cancelled, Damaged, KhiveError, StorageError, WrongKey
from khive_desktop.model.steps import Author
from khive_desktop.store import checking, copying, file, integrity
from khive_desktop.store.backups.apart import stoppable
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import Backup, automatic_backups
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors, transaction
from khive_desktop.store.erasing.erasure import Erasure, has_work_for, past_erasures, repeat
from khive_desktop.store.former_keys import FormerKeys
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import check_log, fold_log, has_log
from khive_desktop.store.older_formats import as_if_current
from khive_desktop.store.read_only import as_opener, snapshot
from khive_desktop.store.transaction import Progress, Transaction, unwatched


class Unreached(NamedTuple):
    """A backup, or a folder of them, that may still hold erased text."""

    path: Path
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


@dataclass
class Outcome:
    cleaned: int = 0
    unreached: list[Unreached] = field(default_factory=list)


def erasures_of(store: Path, key: StoreKey) -> list[Erasure]:
    def read() -> list[Erasure]:
        with snapshot(store, key) as db:
            return past_erasures(db)

    return as_opener(store, key, read)


def clean_backups(
    store: Path, key: StoreKey, progress: Progress = unwatched, *, settled: set[tuple[Backup, int]] | None = None
) -> Outcome:
    """No backup is ever deleted. Once `progress` has raised `Cancelled`, the rest are unreached.

    Who looks often passes the same `settled` each time, so that a backup which needed nothing is not opened again.
    """
    settled = set() if settled is None else settled
    outcome = Outcome()
    if not (erasures := erasures_of(store, key)):
        return outcome
    keys = [key, *FormerKeys.read(store, key).keys]
    backups = automatic_backups(store)
    for number, backup in enumerate(backups, 1):

        def report(stage: str, fraction: float, number: int = number) -> None:
            progress(f"Erasing from backup {number} of {len(backups)}", (number - 1 + fraction) / len(backups))

        if (backup, erasures[-1].at) in settled:
            continue
        try:
            if _clean(backup, keys, erasures, report):
                outcome.cleaned += 1
            else:
                settled.add((backup, erasures[-1].at))
        except Cancelled:
            outcome.unreached.append(Unreached(backup.path, "its cleaning was stopped"))
        except KhiveError as error:
            # Rotation may have taken it meanwhile.
            if backup.path.exists():
                reason = "it is damaged" if isinstance(error, Damaged) else error.reason
                outcome.unreached.append(Unreached(backup.path, reason))
    outcome.unreached += (Unreached(folder, "its drive is away") for folder in Policy.load_or_default().absent_folders)
    return outcome


def _clean(backup: Backup, keys: Sequence[StoreKey], erasures: Sequence[Erasure], progress: Progress) -> bool:
    """Whether it had to be rewritten."""
    path = backup.path
    if backup.salt is None:
        raise Damaged("it is no store")
    key = next((each for each in keys if each.salt == backup.salt), None)
    if key is None or not file.fits(path, key):
        raise WrongKey("it has another passphrase, or its start is damaged")
    check_log(path)
    with snapshot(path, key) as db:
        if not any(has_work_for(db, erasure) for erasure in erasures):
            return False
    stoppable(partial(_rewrite, path, key, erasures), path, path.parent, progress)
    return True


def _rewrite(path: Path, key: StoreKey, erasures: Sequence[Erasure], progress: Progress) -> None:
    with copying.verified_draft(path, key, path.parent, progress=progress) as draft:
        erase_from(draft, key, erasures, progress)
        # A store that a restore set aside may have its log, which would be replayed into the new file.
        fold_log(path, key)
        if has_log(path):
            raise StorageError("another program has it open")
        copying.put_in_place(draft, path)


def erase_from(draft: Path, key: StoreKey, erasures: Sequence[Erasure], progress: Progress) -> None:
    """`draft` is a copy that nobody else has open. It keeps its format, and is verified again."""
    with storage_errors(), closing(connect(draft, key, cache_mib=WRITER_CACHE_MIB)) as db:
        known = {erasure.at for erasure in past_erasures(db)}
        if not (missed := [erasure for erasure in erasures if erasure.at not in known]):
            return
        faulty_before = {part for part, faults in checking.faults_of_rows(db, progress).items() if faults}
        with transaction(db), as_if_current(db):
            for erasure in missed:
                tx = Transaction(db, Author("desktop.erase"), progress)
                repeat(tx, erasure)
                tx.finish()
        faulty = {part for part, faults in checking.faults_of_rows(db, progress).items() if faults}
    copying.sync(draft)
    if faulty - faulty_before or has_log(draft) or integrity.faults_of(draft, key, progress):
        raise StorageError("a copy without the erased records did not pass its check")


def repeat_erasures(store: Path, key: StoreKey, draft: Path, progress: Progress) -> None:
    """For a restore, which has the store to itself and must not bring back what that is known to have erased."""
    erasures: list[Erasure] = []
    with suppress(KhiveError):
        if store.exists() and file.fits(store, key):
            with snapshot(store, key) as db:
                erasures = past_erasures(db)
    if erasures:
        erase_from(draft, key, erasures, progress)
