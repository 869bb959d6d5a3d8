"""Tells a bibliography by the start of its text, since databases save several formats as `.txt`."""

import re

_RIS = re.compile(r"(?:\A|[\r\n])TY  ?- ?[A-Za-z]+ *[\r\n]+[A-Z][A-Z0-9]  ?-")
_PUBMED = re.compile(r"\s*PMID- ?[0-9]+ *[\r\n]")
_WEB_OF_SCIENCE = re.compile(r"\s*(?:FN [^\r\n]*[\r\n]+VR [0-9.]+\s+)?PT [A-Z] *[\r\n]")
_BIBTEX = re.compile(r"(?:\A|[\r\n])@[A-Za-z]+ ?\{[^\r\n=]{0,200},\s{0,100}[\w-]+ *= *[{\"]")


def is_ris(start: str) -> bool:
    return _RIS.search(start) is not None


def is_pubmed(start: str) -> bool:
    return _PUBMED.match(start) is not None


def is_web_of_science(start: str) -> bool:
    return _WEB_OF_SCIENCE.match(start) is not None


def is_bibtex(start: str) -> bool:
    return _BIBTEX.search(start) is not None
