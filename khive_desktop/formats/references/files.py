"""The PDFs that a reference's `file` field names, as Zotero, JabRef, Mendeley and RIS write it."""

import re
from pathlib import Path
from urllib.parse import unquote

from khive_desktop.model.values import Json

_BETWEEN_FILES = re.compile(r"(?<!\\);")
# A description, the path and a type. The colon of a drive may be escaped, or not.
_TRIPLE = re.compile(r"(?:\\.|[^:\\])*+:(.*?\.pdf):.*", re.IGNORECASE)
_ESCAPED = re.compile(r"\\([:;_&%#\\])")


def named_pdfs(properties: Json) -> list[Path]:
    """A relative one starts at the bibliography's folder, or at one that its program was told of."""
    said = (properties.get(name) for name in ("file", "pdf"))
    entries = (entry.strip() for text in said if isinstance(text, str) for entry in _BETWEEN_FILES.split(text[:20_000]))
    return list(dict.fromkeys(filter(None, map(_path, entries))))


def _path(entry: str) -> Path | None:
    if entry.startswith("file://"):
        return Path(re.sub(r"^file://(localhost)?(/(?=\w:))?", "", unquote(entry))) if _is_pdf(entry) else None
    if triple := _TRIPLE.fullmatch(entry):
        entry = triple[1]
    entry = _ESCAPED.sub(r"\1", entry.replace("$\\backslash$", "").replace("{\\_}", "_"))
    return Path(entry.replace("\\", "/")) if _is_pdf(entry) and "://" not in entry and "\0" not in entry else None


def _is_pdf(text: str) -> bool:
    return text.lower().endswith(".pdf")
