"""Writes tables of nodes and edges whose text cells stay text in a spreadsheet."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.flat import EDGE_COLUMNS, NODE_COLUMNS, Flat, flat_edges, flat_nodes
from khive_desktop.formats.saving import Written, save_files
from khive_desktop.formats.suffixes import edges_path

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DATE = rf"""(?:[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.][0-9]{{2,4}}|[0-9]{{1,2}}[ -]{_MONTH}(?:[ -][0-9]{{2,4}})?
    |{_MONTH}[ -](?:[0-9]{{1,2}},?[ ])?[0-9]{{4}})"""
_TIME = r"[0-9]{1,2}(?:(?::[0-9]{2}){1,2}(?:[ ]?[ap]m)?|[ ][ap]m)"
# What a spreadsheet would run as a formula, or rewrite as a number or a date: =1+1, 007, 1E5, 3-4, SEPT2. Leading
# apostrophes are passed over, so that text which has one of its own comes back with it.
_AT_RISK = re.compile(
    rf"""'*+(?:\s*[=+\-@＝＋－＠]|[\t\r]
    |(?:0[0-9]+|[0-9]{{12,}}|[0-9]+\.[0-9]*0|[0-9.]+e[+-]?[0-9]+
    |[0-9]{{1,2}}[-/:][0-9]{{1,4}}|{_MONTH}[ -]?[0-9]{{1,2}}|{_DATE}(?:\ {_TIME})?|{_TIME}
    |\.[0-9]+|[0-9]+(?:,[0-9]+)++(?:\.[0-9]+)?|[0-9][0-9.,]*+\ ?[%$€£]|[$€£]\ ?[0-9][0-9.,]*+|\([0-9][0-9.,]*+\)
    )\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN_HEADING = re.compile(r"\w[\w .-]*")


def write_csv(path: Path, archive: Archive, progress: Written | None = None) -> None:
    save_files(
        {
            path: _lines(flat_nodes(archive.entities, archive.added)),
            edges_path(path): _lines(flat_edges(archive.edges)),
        },
        progress,
    )


def write_table(path: Path, table: Flat, *, marked: bool = True) -> None:
    save_files({path: _lines(table, marked=marked)})


def wrote(header: Sequence[str]) -> bool:
    """Whether a table with this header is one of ours, whose apostrophes are therefore not the user's.

    Its columns may have been moved since, and two of them deleted.
    """
    return any(len({*ours} - {*header}) <= 2 for ours in (NODE_COLUMNS, (*EDGE_COLUMNS, "updated_at")))


def guarded(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell


def _lines(table: Flat, *, marked: bool = True) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the system's old encoding.
    yield codecs.BOM_UTF8 * marked + ",".join(map(_heading, table.columns)).encode() + b"\r\n"
    for row in table.rows:
        yield (",".join([_cell(row[name]) if name in row else "" for name in table.columns]) + "\r\n").encode()


def _heading(name: str) -> str:
    """A query may give a column any name."""
    return name if _PLAIN_HEADING.fullmatch(name) else _cell(name)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    return '"' + guarded(value).replace('"', '""') + '"'
