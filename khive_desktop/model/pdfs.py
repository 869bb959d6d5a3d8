"""How a PDF is told from other attachments, its limits, and the links that lead into one."""

import re
from typing import NamedTuple

from khive_desktop.model.records import Attachment

PDF_TYPE = "application/pdf"
MAX_PDF_BYTES = 2**30
MAX_PDF_PAGES = 20_000
#: Readers look this far for the header, since mailers and servers put things before it.
HEADER_BYTES = 1024

_LINK = re.compile(r"khive://pdf/([0-9a-f-]{36})(?:\?page=([0-9]{1,6}))?")


def has_pdf_header(start: bytes) -> bool:
    return b"%PDF-" in start[:HEADER_BYTES]


def is_pdf(row: Attachment) -> bool:
    """By what it is said to be."""
    return row.media_type == PDF_TYPE or row.role.lower().endswith(".pdf")


class PdfPlace(NamedTuple):
    """Where to open a PDF. `record` is the seq or id of a highlight, or of a record with a PDF attached.

    Pages count from 1; with 0 it opens where it was left. `sought` words are marked. `file` is a content_ref, for a
    record with several PDFs.
    """

    record: int | str
    page: int = 0
    sought: str = ""
    file: str = ""


def pdf_address(record_id: str, page: int = 0) -> str:
    """For a Markdown link. A highlight's has its page too, for a person who reads the file elsewhere."""
    return f"khive://pdf/{record_id}" + (f"?page={page}" if page else "")


def place_at(address: str) -> PdfPlace | None:
    found = _LINK.fullmatch(address.strip())
    return PdfPlace(found[1], int(found[2] or 0)) if found else None
