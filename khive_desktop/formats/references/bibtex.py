"""Reads BibTeX and BibLaTeX."""

import re
from functools import partial
from pathlib import Path

from khive_desktop.formats.cells import distinct, split_tags
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.references.biblatex_model import NAME_LISTS, OTHER_FIELDS, is_verbatim
from khive_desktop.formats.references.bibtex_syntax import BibEntry, entries_in
from khive_desktop.formats.references.dates import parse_dates
from khive_desktop.formats.references.latex import plain_text
from khive_desktop.formats.references.library import Library
from khive_desktop.formats.references.name_lists import names_text, parse_names
from khive_desktop.formats.references.names import organisation
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.text import check_filled_size, naming, read_foreign_text, with_plain_line_ends
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json

_VENUES = ("journal", "journaltitle", "booktitle")
_ESCAPED = re.compile(r"\{?\\([_%&#$~])\}?")
_OTHER_FIELD = re.compile(r"^[ \t]*+([^:\n]{1,100}+): (.+)", re.MULTILINE)


def read_bibtex(path: Path, options: ReadOptions) -> list[FileRows]:
    text, encoding = read_foreign_text(path, options.encoding)
    library = Library(path, options, encoding)
    with naming(path):
        entries = entries_in(with_plain_line_ends(text), library)
        if not (entries or library.papers.problems):
            raise InvalidInput("there are no BibTeX entries, such as @article{key, title = {…}}")
        by_key = {entry.key.lower(): entry for entry in reversed(entries) if entry.key}
        containers = [by_key.get(entry.fields.get("crossref", "").lower()) for entry in entries]
        heritages = [_heritage(each.fields) if each else {} for each in containers]
        check_filled_size(sum(len(value) for each in heritages for value in each.values()), "its crossrefs")
    related = zip(entries, containers, heritages, strict=True)
    for entry, container, inherited in reported(related, len(entries), options.progress, every=200):
        key = library.read(entry.line, partial(_reference, entry, inherited))
        if key and "crossref" in entry.fields:
            library.add_crossref(entry.line, key, container.key if container else entry.fields["crossref"])
    return library.sheets()


def _heritage(fields: dict[str, str]) -> dict[str, str]:
    """What an entry passes on to those that `crossref` it."""
    own = {name: fields[name] for name in ("year", "date", *_VENUES) if name in fields}
    return {"booktitle": fields.get("title", "")} | own


def _reference(entry: BibEntry, inherited: dict[str, str]) -> Reference:
    written = _with_other_fields(entry.fields)
    authors = parse_names(written.pop("author", ""), plain_text)
    fields: Json = {"citation_key": entry.key} if entry.key else {}
    fields |= {name: _text(name, value) for name, value in written.items()}
    fields["entry_type"] = _entry_type(entry.entry_type, fields)
    # Web of Science lists groups apart.
    groups = map(organisation, distinct(fields.get("group-author", "").split(";")))
    if authors.has_more:
        fields["more_authors"] = True
    if dates := parse_dates(written.get("date") or inherited.get("year") or inherited.get("date", "")):
        fields.setdefault("year", str(dates[0][0]))
    if venue := next(filter(None, map((inherited | written).get, _VENUES)), None):
        # In BibLaTeX, a venue is where a conference took place.
        if "venue" in fields:
            fields["event_place"] = fields["venue"]
        fields["venue"] = _text("venue", venue)
    return Reference(
        key=entry.key or None,
        title=fields.pop("title", ""),
        authors=[*authors.names, *(group for group in groups if group not in authors.names)],
        abstract=fields.pop("abstract", ""),
        keywords=distinct([*split_tags(fields.pop("keywords", "")), *split_tags(fields.get("author_keywords", ""))]),
        other_keys=distinct(fields.pop("ids", "").split(",")),
        fields=fields,
    )


def _entry_type(written: str, fields: Json) -> str:
    """Scopus calls a chapter a book or an article, and says what it is in another field."""
    said = fields.get("document_type") or fields.get("type", "")
    return "incollection" if written in ("book", "article") and said.lower() == "book chapter" else written


def _with_other_fields(fields: dict[str, str]) -> dict[str, str]:
    """Takes back what our own export has put into the annotation."""
    annotation, heading, listed = fields.get("annotation", "").partition(f"{OTHER_FIELDS}\n")
    if not heading:
        return dict(fields)
    others = {plain_text(name): value for name, value in _OTHER_FIELD.findall(listed)}
    return {name: value for name, value in (fields | {"annotation": annotation.strip()} | others).items() if value}


def _text(name: str, value: str) -> str:
    if name in NAME_LISTS:
        return names_text(parse_names(value, plain_text).names)
    if name in ("title", "abstract"):
        return plain_text(value)
    if not is_verbatim(name):
        return without_markup(plain_text(value))
    return value if name in ("file", "pdf") else _ESCAPED.sub(r"\1", value).removeprefix("\\url").strip("{}")
