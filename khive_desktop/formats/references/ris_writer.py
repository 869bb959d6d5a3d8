"""Writes papers as RIS."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from khive_desktop.formats.references.dates import Date
from khive_desktop.formats.references.names import Name, parse_name
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.references.stored import write_references
from khive_desktop.formats.references.variables import Variables, full_title, readable_texts, variables_of
from khive_desktop.formats.saving import Written
from khive_desktop.model.records import Edge, Entity

_TAGS = {
    "container-title": "T2",
    "container-title-short": "J2",
    "title-short": "ST",
    "volume": "VL",
    "number-of-volumes": "NV",
    "edition": "ET",
    "publisher": "PB",
    "publisher-place": "CY",
    "genre": "M3",
    "language": "LA",
    "call-number": "CN",
    "ISBN": "SN",
    "ISSN": "SN",
    "DOI": "DO",
    "URL": "UR",
    "note": "N1",
    "annote": "RN",
}
_PAGE_RANGE = re.compile(r"(\w+) ?(?:-+|[–—]) ?(\w+)")


def write_ris(
    path: Path, entities: Sequence[Entity], edges: Sequence[Edge], progress: Written | None = None
) -> tuple[int, int]:
    return write_references(path, entities, edges, progress, lambda references: map(_record, references))


def _record(reference: Reference) -> str:
    lines = (f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in _lines(reference) if value.strip())
    return "".join(lines) + "ER  - \r\n\r\n"


def _lines(reference: Reference) -> Iterator[tuple[str, str]]:
    variables = variables_of(reference)
    texts = readable_texts(variables)
    yield "TY", variables.kind.ris
    yield "ID", reference.key or ""
    yield "TI", full_title(reference, variables)
    yield from (("AU", _name(name)) for name in reference.authors)
    # A book's second author is the editor of its series.
    editor_tag = "A3" if variables.kind.ris == "BOOK" else "A2"
    yield from ((editor_tag, _name(name)) for name in variables.names.get("editor", ()))
    yield from (("A4", _name(name)) for name in variables.names.get("translator", ()))
    yield from _dates(variables)
    yield from ((tag, texts[name]) for name, tag in _TAGS.items() if name in texts)
    is_book = variables.kind.ris in ("BOOK", "EDBOOK") and "container-title" not in texts
    yield "T2" if is_book else "T3", texts.get("collection-title", "")
    yield "IS", texts.get("issue") or texts.get("number", "")
    if pages := _PAGE_RANGE.fullmatch(texts.get("page", "")):
        yield from (("SP", pages[1]), ("EP", pages[2]))
    else:
        yield "SP", texts.get("page", "")
    if "PMID" in texts:
        yield from (("AN", texts["PMID"]), ("DB", "PubMed"))
    yield "L1", variables.others.get("file", "")
    yield "AB", reference.abstract
    yield from (("KW", keyword) for keyword in reference.keywords)


def _dates(variables: Variables) -> Iterator[tuple[str, str]]:
    if issued := variables.dates.get("issued"):
        yield "PY", f"{issued[0][0]:04}"
        if len(issued[0]) > 1:
            yield "DA", _date(issued[0])
    else:
        yield "DA", variables.undated
    if accessed := variables.dates.get("accessed"):
        yield "Y2", _date(accessed[0])


def _date(date: Date) -> str:
    parts = [f"{date[0]:04}", *(f"{part:02}" for part in date[1:]), "", "", ""]
    return "/".join(parts[:4])


def _name(name: Name) -> str:
    """A comma at the end marks an organisation that could be taken for a person."""
    if name.is_organisation:
        return name.family if parse_name(name.family) == name and "," not in name.family else f"{name.family},"
    return name.family_first
