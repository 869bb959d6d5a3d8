"""The verbs with which a person attaches files from the disk, renames and removes attachments, and saves them out."""

import mimetypes
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import Field

from khive_desktop.formats.suffixes import PDF
from khive_desktop.model.attachments import (
    CONTROL_CHARACTER,
    MAX_BLOB_BYTES,
    check_role,
    check_size,
    free_role,
    quoted_role,
)
from khive_desktop.model.errors import Conflict, InvalidInput, KhiveError
from khive_desktop.model.pdfs import HEADER_BYTES, MAX_PDF_BYTES, has_pdf_header
from khive_desktop.model.records import Attachment, Node, counted, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pdfs.verbs import OpeningParams, find_pdf, naming
from khive_desktop.packs.desktop.transfer.exporting.targets import check_not_watched
from khive_desktop.packs.kg.attach import HolderParams, described, find_holder
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath
from khive_desktop.store import attachments, blobs
from khive_desktop.store import file as store_file
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction
from khive_desktop.system.permissions import keep_private

MOST_FILES = 1000


class AttachFilesParams(HolderParams):
    paths: list[DiskPath] = Field(min_length=1, max_length=MOST_FILES)
    """The files, of at most 64 MiB each, or 1 GiB for a PDF. They are copied into the store."""


class RoleParams(HolderParams):
    role: str
    """The attachment's role."""


class RenameParams(RoleParams):
    name: str
    """Its new role, which the record must not have yet."""


class SaveParams(RoleParams):
    path: DiskPath
    """The file to write. It is not encrypted."""


class SavePdfParams(OpeningParams):
    path: DiskPath
    """The file to write. It is not encrypted, unless the PDF has a password."""


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], bool]]:
    """Also tells whether it is a PDF."""
    try:
        if store_file.is_part_of_a_store(path):
            raise InvalidInput(f"{path.name} is a store, or part of one, and cannot be attached", field="paths")
        size = path.stat().st_size
        if not path.is_file():
            raise InvalidInput(f"{path.name} is a folder or a device; only files can be attached", field="paths")
        with path.open("rb") as file:
            is_pdf = path.suffix.lower() == PDF and has_pdf_header(file.read(HEADER_BYTES))
            check_size(size, path.name, "paths", MAX_PDF_BYTES if is_pdf else MAX_BLOB_BYTES)
            yield file, is_pdf
    except (OSError, ValueError, RuntimeError) as error:
        raise InvalidInput(f"cannot read {path}: {getattr(error, 'strerror', error)}", field="paths") from error


def _read_pdfs(tx: Transaction, node: Node, rows: list[Attachment]) -> None:
    from khive_desktop.formats.pdf.process import PdfProcess
    from khive_desktop.packs.desktop.pdfs.annotations import read_attached

    with PdfProcess() as process:
        for row in rows:
            read_attached(tx, process, node, row)


def _media_type(path: Path) -> str | None:
    media_type, packing = mimetypes.guess_type(path)
    return None if packing else media_type


@verb("desktop.attach_files", "Commissive")
async def attach_files(call: Call, params: AttachFilesParams) -> Json:
    """Attaches files, all or none, each under its name. Nothing is replaced: a name that is taken gets a number."""
    files = call.runtime.attachments()
    paths = [Path(name) for name in params.paths]

    def run(tx: Transaction) -> Json:
        node = find_holder(tx, call.runtime.ontology, params.id)
        for path in paths:
            with _opened(path):
                pass
        held = attachments.by_role(tx, node.seq)
        rows = []
        new_pdfs: list[Attachment] = []
        for done, path in enumerate(paths):
            tx.progress(f"Attaching {path.name}", done / len(paths))
            with _opened(path) as (file, is_pdf):
                content_ref = blobs.put_file(tx, file, path.name, files.floor_bytes)
            role = CONTROL_CHARACTER.sub(" ", path.name)
            if role not in held or held[role].content_ref != content_ref:
                role = free_role(role, held)
                held[role], _ = attachments.attach(tx, node, role, content_ref, _media_type(path))
                new_pdfs += [held[role]] if is_pdf else []
            rows.append(held[role])
        _read_pdfs(tx, node, new_pdfs)
        subject = quoted_role(rows[0].role) if len(rows) == 1 else counted(len(rows), "file")
        tx.name = f"Attach {subject} to {quoted(node)}"
        return {"id": node.id, "attachments": [described(row) for row in rows]}

    return await call.write(run)


@verb("desktop.rename_attachment", "Declaration")
async def rename_attachment(call: Call, params: RenameParams) -> Json:
    """Gives an attachment another role."""

    def run(tx: Transaction) -> Json:
        node = find_holder(tx, call.runtime.ontology, params.id)
        row = attachments.existing(tx, node.seq, params.role)
        name = check_role(params.name, "name")
        if attachments.with_role(tx, node.seq, name) not in (None, row):
            raise Conflict(f"another attachment is called {quoted_role(name)}", reason="role_taken", field="name")
        tx.name = f"Rename {quoted_role(row.role)} of {quoted(node)} to {quoted_role(name)}"
        return {"id": node.id} | described(tx.save(row, row._replace(role=name)))

    return await call.write(run)


@verb("desktop.detach", "Declaration")
async def detach(call: Call, params: RoleParams) -> Json:
    """Removes an attachment. Its bytes stay in the store, for undo, until the record is erased for good."""

    def run(tx: Transaction) -> Json:
        node = find_holder(tx, call.runtime.ontology, params.id)
        tx.remove_all([row := attachments.existing(tx, node.seq, params.role)])
        tx.name = f"Remove {quoted_role(row.role)} from {quoted(node)}"
        return {"id": node.id} | described(row)

    return await call.write(run)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    """Straight to its place, where only its owner can read it: a draft would be a second plain copy."""
    try:
        file = open(path, "wb", buffering=0, opener=partial(os.open, mode=0o600))  # noqa: SIM115
        try:
            with file:
                keep_private(path)
                for content in chunks:
                    rest = memoryview(content)
                    while rest:
                        rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
        except (OSError, KhiveError):
            path.unlink()
            raise
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}", field="path") from error


@verb("desktop.save_attachment", "Directive")
async def save_attachment(call: Call, params: SaveParams) -> Json:
    """Writes an attachment to a file, unencrypted."""
    path = Path(params.path)

    def save(reader: Reader) -> Attachment:
        store_file.check_export_target(path)
        check_not_watched(reader, path)
        row = attachments.existing(reader, find_holder(reader, call.runtime.ontology, params.id).seq, params.role)
        # Its digest is checked before a file that is there already is written over.
        deque(blobs.chunks(reader, row.content_ref), maxlen=0)
        _write(path, blobs.chunks(reader, row.content_ref))
        return row

    row = await call.read(save)
    return {"path": str(path), "size": row.size_bytes, "encrypted": False}


@verb("desktop.save_pdf", "Directive")
async def save_pdf(call: Call, params: SavePdfParams) -> Json:
    """Writes a copy of a record's PDF with its highlights and comments inside, for any other reader."""
    from khive_desktop.packs.desktop.pdfs.annotations import save_copy

    path = Path(params.path)

    def save(reader: Reader) -> int:
        store_file.check_export_target(path)
        check_not_watched(reader, path)
        _, file = find_pdf(call, params, reader)
        with naming(file):
            return save_copy(reader, file, path, params.password)

    return {"path": str(path), "highlights": await call.read(save), "encrypted": False}


HANDLERS = (attach_files, rename_attachment, detach, save_attachment, save_pdf)
