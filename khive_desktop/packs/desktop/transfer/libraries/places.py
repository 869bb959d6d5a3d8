"""Which paths are libraries, and a cheap sign that one has changed."""

import os
from pathlib import Path

from khive_desktop.formats.zotero.places import CITATION_KEYS, DATABASE, is_data_folder
from khive_desktop.model.choices import Holds
from khive_desktop.packs.desktop.pages.folders.folder import Folder

BIBLIOGRAPHY_SUFFIXES = (".bib", ".bibtex")

Stamp = list[tuple[int, int, int] | None]


def library_at(path: Path) -> tuple[Path, Holds] | None:
    """Zotero's database stands for its folder."""
    folder = path.parent if path.name == DATABASE else path
    if is_data_folder(folder):
        return folder, "zotero"
    is_bibliography = path.suffix.lower() in BIBLIOGRAPHY_SUFFIXES and os.path.isfile(path)  # noqa: PTH113
    return (path, "bibliography") if is_bibliography else None


def is_zotero(paths: list[Path]) -> bool:
    return len(paths) == 1 and (found := library_at(paths[0])) is not None and found[1] == "zotero"


def stamp_of(library: Folder) -> Stamp:
    """The inode, size and time of each of its files that is there. The main one comes first."""
    if library.holds == "bibliography":
        return [_stamp(library.path)]
    names = (name + suffix for name in (DATABASE, CITATION_KEYS) for suffix in ("", "-journal", "-wal"))
    return [_stamp(Path(library.path, name)) for name in names]


def size_of(stamp: Stamp) -> int:
    return sum(each[1] for each in stamp if each)


def _stamp(path: str | Path) -> tuple[int, int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
