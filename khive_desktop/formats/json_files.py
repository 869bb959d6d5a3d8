"""Tells our own JSON and NDJSON, which are held to strict rules, from everybody else's."""

from pathlib import Path

from khive_desktop.formats import archive, ndjson
from khive_desktop.formats.archive import Archive
from khive_desktop.formats.json_records import read_json_records
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.formats.suffixes import LINES, format_suffix
from khive_desktop.formats.text import read_foreign_text


def read_json(path: Path, options: ReadOptions) -> Archive | list[FileRows]:
    text, encoding = read_foreign_text(path, options.encoding)
    if format_suffix(path) in LINES and ndjson.is_archive(path, text):
        return ndjson.read_ndjson(path)
    return archive.read_archive(path) if archive.is_archive(text) else read_json_records(path, text, encoding, options)
