"""Hands a file to its format's reader."""

from pathlib import Path

from khive_desktop.formats import registry
from khive_desktop.formats.archive import Archive
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.formats.suffixes import format_suffix
from khive_desktop.formats.text import read_start
from khive_desktop.model.errors import InvalidInput


def read_file(path: Path, options: ReadOptions) -> Archive | list[FileRows]:
    """An archive, which is held to strict rules, or the sheets of a foreign file."""
    reader = _recognised(path) or registry.reader_of(path)
    if reader.function is None:
        raise InvalidInput(f"{path.name} can only be imported whole", field="paths")
    content: Archive | list[FileRows] = registry.load(reader.function)(path, options)
    return content


def _recognised(path: Path) -> registry.Reader | None:
    suffix = format_suffix(path)
    for reader in registry.READERS:
        if reader.recogniser and suffix in reader.also_in and registry.load(reader.recogniser)(read_start(path)):
            return reader
    return None
