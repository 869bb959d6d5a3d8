"""What BibTeX and CSL-JSON share: papers, their authors as people, and the edges between them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from khive_desktop.formats.cells import distinct, split_tags
from khive_desktop.formats.objects import cell_text, check_storable
from khive_desktop.formats.records import SAMPLE_ROWS, EdgeRow, FileRows, NodeRow, ReadOptions, Role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json, check_properties, name_key, normalized

_DOI = re.compile(r"10(?:\.[0-9]{1,12}){0,5}/\S+")
_ROLES: dict[str, Role] = {"citation_key": "id", "title": "name", "abstract": "description", "keywords": "tags"}
_CROSSREF_WEIGHT = 0.7


def bare_doi(text: str) -> str | None:
    """In lower case, and without `doi:` or a resolver's address."""
    found = _DOI.search(unquote(text) if "://" in text else text)
    return found[0].lower() if found else None


def spelling(*parts: str) -> str:
    return normalized(" ".join(" ".join(parts).split()))


class Library:
    """Collects one file's papers. Of the options, only leaving out a field has a meaning here."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.papers = FileRows(path, title="papers", catalogue="papers", fixed=frozenset(_ROLES))
        self._authors = FileRows(path, title="authors", catalogue="authors")
        self._options = options.of_sheet("papers")
        left_out = [*options.ignore_columns, *(n for n, role in self._options.roles.items() if role == "ignore")]
        self._ignored = set(map(name_key, left_out)) - _ROLES.keys()
        self._lines: dict[str, int] = {}
        self._people: dict[str, NodeRow] = {}
        self._columns = dict.fromkeys(("citation_key", "title"))
        self._shown: list[Json] = []

    def add(self, line: int, key: str | None, fields: Json, authors: Sequence[str]) -> str:
        """`fields` has our names for the title, abstract, keywords, doi, url and citation_key. Returns its key."""
        check_storable(fields | {"authors": authors, "key": key})
        check_properties(fields)
        given_doi, url = str(fields.get("doi", "")), str(fields.get("url", ""))
        if doi := bare_doi(given_doi) or ("doi.org/" in url and bare_doi(url)):
            fields["doi"] = doi
        elif given_doi:
            fields["doi (unreadable)"] = fields.pop("doi")
        if authors:
            fields["authors"] = "; ".join(authors)
        name = spelling(cell_text(fields.get("title", ""))) or key or doi
        if not name:
            raise InvalidInput("the entry has no title, key or DOI")
        own_key = key or doi or name
        if own_key in self._lines:
            raise InvalidInput(f"the key {own_key!r} is already used on line {self._lines[own_key]}")
        self._lines[own_key] = line
        self._columns |= dict.fromkeys(fields)
        if len(self._shown) < SAMPLE_ROWS:
            self._shown.append(dict(fields))
        properties = {field: value for field, value in fields.items() if name_key(field) not in self._ignored}
        properties.pop("title", None)
        description = cell_text(properties.pop("abstract", "")) or None
        tags = _keywords(properties.pop("keywords", ""))
        self.papers.nodes.append(
            NodeRow(line, own_key, name, "paper", None, description, tags, properties, key_is_id=bool(key))
        )
        if "authors" not in self._ignored:
            self._add_authors(line, own_key, authors)
        return own_key

    def _add_authors(self, line: int, paper: str, authors: Iterable[str]) -> None:
        for position, name in enumerate(authors, 1):
            # No citation key holds a line break.
            key = f"author\n{name}"
            self._people.setdefault(name, NodeRow(line, key, name, "person", key_is_id=False))
            self.papers.edges.append(EdgeRow(line, paper, key, "introduced_by", None, {"position": position}))

    def add_crossref(self, line: int, paper: str, container: str) -> None:
        self.papers.edges.append(EdgeRow(line, paper, container, "depends_on", _CROSSREF_WEIGHT))

    def sheets(self) -> list[FileRows]:
        papers = self.papers
        papers.columns = tuple(self._columns)
        papers.roles = tuple(
            _ROLES.get(name, "ignore" if name_key(name) in self._ignored else "property") for name in papers.columns
        )
        papers.samples = [[cell_text(fields.get(name, "")) for name in papers.columns] for fields in self._shown]
        held = set(map(name_key, papers.columns))
        papers.matched_options = frozenset(name for name in self._options.named_columns if name_key(name) in held)
        self._authors.nodes = list(self._people.values())
        return [papers, self._authors]


def _keywords(value: object) -> tuple[str, ...]:
    return distinct(map(cell_text, value)) if isinstance(value, list) else split_tags(cell_text(value))
