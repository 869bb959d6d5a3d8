"""The identifiers of a published work, each in one spelling."""

import re
from urllib.parse import unquote

from khive_desktop.model.values import Json

_DOI = re.compile(r"10(?:\.[0-9]{1,12}){0,5}/\S+")
_PMID = re.compile(r"(?:^PMID: ?|pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/)([0-9]{1,9})\b", re.MULTILINE)
_ARXIV = re.compile(
    r"arxiv(?:: ?|\.org/(?:abs|pdf)/|\.)([0-9]{4}\.[0-9]{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/[0-9]{7})", re.IGNORECASE
)
_ISBN = re.compile(r"(?<![0-9])(?:97[89][0-9]{10}|[0-9]{9}[0-9X])(?![0-9])")


def bare_doi(text: str) -> str | None:
    """In lower case, and without `doi:` or a resolver's address."""
    found = _DOI.search(unquote(text) if "://" in text else text)
    return found[0].lower() if found else None


def identifiers(properties: Json) -> dict[str, str]:
    """Those of `doi`, `pmid`, `arxiv` and `isbn` that a paper's properties hold, under whichever name."""
    said = {name.lower(): str(value) for name, value in properties.items() if isinstance(value, str | int)}
    archive = said.get("eprinttype") or said.get("archiveprefix", "")
    found = {
        "doi": bare_doi(said.get("doi", "")),
        "pmid": pmid_of(said),
        "arxiv": _arxiv(said, archive.lower()),
        "isbn": next(iter(isbns(said.get("isbn", ""))), None),
    }
    return {name: value for name, value in found.items() if value}


def isbns(text: str) -> list[str]:
    """Each with 13 digits."""
    found = _ISBN.findall(text.upper().replace("-", "").replace("–", ""))
    return [each if len(each) == 13 else _with_check_digit(f"978{each[:9]}") for each in found]


def _with_check_digit(digits: str) -> str:
    total = sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))
    return f"{digits}{-total % 10}"


def has_right_check_digit(number: str) -> bool:
    """Of an ISBN or an ISSN."""
    digits = number.replace("-", "").upper()
    if len(digits) == 13:
        return digits == _with_check_digit(digits[:12])
    values = [10 if digit == "X" else int(digit) for digit in reversed(digits)]
    return sum(place * value for place, value in enumerate(values, 1)) % 11 == 0


def pmid_of(properties: Json) -> str | None:
    is_eprint = str(properties.get("eprinttype")).lower() in ("pubmed", "pmid")
    number = str(properties.get("pmid") or properties.get("pubmed_id") or (is_eprint and properties.get("eprint")))
    if number.isdecimal():
        return number
    found = _PMID.search(f"{properties.get('note', '')}\n{properties.get('url', '')}")
    return found[1] if found else None


def _arxiv(said: dict[str, str], archive: str) -> str | None:
    eprint = said.get("eprint", "") if archive in ("arxiv", "") else ""
    places = [f"arxiv:{said.get('arxiv') or said.get('arxivid') or eprint}"]
    places += [said.get(name, "") for name in ("source", "url", "doi", "venue", "number")]
    found = _ARXIV.search("\n".join(places))
    return found[1].lower() if found else None
