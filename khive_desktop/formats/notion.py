"""What Notion's Markdown export does its own way: ids in names, relations as plain text, and databases as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pages import without_notion_ids

_DATABASE = re.compile(r" [0-9a-f]{32}(_all)?\.csv$")
_HEADING = re.compile(r"\s*# +(\S.*)")
_PROPERTY = re.compile(r"^([^:\n]{1,60}):[ \xa0]", re.MULTILINE)
_RELATED = re.compile(r"([^\n\0]{1,300}?)[ \xa0]\((\S{0,1000}%20[0-9a-f]{32}\.md)\)(?:,\s|[^\S\n]*$)", re.MULTILINE)
_ADDRESS = re.compile(r" \((?:\S{0,1000}?%20[0-9a-f]{32}\.md|https://www\.notion\.so/[\w%/?=&-]{32,1000})\)")


class Related(NamedTuple):
    """One page of a relation, which is written as `Title (Title%20ID.md)`."""

    title: str
    address: str
    span: tuple[int, int]


def is_database(path: str) -> bool:
    return path.endswith(".csv") and bool(_DATABASE.search(path))


def main_file(path: str) -> str:
    """A database may be exported twice, once with `_all` after its id."""
    return path.replace("_all.csv", ".csv") if is_database(path) else path


def title_of(name: str, text: str) -> str:
    """A file's name is cut short and lacks some signs. Its first heading is whole."""

    def letters(words: str) -> str:
        return "".join(filter(str.isalnum, words)).casefold()

    heading = _HEADING.match(text)
    return heading[1].strip() if heading and letters(heading[1]).startswith(letters(name)) else name


def _related_from(text: str, start: int) -> Iterator[Related]:
    while found := _RELATED.match(text, start):
        yield Related(found[1], found[2], (start, found.end(2) + 1))
        start = found.end()


def relations(text: str) -> Iterator[tuple[str, Related]]:
    """Each with the name of its property."""
    for found in _PROPERTY.finditer(text):
        yield from ((found[1], related) for related in _related_from(text, found.end()))


def without_addresses(table: str) -> str:
    """A database's CSV, with only the titles of the pages in its relations."""
    return _ADDRESS.sub("", table)


def _cell(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#$%~=@]", r"\\\g<0>", " ".join(text.split()))


def database_as_page(path: str, text: str) -> str:
    """A table whose first column links to the rows' pages, which are in a folder of the database's name."""
    try:
        rows = [row for row in csv.reader(io.StringIO(without_addresses(text), newline="")) if row]
    except csv.Error as error:
        raise InvalidInput(f"it is not a table: {error}") from None
    if not rows:
        return ""
    folder = without_notion_ids(main_file(path).removesuffix(".csv"))
    lines = [[_cell(name) for name in rows[0]], ["---"] * len(rows[0])]
    for first, *cells in rows[1:]:
        title = " ".join(first.split())
        can_link = title and not re.search(r"[\[\]|#^`\\]|%%|<!--", folder + title)
        lines.append([f"[[{folder}/{title}\\|{title}]]" if can_link else _cell(title), *map(_cell, cells)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
