"""Which reader a file goes to. Each is imported when it is needed, since some bring a large library."""

from pathlib import Path

from khive_desktop.formats import archive, ndjson
from khive_desktop.formats.archive import Archive
from khive_desktop.formats.delimited import read_delimited
from khive_desktop.formats.json_records import read_json_records
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.formats.suffixes import BIBTEX, GRAPHS, LINES, TABLES, WORKBOOKS, format_suffix
from khive_desktop.formats.text import read_foreign_text
from khive_desktop.formats.xml_graphs import read_xml_graph


def read_file(path: Path, options: ReadOptions) -> Archive | list[FileRows]:
    """An archive, which is held to strict rules, or the sheets of a foreign file."""
    suffix = format_suffix(path)
    if suffix in TABLES:
        return [read_delimited(path, options)]
    if suffix in GRAPHS:
        return read_xml_graph(path, options)
    if suffix in WORKBOOKS:
        from khive_desktop.formats.workbook import read_workbook

        return read_workbook(path, options)
    if suffix in BIBTEX:
        from khive_desktop.formats.bibtex import read_bibtex

        return read_bibtex(path, options)
    text, encoding = read_foreign_text(path, options.encoding)
    if suffix in LINES and ndjson.is_archive(path, text):
        return ndjson.read_ndjson(path)
    return archive.read_archive(path) if archive.is_archive(text) else read_json_records(path, text, encoding, options)
