"""Reads PubMed's own format, which it saves as `.nbib` or `.txt`."""

import re

from khive_desktop.formats.cells import distinct
from khive_desktop.formats.references.dates import iso_text, parse_dates
from khive_desktop.formats.references.name_lists import names_text
from khive_desktop.formats.references.names import Name, organisation, parse_name
from khive_desktop.formats.references.reference import Reference, without_blanks
from khive_desktop.formats.references.tagged import Tagged, TaggedFormat, Values, one_line

_FIELDS = {
    "journal": "JT",
    "shortjournal": "TA",
    "series": "CTI",
    "volume": "VI",
    "number": "IP",
    "edition": "EN",
    "publisher": "PB",
    "language": "LA",
    "isbn": "ISBN",
    "issn": "IS",
    "pmcid": "PMC",
    "origtitle": "TT",
    "affiliations": "AD",
    "document_type": "PT",
}
# The history of the record at the library, which says nothing of the work.
_HOUSEKEEPING = ("OWN", "STAT", "DCOM", "LR", "EDAT", "MHDA", "CRDT", "PHST", "JID", "SB", "OTO", "PST", "SO")
_SHORTENED_RANGE = re.compile(r"([A-Za-z]?)([0-9]{1,9})-([0-9]{1,9})")
_ABBREVIATION = re.compile(r"(?:\.\w|\b(?:spp?|al|etc|vs|Inc|Jr)|\.\.)\.\Z")


def without_full_stop(title: str) -> str:
    """PubMed ends every title with one."""
    return title if _ABBREVIATION.search(title[-6:]) else title.removesuffix(".")


def whole_pages(pages: str) -> str:
    """PubMed writes 123-9 for 123–129."""
    if not (found := _SHORTENED_RANGE.fullmatch(pages)):
        return pages
    letter, first, last = found.groups()
    return f"{letter}{first}–{letter}{first[: -len(last)]}{last}"


def _reference(tagged: Tagged) -> Reference:
    values = Values(tagged)
    values.all("FAU", "AU", "CN", "FED", "ED", *_HOUSEKEEPING)
    pmid = values.first("PMID")
    title = values.first("TI")
    book = values.first("BTI")
    fields = {"pmid": pmid, "entry_type": "article"}
    if book:
        fields["entry_type"] = "incollection" if title else "book"
        fields["booktitle"] = book if title else ""
        fields["location"] = values.first("PL")
    date = values.first("DP")
    fields["date"] = iso_text(parse_dates(date)) or date
    fields["pages"] = whole_pages(values.first("PG"))
    fields["editor"] = names_text(_names(tagged, "FED", "ED"))
    dois = (each.removesuffix("[doi]") for each in values.all("LID", "AID") if each.endswith("[doi]"))
    fields["doi"] = "".join(next(dois, "").split())
    fields |= {name: values.first(tag) for name, tag in _FIELDS.items()}
    fields["journal"] = fields["journal"] or fields["shortjournal"]
    abstract = values.first("AB")
    keywords = distinct(one_line([each]).replace("*", "") for each in values.all("OT", "MH"))
    return Reference(
        key=pmid or None,
        title=without_full_stop(title or book),
        authors=_names(tagged, "FAU", "AU", "CN"),
        abstract=abstract,
        keywords=keywords,
        fields=without_blanks(fields | values.rest("pubmed")),
    )


def _names(tagged: Tagged, full: str, short: str, corporate: str = "") -> list[Name]:
    """A full name is followed by its short form, which older records have alone."""
    names = []
    previous = ""
    for tag, value in tagged:
        if tag == corporate:
            names.append(organisation(value))
        elif tag == full or (tag == short and previous != full):
            names.append(parse_name(value, initials_last=True))
        if tag in (full, short):
            previous = tag
    return [name for name in names if name.family]


PUBMED = TaggedFormat(
    line=re.compile(r"(?=.{4}[-–—])([A-Z]{2,4})\s*[-–—](.*)"),
    first="PMID",
    reference=_reference,
    when_empty='there are no PubMed records, which start with a line such as "PMID- 123456"',
)
read_pubmed = PUBMED.read
