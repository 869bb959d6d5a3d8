"""Turns a file's references into rows: papers, their authors, and the edges between them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.objects import cell_text, check_storable
from khive_desktop.formats.records import SAMPLE_ROWS, EdgeRow, FileRows, NodeRow, ReadOptions, Role
from khive_desktop.formats.references.dates import parse_dates
from khive_desktop.formats.references.identifiers import bare_doi, pmid_of
from khive_desktop.formats.references.names import FAMILY_NAME, Name, parse_name, spelling
from khive_desktop.formats.references.reference import Reference
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json, check_json, check_properties, fits_as_alias, name_key

_ROLES: dict[str, Role] = {"citation_key": "id", "title": "name", "abstract": "description", "keywords": "tags"}
_CROSSREF_WEIGHT = 0.7
_KEY_IN_NOTE = re.compile(r"\bcitation key: *(\S+)", re.IGNORECASE)
_VENUES = ("journal", "journaltitle", "booktitle", "container-title")
_LINES_LISTED = 5
_REMARKS_LISTED = 20


def key_in_note(note: str) -> str | None:
    """Where Zotero keeps a citation key."""
    found = _KEY_IN_NOTE.search(note)
    return found[1] if found else None


class Library:
    """Collects one file's papers. Of the options, only leaving out a field has a meaning here."""

    def __init__(self, path: Path, options: ReadOptions, encoding: str | None = None) -> None:
        self.papers = FileRows(path, title="papers", catalogue="papers", fixed=frozenset(_ROLES), encoding=encoding)
        self._authors = FileRows(path, title="authors", catalogue="authors")
        self._options = options.of_sheet("papers")
        left_out = [*options.ignore_columns, *(n for n, role in self._options.roles.items() if role == "ignore")]
        self._ignored = set(map(name_key, left_out)) - _ROLES.keys()
        self._first_with_key: dict[str, Reference] = {}
        self._uses: Counter[str] = Counter()
        self._people: dict[tuple[str, int], NodeRow] = {}
        self._seen_names: set[Name] = set()
        self._columns: dict[str, None] = {}
        self._shown: list[Json] = []
        self._remarks: dict[str, list[int]] = defaultdict(list)

    def read(self, line: int, reader: Callable[[], Reference]) -> str | None:
        """Adds the reference that `reader` gives, and returns its row's key. A refusal becomes a problem."""
        try:
            return self._add(line, reader())
        except InvalidInput as error:
            self.papers.leave_out(line, error.reason, "entities")
            return None

    def remark(self, line: int, text: str) -> None:
        self._remarks[text].append(line)

    def add_crossref(self, line: int, paper: str, container: str) -> None:
        self.papers.edges.append(EdgeRow(line, paper, container, "depends_on", _CROSSREF_WEIGHT))

    def _add(self, line: int, reference: Reference) -> str:
        fields = reference.fields
        title = spelling(without_markup(reference.title))
        abstract = without_markup(reference.abstract).strip()
        _complete(reference)
        said = {"title": title, "abstract": abstract, "keywords": "; ".join(reference.keywords)}
        whole = fields | {name: value for name, value in said.items() if value}
        _check_storable(whole, reference)
        check_properties(fields)
        name = title or reference.key or fields.get("doi")
        if not name:
            raise InvalidInput("the entry has no title, key or DOI")
        key = self._row_key(line, reference.key or fields.get("doi") or name, reference)
        self._columns |= dict.fromkeys(whole)
        if len(self._shown) < SAMPLE_ROWS:
            self._shown.append(whole)
        if self._ignored:
            fields = {field: value for field, value in fields.items() if name_key(field) not in self._ignored}
        row = NodeRow(line, key, name, "paper", description=abstract or None, tags=reference.keywords)
        row.properties = fields
        row.aliases = tuple(filter(fits_as_alias, (f"@{each}" for each in reference.other_keys)))
        row.key_is_id = key == reference.key
        self.papers.nodes.append(row)
        if "authors" not in self._ignored:
            self._add_authors(line, key, reference.authors)
        return key

    def _row_key(self, line: int, key: str, reference: Reference) -> str:
        """Another work under a key that is taken is a paper of its own. No key in a file holds a line break."""
        if self._first_with_key.setdefault(key, reference) == reference:
            return key
        if reference.key:
            self.remark(line, "an earlier entry has the same key; both were read")
        self._uses[key] += 1
        return f"{key}\n{self._uses[key] + 1}"

    def _add_authors(self, line: int, paper: str, authors: Sequence[Name]) -> None:
        namesakes: Counter[str] = Counter()
        for position, name in enumerate(authors, 1):
            namesakes[name.shown] += 1
            author = self._author(line, name, namesakes[name.shown])
            self.papers.edges.append(EdgeRow(line, paper, author, "introduced_by", None, {"position": position}))

    def _author(self, line: int, name: Name, number: int) -> str:
        """One row for each spelling, but two authors of one paper are two people however they are spelt."""
        shown = name.shown
        row = self._people.get((shown, number))
        if row is None:
            key = f"author\n{name.given_first}" if number == 1 else f"author\n{name.given_first}\n{number}"
            row = NodeRow(line, key, shown, "org" if name.is_organisation else "person", key_is_id=False)
            self._people[shown, number] = row
        elif name in self._seen_names:
            return str(row.key)
        self._seen_names.add(name)
        if name.given:
            row.kind = "person"
        if row.kind == "person" and not name.is_organisation and not row.properties:
            guess = parse_name(shown)
            if guess.surname != name.surname or guess.is_organisation:
                row.properties[FAMILY_NAME] = name.surname
        return str(row.key)

    def sheets(self) -> list[FileRows]:
        papers = self.papers
        first = ("citation_key", "title") if "citation_key" in self._columns else ("title",)
        papers.columns = tuple(dict.fromkeys((*first, *self._columns)))
        papers.roles = tuple(
            _ROLES.get(name, "ignore" if name_key(name) in self._ignored else "property") for name in papers.columns
        )
        papers.samples = [[cell_text(fields.get(name, "")) for name in papers.columns] for fields in self._shown]
        held = set(map(name_key, papers.columns))
        papers.matched_options |= frozenset(name for name in self._options.named_columns if name_key(name) in held)
        papers.problems.sort(key=lambda problem: problem.line)
        remarks = [f"{papers.path.name}, {_places(lines)}: {text}" for text, lines in self._remarks.items()]
        if len(remarks) > _REMARKS_LISTED:
            remarks[_REMARKS_LISTED:] = [f"{papers.path.name}: and {len(remarks) - _REMARKS_LISTED} more remarks"]
        papers.warnings[:0] = remarks
        self._authors.nodes = list(self._people.values())
        return [papers, self._authors]


def _check_storable(fields: Json, reference: Reference) -> None:
    """All the texts as one, which is much quicker."""
    texts = [value for value in fields.values() if isinstance(value, str)]
    text = " ".join([*fields, *texts, reference.key or "", *reference.other_keys])
    check_json(text, "the record")
    if "\0" in text:
        raise InvalidInput("the record holds a NUL character")
    if len(texts) < len(fields):
        check_storable({name: value for name, value in fields.items() if not isinstance(value, str)})


def _places(lines: list[int]) -> str:
    distinct = list(dict.fromkeys(lines))
    listed = ", ".join(map(str, distinct[:_LINES_LISTED]))
    if len(distinct) > _LINES_LISTED:
        listed += f" and {len(distinct) - _LINES_LISTED:,} more"
    return f"line {listed}" if len(distinct) == 1 else f"lines {listed}"


def _complete(reference: Reference) -> None:
    """Adds the properties that are the same whatever the format."""
    fields = reference.fields
    given_doi = str(fields.get("doi", ""))
    url = str(fields.get("url", ""))
    if doi := bare_doi(given_doi) or ("doi.org/" in url and bare_doi(url)):
        fields["doi"] = doi
    elif "doi" in fields:
        fields["doi (unreadable)"] = fields.pop("doi")
    if reference.authors:
        fields["authors"] = "; ".join(name.shown for name in reference.authors)
    if "year" not in fields and (dates := parse_dates(fields.get("date") or fields.get("issued", ""))):
        fields["year"] = str(dates[0][0])
    if "venue" not in fields and (venue := next(filter(None, map(fields.get, _VENUES)), None)):
        fields["venue"] = venue
    if fields.keys().isdisjoint({"pmid", "PMID"}) and (pmid := pmid_of(fields)):
        fields["pmid"] = pmid
    if "eprint" in fields and "arxiv" in str(fields.get("eprinttype") or fields.get("archiveprefix")).lower():
        fields.setdefault("source", f"arxiv:{fields['eprint']}")
    elif url:
        fields.setdefault("source", f"url:{url}")
