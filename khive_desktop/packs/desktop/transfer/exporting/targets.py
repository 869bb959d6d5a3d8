"""Where an export may write. It is checked in the process that has the store open, which alone knows that it has."""

import os
from pathlib import Path

from khive_desktop.formats.registry import Writer
from khive_desktop.model.errors import InvalidInput
from khive_desktop.packs.desktop.pages.folders.folder import all_sources
from khive_desktop.packs.desktop.transfer.exporting.repository import refuse_remote_cache
from khive_desktop.store import file as store_file
from khive_desktop.store.reader import Reader


def checked_targets(path: Path, writer: Writer) -> list[Path]:
    """The files that would be replaced, or the folder that would be made."""
    if writer.takes == "pages":
        try:
            if os.path.lexists(os.path.realpath(path)) and any(path.iterdir()):
                raise InvalidInput(f"{path} is not empty; a Markdown export needs a new or empty folder", field="path")
        except (OSError, ValueError) as error:
            raise InvalidInput(f"cannot write {path}: {getattr(error, 'strerror', error)}", field="path") from error
        return [path]
    targets = writer.targets(path)
    for target in targets:
        store_file.check_export_target(target)
        refuse_remote_cache(target)
    return targets


def check_not_watched(reader: Reader, path: Path) -> None:
    """There, each file that is written would come back as one more entity."""
    for folder in all_sources(reader):
        if folder.status == "watched" and path.resolve().is_relative_to(folder.path):
            raise InvalidInput(f"{folder.path} is watched, and takes no export; choose another place", field="path")
