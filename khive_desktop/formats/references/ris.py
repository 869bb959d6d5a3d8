"""Reads RIS, as EndNote, Zotero, Scopus and publishers write it."""

import re
from collections.abc import Iterable

from khive_desktop.formats.cells import distinct
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.dates import date_of_parts, iso_text, parse_dates
from khive_desktop.formats.references.identifiers import isbns
from khive_desktop.formats.references.name_lists import names_text, parse_names
from khive_desktop.formats.references.names import Name, are_initials, comma_parts, is_organisation, organisation
from khive_desktop.formats.references.pubmed import whole_pages
from khive_desktop.formats.references.reference import Reference, container_field, page_range, without_blanks
from khive_desktop.formats.references.tagged import Tagged, TaggedFormat, Values
from khive_desktop.formats.references.work_types import entry_type_of_ris

_FIELDS = {
    "shortjournal": ("J2", "JA", "JO", "J1"),
    "shorttitle": ("ST",),
    "series": ("T3",),
    "volume": ("VL",),
    "volumes": ("NV",),
    "number": ("IS", "CP"),
    "edition": ("ET",),
    "publisher": ("PB",),
    "location": ("CY", "PP"),
    "language": ("LA",),
    "library": ("CN",),
    "doi": ("DO", "DI"),
    "note": ("N1",),
    "annotation": ("RN",),
    "file": ("L1",),
    "affiliations": ("AD",),
    "accession_number": ("AN",),
    "database": ("DB",),
}
_AUTHORS = ("AU", "A1")
_DAY = re.compile(r"[0-9]{4}/?[0-9]{2}/?[0-9]{2}")


def _reference(tagged: Tagged) -> Reference:
    values = Values([(tag if tag not in _AUTHORS else "AU", value) for tag, value in tagged])
    word = values.first("TY").upper()
    title = values.first("TI", "T1", "CT", "BT")
    # Most programs say CONF for a paper, and not for the volume that holds it.
    is_paper = word == "CONF" and values.left.keys() & {"AU", "T2", "BT", "C3", "JO"}
    entry_type = entry_type_of_ris("CPAPER" if is_paper else word)
    is_book = word in ("BOOK", "EBOOK", "EDBOOK")
    key = values.first("ID")
    # EndNote's ID is the number of its record.
    fields = {"citation_key": "" if key.isdecimal() else key, "entry_type": entry_type}
    if is_book and "T3" not in values.left:
        fields["series"] = values.first("T2")
    else:
        fields[container_field(entry_type)] = values.first("JF", "T2", "BT", "C3", "JO", "JA", "J2")
    fields["editor"] = names_text(_names(values.all("ED", "A3" if word == "BOOK" and "A3" in values.left else "A2")))
    fields["translator"] = names_text(_names(values.all("A4")))
    fields |= _dates(values)
    fields["pages"] = page_range(whole_pages(values.first("SP")), values.first("EP"))
    fields["document_type" if entry_type in ("article", "inproceedings") else "type"] = values.first("M3")
    numbers = [line for each in values.all("SN") for line in each.split("\n")]
    fields["isbn"] = "; ".join(each for each in numbers if isbns(each))
    fields["issn"] = "; ".join(each for each in numbers if not isbns(each))
    addresses = [line for each in values.all("UR") for line in each.split("\n")]
    fields["url"] = "".join(addresses[:1])
    fields["other_urls"] = " ".join(addresses[1:])
    fields |= without_blanks({name: values.first(*tags) for name, tags in _FIELDS.items()})
    is_from_pubmed = fields.get("database", "").lower() in ("pubmed", "medline") or values.left.get("DP") == ["NLM"]
    if is_from_pubmed and fields.get("accession_number", "").isdecimal():
        fields["pmid"] = fields.pop("accession_number")
        fields.pop("database", None)
    # EndNote keeps there the day on which an article went online.
    if entry_type == "article" and _DAY.fullmatch(fields.get("edition", "")):
        fields["online_date"] = fields.pop("edition")
    authors = _names(values.all("AU"))
    abstract = " ".join(" ".join(values.all("AB") or values.all("N2")).split())
    keywords = distinct(word for each in values.all("KW") for word in re.split("[\n;]", each))
    fields |= values.rest("ris")
    return Reference(key or None, title, authors, abstract, keywords, fields=without_blanks(fields))


def _dates(values: Values) -> dict[str, str]:
    year = values.first("PY", "Y1")
    date = values.first("DA", "Y1")
    # EndNote has the year in one field, and "Mar 5" in the other. Web of Science has the day of the export there.
    candidates = [parse_dates(year), parse_dates(date) or date_of_parts(year, date)]
    dates = [each for each in candidates if each]
    agreeing = [each for each in dates if each[0][0] == dates[0][0][0]]
    best = max(agreeing, key=lambda each: len(each[0]), default=[])
    accessed = values.first("Y2")
    found = {"date": iso_text(best)} if best else {"year": year or date}
    return found | {"urldate": iso_text(parse_dates(accessed)) or accessed}


def _names(values: Iterable[str]) -> list[Name]:
    """One a line. A comma at its end marks an organisation."""
    names = []
    for line in (without_markup(line) for value in values for line in value.split("\n")):
        parts = comma_parts(line)
        is_inverted = len(parts) == 2 and " and " not in line and not is_organisation(line)
        is_marked = line.endswith(",") and parts and not is_inverted and not are_initials(parts[-1])
        if is_marked or (is_organisation(line) and ";" not in line):
            names.append(organisation(", ".join(parts)))
        else:
            names += parse_names(line).names
    return names


RIS = TaggedFormat(
    line=re.compile(r"\s*+([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s|\Z|(?<=\s\s-))(.*)"),
    first="TY",
    reference=_reference,
    when_empty='there are no RIS records, which start with a line such as "TY  - JOUR"',
)
read_ris = RIS.read
