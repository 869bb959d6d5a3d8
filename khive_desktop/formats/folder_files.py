"""Finds the files that can be imported in a folder that holds no Markdown."""

import os
from pathlib import Path

from khive_desktop.formats import registry, suffixes

# Hidden files, the lock that Excel keeps beside an open workbook, and what a Mac adds to a zip file.
_NOT_DATA = (".", "~$", "__MACOSX")


def files_in(folder: Path) -> list[Path]:
    """Its NDJSON archive, or else all that it has at any depth. Nothing if it has Markdown. No link is followed."""
    if not os.path.isdir(folder):  # noqa: PTH112
        return []
    if archive := suffixes.ndjson_files(folder):
        return archive
    found: list[Path] = []
    for inside, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(_NOT_DATA))
        paths = [Path(inside, name) for name in sorted(names) if not name.startswith(_NOT_DATA)]
        if any(path.suffix.lower() in suffixes.MARKDOWN for path in paths):
            return []
        found += filter(_is_readable, paths)
    return found


def _is_readable(path: Path) -> bool:
    reader = registry.find_reader(path)
    is_known = bool(reader and reader.function) or path.suffix.lower() == suffixes.PDF
    return is_known and os.path.isfile(path) and not os.path.islink(path)  # noqa: PTH113, PTH114
