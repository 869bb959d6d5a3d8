"""Attaches a PDF from the disk, a chunk at a time. It is not parsed here: the index finds it by itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from khive_desktop.model.attachments import CONTROL_CHARACTER, check_size, free_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pdfs import HEADER_BYTES, MAX_PDF_BYTES, PDF_TYPE, has_pdf_header
from khive_desktop.model.records import Attachment, Node
from khive_desktop.model.values import SURROGATE
from khive_desktop.store import attachments, blobs
from khive_desktop.store import file as store_file
from khive_desktop.store.transaction import Transaction


@contextmanager
def opened_pdf(path: Path) -> Iterator[IO[bytes]]:
    try:
        if store_file.is_part_of_a_store(path) or not path.is_file():
            raise InvalidInput(f"there is no PDF at {path}", field="paths")
        check_size(path.stat().st_size, path.name, "paths", MAX_PDF_BYTES)
        with path.open("rb") as file:
            if not has_pdf_header(start := file.read(HEADER_BYTES)):
                cause = "a web page" if b"<html" in start.lower() else "something else" if start else "empty"
                raise InvalidInput(f"{path.name} is not a PDF: it is {cause}", field="paths")
            yield file
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot read {path}: {getattr(error, 'strerror', error)}", field="paths") from error


def attach_stored(tx: Transaction, node: Node, content_ref: str, name: str) -> Attachment:
    """A record that has these bytes already, under any name, is left as it is. A name that is taken gets a number."""
    held = attachments.by_role(tx, node.seq)
    if same := next((row for row in held.values() if row.content_ref == content_ref), None):
        return same
    role = free_role(SURROGATE.sub("\ufffd", CONTROL_CHARACTER.sub(" ", name)), held)
    return attachments.attach(tx, node, role, content_ref, PDF_TYPE)[0]


def attach_pdf(tx: Transaction, node: Node, path: Path, floor_bytes: int) -> Attachment:
    """Under the file's name. Raises `InvalidInput` for what cannot be read, is no PDF or is too large."""
    with opened_pdf(path) as file:
        return attach_stored(tx, node, blobs.put_file(tx, file, path.name, floor_bytes), path.name)
