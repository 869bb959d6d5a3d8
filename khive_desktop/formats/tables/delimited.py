"""Reads a CSV or TSV file."""

from dataclasses import replace
from pathlib import Path

from khive_desktop.formats import notion
from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.suffixes import format_suffix
from khive_desktop.formats.table import find_table
from khive_desktop.formats.tables.lists import read_table
from khive_desktop.formats.text import naming, read_foreign_text, wrong_encoding
from khive_desktop.model.values import check_json


def read_delimited(path: Path, options: ReadOptions) -> list[FileRows]:
    """A bad row becomes a `Problem`. `InvalidInput` is raised only if the file as a whole cannot be read."""
    text, encoding = read_foreign_text(path, options.encoding)
    if notion.is_database(path.name):
        text = notion.without_addresses(text)
    with naming(path):
        check_json(text, "the file")
        if "\0" in text[:2]:
            raise wrong_encoding("line 1 holds NUL characters")
        table = find_table(text, options.of_sheet(""), "\t" if format_suffix(path) in (".tsv", ".tab") else ",")
        table = replace(table, rows=reported(table.rows, text.count("\n"), options.progress), may_hold_nul="\0" in text)
        return read_table(FileRows(path, encoding=encoding), table)
