"""Changes a store's passphrase, and then that of the files that go with it: its secondary backends and its backups.

The change happens in one move, when a verified copy under the new key replaces the store. That copy holds the former
keys, so after a kill the new passphrase still leads to every file, and `finish` does what is left.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.errors import Cancelled, Damaged, InvalidInput, KhiveError, ReadOnly, StorageError, WrongKey
from khive_desktop.store import copying, file, kept, keychain
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import automatic_backups, on_shelf
from khive_desktop.store.former_keys import FormerKeys
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import check_log, fold_log, has_log
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.transaction import Progress, unwatched

_LATER = "The next unlock in the window tries again, as does 'khive-desktop passphrase --finish'."


class Secondary(NamedTuple):
    path: Path
    key: StoreKey
    #: If not, it is left as it is, and the main store keeps its key.
    is_writable: bool = True


@dataclass
class Outcome:
    """The store has `key`. `cautions` are sentences about whatever has not followed it."""

    key: StoreKey
    secondaries: int = 0
    backups: int = 0
    is_remembered: bool = False
    #: Whether nobody has been shown its recovery key yet.
    is_new: bool = False
    cautions: list[str] = field(default_factory=list)


def change_passphrase(
    path: Path,
    key: StoreKey,
    passphrase: str,
    secondaries: Sequence[Secondary] = (),
    progress: Progress = unwatched,
) -> Outcome:
    """Nobody may have the store open. If this raises a refusal, the old passphrase stands and nothing has changed."""
    if not passphrase:
        raise InvalidInput("the new passphrase must not be empty", field="new")
    path = path.resolve()
    if not is_writable(path):
        raise ReadOnly(f"{path.name} or its folder cannot be written to, so its passphrase cannot be changed")
    with _alone(path, key, secondaries):
        progress("Making the new key", 0.0)
        new_key = StoreKey.fresh(passphrase)
        _clear_log(path, key)
        earlier = FormerKeys.read(path, key)
        keys = dict.fromkeys([key, *earlier.keys, *(each.key for each in secondaries)])
        former = FormerKeys(tuple(keys), key.salt, _shelves(path, earlier, secondaries))
        _rewrite(path, key, new_key, _named("the store", progress), lambda draft: former.write(draft, new_key))
        return _bring_along(path, new_key, former, secondaries, progress)


def is_unfinished(path: Path, key: StoreKey) -> bool:
    """Whether `finish` may have work to do. It takes no lock."""
    check_log(path := path.resolve())
    return is_writable(path) and (_scratch_for(path).exists() or bool(FormerKeys.read(path, key).keys))


def finish(path: Path, key: StoreKey, secondaries: Sequence[Secondary] = (), progress: Progress = unwatched) -> Outcome:
    """Does what an earlier change left undone, and clears away the copy of one that never took place."""
    check_log(path := path.resolve())
    former = FormerKeys.read(path, key)
    is_idle = not (former.changing_from or _scratch_for(path).exists() or _behind(path, former, secondaries))
    if is_idle and _still_needed(former, secondaries, ()) == former:
        return Outcome(key)
    with _alone(path, key, secondaries):
        return _bring_along(path, key, FormerKeys.read(path, key), secondaries, progress)


@contextmanager
def _alone(path: Path, key: StoreKey, secondaries: Sequence[Secondary]) -> Iterator[None]:
    with ExitStack() as held:
        for each in (Secondary(path, key), *(each for each in secondaries if each.is_writable)):
            check_log(each.path.resolve())
            held.enter_context(file.alone(each.path.resolve(), each.key.salt, "change its passphrase"))
            if not file.fits(each.path, each.key):
                raise WrongKey(f"the passphrase of {each.path.name} has just been changed by another program")
        yield


def _shelves(path: Path, former: FormerKeys, secondaries: Sequence[Secondary]) -> tuple[Path, ...]:
    stores = [path, *(each.path for each in secondaries if each.is_writable)]
    found = [backup.path.parent for store in stores for backup in automatic_backups(store)]
    return tuple(dict.fromkeys([*found, *former.shelves]))


def _behind(path: Path, former: FormerKeys, secondaries: Sequence[Secondary]) -> list[tuple[Path, StoreKey, bool]]:
    """The files that have a former key: each with that key, and whether it is a backup."""
    own = [each for each in secondaries if each.is_writable]
    backups = [backup for shelf in _shelves(path, former, own) for backup in on_shelf(shelf)]
    behind = {each.path.resolve(): (each.key, False) for each in own if each.key in former.keys}
    behind |= {backup.path: (key, True) for backup in backups if (key := former.for_salt(backup.salt))}
    return [(place, key, is_backup) for place, (key, is_backup) in behind.items()]


def _bring_along(
    path: Path, key: StoreKey, former: FormerKeys, secondaries: Sequence[Secondary], progress: Progress
) -> Outcome:
    """The passphrase has changed by now, so what goes wrong is a caution and not a refusal."""
    outcome = Outcome(key, is_new=former.changing_from is not None)
    if former.changing_from:
        _update_keyring(former.changing_from, outcome)
    # Each of them, since an earlier change may have been cut off before it came this far.
    for previous in former.keys if former.changing_from else ():
        try:
            kept.move(path, previous, key)
        except KhiveError as error:
            outcome.cautions.append(f"Unsaved typing that a window had kept is lost: {error.reason}.")
    _sweep(path, former, secondaries)
    behind = _behind(path, former, secondaries)
    left = {place: old for place, old, _ in behind}
    try:
        for number, (place, old, is_backup) in enumerate(behind, 1):
            try:
                _rewrite(place, old, key, _named(f"file {number} of {len(behind)} that go with it", progress))
            except Cancelled:
                raise
            except KhiveError as error:
                outcome.cautions.append(f"{place.name} still has the old passphrase: {error.reason}.")
                # Trying again would not mend it.
                if not (is_backup and isinstance(error, Damaged)):
                    continue
            else:
                outcome.backups += is_backup
                outcome.secondaries += not is_backup
            del left[place]
    except Cancelled:
        outcome.cautions.append(f"Stopped with {len(left)} of its backups and backends still under the old passphrase.")
    if left:
        outcome.cautions.append(_LATER)
    if former.changing_from:
        outcome.cautions += _left_alone(secondaries)
    with suppress(KhiveError):
        _still_needed(former, secondaries, list(left.values())).write(path, key)
    return outcome


def _absent_folder() -> Path | None:
    return Policy.load_or_default().absent_folder


def _left_alone(secondaries: Sequence[Secondary]) -> Iterator[str]:
    for each in secondaries:
        if not each.is_writable:
            yield f"{each.path.name} is read-only, so it keeps its old passphrase. It still opens with this store."
    if folder := _absent_folder():
        yield f"The backup folder {folder} is not there, so the backups in it keep the old passphrase. {_LATER}"


def _still_needed(former: FormerKeys, secondaries: Sequence[Secondary], left: Sequence[StoreKey]) -> FormerKeys:
    needed = {*left, *(each.key for each in secondaries if not each.is_writable)}
    keys = tuple(key for key in former.keys if key in needed or _absent_folder())
    return FormerKeys(keys, None, former.shelves if keys else ())


def _update_keyring(old_salt: bytes, outcome: Outcome) -> None:
    try:
        outcome.is_remembered = keychain.replace(old_salt, outcome.key)
    except StorageError as error:
        outcome.cautions.append(
            f"If the key was remembered, choose to remember it again at the next unlock: {error.reason}."
        )


def _named(what: str, progress: Progress) -> Progress:
    return lambda stage, fraction: progress(f"{stage} {what}", fraction)


def _scratch_for(path: Path) -> Path:
    """Always the same, so that what a kill leaves in it is found again."""
    return path.with_name(f".{path.name}-rekeying")


def _sweep(path: Path, former: FormerKeys, secondaries: Sequence[Secondary]) -> None:
    stores = [path, *(each.path.resolve() for each in secondaries if each.is_writable)]
    on_shelves = (found for shelf in _shelves(path, former, secondaries) for found in shelf.glob(".*-rekeying"))
    for scratch in (*map(_scratch_for, stores), *on_shelves):
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_log(path: Path, key: StoreKey) -> None:
    """SQLite would replay a log under the old key into the new file."""
    fold_log(path, key)
    if has_log(path):
        raise StorageError(f"another program has {path.name} open; close it, then change the passphrase")


def _rewrite(
    path: Path, key: StoreKey, new_key: StoreKey, progress: Progress, amend: Callable[[Path], None] | None = None
) -> None:
    scratch = _scratch_for(path)
    _clear_log(path, key)
    try:
        with file.file_errors("write in", path.parent):
            scratch.mkdir(mode=0o700, exist_ok=True)
        with copying.verified_draft(path, key, scratch, new_key=new_key, progress=progress) as draft:
            if amend:
                amend(draft)
                _clear_log(draft, new_key)
            with suppress(OSError):
                shutil.copymode(path, draft)
            _clear_log(path, key)
            copying.put_in_place(draft, path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
