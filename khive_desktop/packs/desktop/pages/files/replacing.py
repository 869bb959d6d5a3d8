"""Puts a file in place whole or not at all, and only if the disk still holds what the caller last saw."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from khive_desktop.model.errors import Conflict, InvalidInput, StorageError
from khive_desktop.store.file import sync_folder
from khive_desktop.system import renames
from khive_desktop.system.paths import is_link, of_any_length
from khive_desktop.system.permissions import copy_permissions

CHANGED_ELSEWHERE = "changed_elsewhere"
NAME_TAKEN = "name_taken"


def changed_elsewhere(name: str) -> Conflict:
    return Conflict(f"{name} was changed by another program, and is left as it is", reason=CHANGED_ELSEWHERE)


def name_taken(file: Path) -> Conflict:
    return Conflict(f"there is already a file called {file.name}", reason=NAME_TAKEN, field="name")


def inside(root: str, path: str) -> Path:
    """The place of `path` in a folder, unless the way there leaves the folder or passes a symbolic link."""
    top, within = of_any_length(os.path.realpath(root)), Path(path)
    leaves = within.anchor or ".." in within.parts or "\0" in path
    if leaves or any(is_link(top / step) for step in (within, *within.parents[:-1])):
        raise InvalidInput(f"{path} is outside the folder, or behind a symbolic link", field="path")
    return top / within


@contextmanager
def _disk_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write {file.name}: {str(error.strerror).lower()}") from error


@contextmanager
def _spare_name(file: Path) -> Iterator[Path]:
    """Hidden, so that neither we nor the user's other programs take it for a page."""
    spare = file.with_name(f".khive-{secrets.token_hex(6)}.tmp")
    with _disk_errors(file):
        try:
            yield spare
        finally:
            if os.path.lexists(spare):
                spare.unlink()
    sync_folder(file.parent)


def _write(draft: Path, data: bytes, like: Path | None) -> None:
    """It gets the owner, permissions and extended attributes of `like` before it gets any text."""
    with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if like else 0o666)) as file:
        if like:
            copy_permissions(like, draft)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _holds(file: Path, data: bytes) -> bool:
    try:
        status = file.lstat()
        return stat.S_ISREG(status.st_mode) and status.st_size == len(data) and file.read_bytes() == data
    except OSError:
        return False


def _check_replaceable(file: Path) -> None:
    status = file.lstat()
    if not (status.st_mode & 0o222 and os.access(file, os.W_OK)):
        raise InvalidInput(f"{file.name} is read-only")
    if status.st_nlink > 1:
        raise InvalidInput(f"{file.name} has a second name (a hard link), which saving would cut off from it")


def replace(file: Path, seen: bytes, data: bytes) -> None:
    with _spare_name(file) as draft:
        _check_replaceable(file)
        _write(draft, data, like=file)
        if not _holds(file, seen):
            raise changed_elsewhere(file.name)
        # A swap leaves the old file at hand, so even a save that came since the line above is found and put back.
        if not renames.exchange(draft, file):
            renames.replace(draft, file)
        elif not _holds(draft, seen):
            renames.replace(draft, file)
            raise changed_elsewhere(file.name)


def create(file: Path, data: bytes) -> None:
    with _spare_name(file) as draft:
        _write(draft, data, like=None)
        try:
            renames.rename_if_free(draft, file)
        except FileExistsError:
            raise name_taken(file) from None


def remove(file: Path, seen: bytes) -> None:
    with _spare_name(file) as aside:
        if not _holds(file, seen):
            raise changed_elsewhere(file.name)
        renames.replace(file, aside)
        if not _holds(aside, seen):
            aside.rename(file)
            raise changed_elsewhere(file.name)
