"""Zotero's PDFs. They are copied first, in short writes that change no record, and then attached in the one step.

So gigabytes neither hold up the user's writes nor pile up in the log, and a copy that was stopped goes on where it was.
A file whose size and time are as before is not opened.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.records import reported
from khive_desktop.formats.zotero import files, places
from khive_desktop.formats.zotero.items import Item
from khive_desktop.model.attachments import check_size
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import highlight_of
from khive_desktop.model.pdfs import MAX_PDF_BYTES
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.packs.desktop.pdfs.attaching import attach_stored, opened_pdf
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger, digest_of, key_of
from khive_desktop.store import attachments, blobs, folders
from khive_desktop.store.folders import SeenFile
from khive_desktop.store.transaction import Transaction

_BATCH_BYTES = 16 * 2**20
_BATCH_FILES = 200


class Pdf(NamedTuple):
    key: str
    #: The address of the item that it belongs to.
    paper: str
    path: Path
    size: int
    stamp: str


def _copies_of(library: Folder) -> str:
    """Under this, `folder_files` has the content_ref of each copy that is not attached yet, or "" if it failed.

    It goes by the path, since a library whose first reading was stopped has not kept its id.
    """
    return f"copies {digest_of(library.path)}"


def in_batches(pdfs: Sequence[Pdf]) -> Iterator[list[Pdf]]:
    batch: list[Pdf] = []
    for pdf in pdfs:
        batch.append(pdf)
        if len(batch) == _BATCH_FILES or sum(each.size for each in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def copy_pdfs(tx: Transaction, library: Folder, pdfs: Sequence[Pdf], floor_bytes: int) -> dict[str, str]:
    """Returns, by their keys, why some could not be copied."""
    copies, failures = {}, {}
    for pdf in pdfs:
        try:
            with opened_pdf(pdf.path) as file:
                copies[pdf.key] = SeenFile(pdf.stamp, blobs.put_file(tx, file, pdf.path.name, floor_bytes), [])
        except InvalidInput as error:
            copies[pdf.key] = SeenFile(pdf.stamp, "", [])
            failures[pdf.key] = error.reason
    folders.note_files(tx, _copies_of(library), copies, ())
    return failures


class LibraryFiles:
    def __init__(self, tx: Transaction, ledger: Ledger, library: Folder) -> None:
        self._tx = tx
        self._library = library
        self._ledger = ledger
        self._copies = folders.seen_files(tx, _copies_of(library))
        self._changed: list[Pdf] = []
        #: A file's name, and what is wrong.
        self.problems: list[tuple[str, str]] = []
        self.others = 0
        self.attached = 0

    def look(self, items: Mapping[str, Item], papers: Container[str]) -> None:
        """At the files of these `papers`. One that is away stays as it is in the store."""
        ledger = self._ledger
        folder = Path(self._library.path)
        base = places.base_folder(folder)
        for item in items.values():
            paper = item.parent or item.address
            if not (item.file and item.file.path and paper in papers):
                continue
            if not files.is_pdf(item.file):
                self.others += 1
                continue
            ledger.present.add(key := key_of("file", item.address))
            try:
                pdf = _found(key, paper, files.path_of(item, item.file, folder, base))
            except InvalidInput as error:
                self.problems.append((files.file_name(item.file), error.reason))
                continue
            row = ledger.rows.get(key)
            if not (row and (row.fields.get("stamp"), row.entity_id) == (pdf.stamp, ledger.paper_id(paper))):
                self._changed.append(pdf)

    def to_copy(self, *, retries: bool) -> list[Pdf]:
        """With `retries`, also those that could not be copied before, and are as they were."""
        return [pdf for pdf in self._changed if not self._content_of(pdf) and (retries or not self._has_failed(pdf))]

    def _has_failed(self, pdf: Pdf) -> bool:
        return self._copies.get(pdf.key) == SeenFile(pdf.stamp, "", [])

    def _content_of(self, pdf: Pdf) -> str | None:
        copy, row = self._copies.get(pdf.key), self._ledger.rows.get(pdf.key)
        content_ref = copy.digest if copy and copy.stamp == pdf.stamp else None
        if row and row.fields.get("stamp") == pdf.stamp:
            content_ref = str(row.fields.get("content_ref"))
        return content_ref if content_ref and blobs.size_of(self._tx, content_ref) is not None else None

    def attach(self, failures: Mapping[str, str]) -> None:
        """`failures` say why the files that were just tried could not be copied."""
        ledger = self._ledger
        ours = {_holding(row) for row in ledger.of_sort("file") if "found" not in row.fields}
        new: list[tuple[Pdf, Entity]] = []
        replaced: list[Provenance] = []
        for pdf in self._changed:
            content_ref, paper_id = self._content_of(pdf), ledger.paper_id(pdf.paper)
            if self._has_failed(pdf):
                self.problems.append((pdf.path.name, failures.get(pdf.key, "it is not a PDF, or cannot be read")))
            elif content_ref and paper_id and (paper := ledger.live_paper(paper_id)):
                row = ledger.rows.get(pdf.key)
                fields = {"stamp": pdf.stamp, "content_ref": content_ref}
                # If only its time has changed, and the user has removed it here, it stays so.
                if row and _holding(row) == (paper_id, content_ref):
                    fields = row.fields | fields
                else:
                    new.append((pdf, paper))
                    replaced += [row] if row else []
                ledger.put(pdf.key, paper_id, fields, "")
        self._detach(replaced)
        for pdf, paper in reported(new, len(new), partial(self._tx.progress, "Attaching PDFs"), every=500):
            row = ledger.rows[pdf.key]
            if attach_stored(self._tx, paper, row.fields["content_ref"], pdf.path.name).created_at == self._tx.now:
                self.attached += 1
            elif _holding(row) not in ours:
                row.fields["found"] = True
        used = [key for key, copy in self._copies.items() if copy.digest and key in ledger.rows]
        folders.note_files(self._tx, _copies_of(self._library), {}, used)

    def take_away(self) -> None:
        """The files that have left an item which stays. Those of one that has left go or stay with its paper."""
        ledger = self._ledger
        papers = {row.entity_id for row in ledger.of_sort("paper") if row.key in ledger.present}
        leaving = [row for row in ledger.absent("file") if row.entity_id in papers]
        for row in leaving:
            ledger.drop(row)
        self._detach(leaving)

    def _detach(self, rows: Sequence[Provenance]) -> None:
        """Not one that the user has marked, or that another of the item's attachments gives too."""
        tx = self._tx
        ledger = self._ledger
        if not rows:
            return
        given = set(map(_holding, ledger.of_sort("file")))
        our_notes = {row.entity_id for row in ledger.of_sort("note")}
        for row in rows:
            paper, content_ref = ledger.live_paper(row.entity_id), str(row.fields.get("content_ref"))
            if paper is None or "found" in row.fields or _holding(row) in given:
                continue
            around = tx.ends_of(filter(is_live, tx.edges_touching([paper.seq]))).values()
            marks = (highlight_of(each) for each in around if is_live(each) and each.id not in our_notes)
            if not any(mark and mark.file == content_ref for mark in marks):
                held = attachments.of_records(tx, [paper.seq])
                tx.remove_all([each for each in held if each.content_ref == content_ref])


def _holding(row: Provenance) -> tuple[str, str]:
    return row.entity_id, str(row.fields.get("content_ref"))


def _found(key: str, paper: str, path: Path) -> Pdf:
    try:
        status = path.stat()
    except FileNotFoundError:
        raise InvalidInput(f"it is not in {path.parent}; Zotero may not have downloaded it") from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"it cannot be read: {getattr(error, 'strerror', error)}") from None
    check_size(status.st_size, "it", "path", MAX_PDF_BYTES)
    return Pdf(key, paper, path, status.st_size, f"{status.st_size} {status.st_mtime_ns}")
