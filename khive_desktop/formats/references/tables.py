"""Reads the tables of references that Zotero, Scopus, PubMed, IEEE Xplore and Web of Science export."""

import re
from collections.abc import Iterable
from functools import partial

from khive_desktop.formats.cells import Cells, distinct
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.records import FileRows
from khive_desktop.formats.references.dates import date_of_parts, iso_text, parse_dates
from khive_desktop.formats.references.library import Library, key_in_note
from khive_desktop.formats.references.name_lists import Names, names_text, parse_names
from khive_desktop.formats.references.names import is_organisation, organisation, trailing_initials
from khive_desktop.formats.references.pubmed import whole_pages, without_full_stop
from khive_desktop.formats.references.reference import Reference, container_field, page_range, without_blanks
from khive_desktop.formats.references.table_columns import Exporter, exporter_of
from khive_desktop.formats.references.work_types import entry_type_of_database
from khive_desktop.formats.table import Table
from khive_desktop.formats.tables.lists import read_rows
from khive_desktop.model.values import normalized

_AUTHOR_ID = re.compile(r" ?\([0-9]{5,}\)")
_PUBMED_CITATION = re.compile(r"\. ([0-9]{4}[^;:.]{0,20})(?:;([^(:.]{0,20})(?:\(([^)]{1,30})\))?)?(?::([\w-]{1,30}))?")
_PUBMED_CHAPTER = re.compile(r"(?:\A|\. )In: ")
_NUMBERS = frozenset({"year", "volume", "number", "first_page", "last_page", "pmid", "eid"})
_NO_VALUE = frozenset({"", "[No abstract available]"})


def read_reference_table(found: FileRows, table: Table) -> list[FileRows] | None:
    """None for another table, or if the user says which columns name the rows, and so wants a plain one."""
    options = table.options
    exporter = exporter_of(table.header.cells)
    if not exporter or options.id_column or options.name_columns:
        return None
    library = Library(found.path, options, found.encoding)
    names = [exporter.field_of(heading, options) for heading in table.header.cells]

    def add(line: int, cells: Cells) -> None:
        library.read(line, partial(table_reference, exporter, zip(names, cells, strict=False)))

    list(read_rows(library.papers, table, add, "entities"))
    library.papers.matched_options = table.header.matched_options()
    return library.sheets()


def table_reference(exporter: Exporter, cells: Iterable[tuple[str, str]]) -> Reference:
    """Of a row's cells, each with the field that its column stands for."""
    fields: dict[str, str] = {}
    for name, cell in cells:
        if name and cell not in _NO_VALUE and fields.get(name) != cell:
            fields[name] = f"{fields[name]}; {cell}" if name in fields else cell
    for name in fields.keys() & _NUMBERS:
        # A column with gaps comes back from pandas as 12.0.
        fields[name] = normalized(fields[name], "NFKC").removesuffix(".0")
    key = fields.pop("key", None)
    title = fields.pop("title", "")
    authors = _authors(fields, exporter)
    entry_type = _entry_type(fields, exporter)
    if exporter.name == "PubMed":
        title = without_full_stop(title)
        key = fields.get("pmid")
        if _PUBMED_CHAPTER.search(fields.get("citation", "")):
            entry_type = "incollection"
        else:
            fields |= _from_citation(fields.get("citation", ""))
    if exporter.name == "Zotero":
        fields["citation_key"] = fields.get("citation_key") or key_in_note(fields.get("note", "")) or ""
    fields["annotation"] = without_markup(fields.get("annotation", ""))
    container = without_markup(fields.pop("container", ""))
    if container != title or entry_type != "book":
        fields[container_field(entry_type)] = container
    first_page = fields.pop("first_page", "") or fields.get("pages", "")
    fields["pages"] = page_range(first_page, fields.pop("last_page", ""))
    for role in ("editor", "translator", "bookauthor"):
        fields[role] = names_text(parse_names(fields.get(role, "")).names)
    _settle_date(fields, exporter)
    abstract = fields.pop("abstract", "")
    keywords = distinct(fields.pop("keywords", "").split(";"))
    properties = without_blanks(fields | {"entry_type": entry_type})
    if authors.has_more:
        properties["more_authors"] = True
    return Reference(key, title, authors.names, abstract, keywords, fields=properties)


def _authors(fields: dict[str, str], exporter: Exporter) -> Names:
    short = fields.pop("author", "")
    listed = _AUTHOR_ID.sub("", fields.pop("full_author", "")) or short
    if exporter.name == "PubMed":
        listed = "; ".join(map(_pubmed_authors, listed.removesuffix(".").split("; ")))
    if exporter.name == "Zotero" and "document_type" in fields:
        # It writes every person as "Family, Given", and anything else as it was entered.
        listed = "; ".join(each if "," in each else f"{{{each.strip()}}}" for each in listed.split(";"))
    authors = parse_names(listed, initials_last=exporter.name in ("PubMed", "Scopus"))
    groups = map(organisation, distinct(fields.pop("group_author", "").split(";")))
    return authors._replace(names=[*authors.names, *groups])


def _pubmed_authors(text: str) -> str:
    """Commas part people, but may also be within the name of a group, which semicolons set apart."""
    parts = text.split(", ")
    has_people = any(trailing_initials(part.split(), are_expected=True) for part in parts)
    return f"{{{text}}}" if any(map(is_organisation, parts)) and not has_people else "; ".join(parts)


def _entry_type(fields: dict[str, str], exporter: Exporter) -> str:
    said = fields.get("document_type", "")
    if exporter.name == "Zotero":
        return entry_type_of_database(fields.pop("document_type", "")) or "misc"
    # A database lists letters and case reports that a journal has printed, also when they were first given as talks.
    found = entry_type_of_database(said)
    is_in_journal = said.lower().startswith("article") and "chapter" not in said.lower()
    is_apart = found in ("inproceedings", "incollection", "book", "standard", "thesis", "patent", "misc")
    return found if found and is_apart and not is_in_journal else "article"


def _from_citation(citation: str) -> dict[str, str]:
    """PubMed's "Econ Bot. 2021 Mar;75(2):101-10. doi: …"."""
    if not (found := _PUBMED_CITATION.search(citation)):
        return {}
    date, volume, number, pages = found.groups(default="")
    return {"date": date, "volume": volume, "number": number, "pages": whole_pages(pages)}


def _settle_date(fields: dict[str, str], exporter: Exporter) -> None:
    year = parse_dates(fields.get("year", ""))
    if year:
        fields["year"] = str(year[0][0])
    date = fields.get("date", "")
    if dates := date and (parse_dates(date) or date_of_parts(fields.get("year", ""), date)):
        fields["date"] = iso_text(dates)
        # A spreadsheet reads Web of Science's "MAR 5" as a day of the present year.
        if year and exporter.name == "Web of Science" and dates[0][0] != year[0][0]:
            fields["date"] = iso_text(parse_dates(iso_text([(year[0][0], *dates[0][1:])])))
