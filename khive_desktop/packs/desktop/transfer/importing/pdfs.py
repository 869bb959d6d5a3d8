"""Imports PDFs. Each is attached to the one stored document that it is, or else makes a new one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from khive_desktop.formats.pdf.process import PdfProcess, Source
from khive_desktop.formats.pdf.reading import Reading, read_whole
from khive_desktop.formats.pdf.values import Front, NeedsPassword
from khive_desktop.formats.records import Problem
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, Provenance, is_live, quoted
from khive_desktop.model.values import Json, new_id
from khive_desktop.packs.desktop.pdfs.annotations import take_annotations
from khive_desktop.packs.desktop.pdfs.attaching import attach_stored, opened_pdf
from khive_desktop.packs.desktop.pdfs.identity import Documents, Work
from khive_desktop.packs.desktop.transfer.importing.claims import DOUBT_PREFIX, SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.store import blobs, pdf_texts, pdfs
from khive_desktop.store.tables import ENTITIES, PROVENANCE
from khive_desktop.store.transaction import Transaction

_MOST_DOUBTS = 5


def import_pdfs(
    tx: Transaction, paths: Sequence[Path], report: Report, floor_bytes: int, *, is_alone: bool, keep: bool
) -> None:
    """A file that cannot be read is left out and reported, unless it `is_alone` in the import.

    Unless the step is to `keep` anything, only first pages are read, and no bytes are copied.
    """
    with PdfProcess() as process:
        process.start()
        job = _Import(tx, process, report, floor_bytes, keep)
        for done, path in enumerate(paths):
            try:
                job.take(path, partial(_report, tx, path, done, len(paths)))
            except InvalidInput as error:
                if is_alone:
                    raise
                report.skip(Problem(str(path), 1, error.reason, "entities"))


def _report(tx: Transaction, path: Path, done: int, count: int, fraction: float) -> None:
    tx.progress(f"Reading {path.name}", (done + fraction) / count)


class _Import:
    def __init__(self, tx: Transaction, process: PdfProcess, report: Report, floor_bytes: int, keep: bool) -> None:
        self._tx = tx
        self._process = process
        self._report = report
        self._floor_bytes = floor_bytes
        self._keep = keep
        self._documents = Documents(tx, tx.author.namespace)
        self._seen: set[str] = set()

    def take(self, path: Path, progress: Callable[[float], None]) -> None:
        tx = self._tx
        progress(0)
        with opened_pdf(path) as file:
            content_ref = blobs.digest_of(file)
            if self._is_known(content_ref):
                return
            front, reading = self._read(path, Source.of_file(file), progress)
            if self._keep:
                content_ref = blobs.put_file(tx, file, path.name, self._floor_bytes)
        self._seen.add(content_ref)
        paper = self._paper_of(Work(path, front), content_ref)
        self._documents.with_pdf.add(paper.seq)
        self._report.others["PDFs"] += 1
        if self._keep:
            row = attach_stored(tx, paper, content_ref, path.name)
            pdf_texts.add(tx, content_ref, reading.pages)
            self._report.others["highlights"] += take_annotations(tx, paper, row, reading.annotations)

    def _is_known(self, content_ref: str) -> bool:
        tx = self._tx
        if content_ref in self._seen:
            self._report.entities["folded"] += 1
            return True
        held = tx.records(ENTITIES, (row.record_seq for row in pdfs.with_content(tx, content_ref)))
        holders = [entity for entity in held if entity.namespace == tx.author.namespace]
        if holders and not any(map(is_live, holders)):
            raise InvalidInput(f"this PDF is attached to {quoted(holders[0])}, which is in the trash; restore that")
        self._report.entities["unchanged"] += bool(holders)
        return bool(holders)

    def _read(self, path: Path, source: Source, progress: Callable[[float], None]) -> tuple[Front, Reading]:
        process = self._process
        warnings = self._report.warnings
        try:
            process.open(source)
            front = process.front()
        except NeedsPassword:
            warnings.append(f"{path.name} has a password, which the reader asks for. Its words are not indexed")
            return Front("", "", {}), Reading()
        except InvalidInput as error:
            raise InvalidInput(f"cannot read {path.name}: {error.reason}", field="paths") from None
        if not self._keep:
            return front, Reading()
        reading = read_whole(process, with_annotations=True, progress=progress)
        if reading.problem:
            warnings.append(f"{path.name} {reading.problem}")
        elif not any(page.text.strip() for page in reading.pages):
            warnings.append(f"{path.name} has no text, only pictures, so search cannot find its words")
        return front, reading

    def _paper_of(self, work: Work, content_ref: str) -> Entity:
        tx = self._tx
        sure, doubted = self._documents.fit(work)
        if sure:
            self._report.entities["updated"] += 1
            self._report.warnings.append(f"{work.path.name} goes with the stored {quoted(sure)}")
            return sure
        properties = work.properties()
        subtype = "paper" if work.dois or work.arxiv_ids else None
        given: Json = {"kind": "document", "name": work.title, "entity_type": subtype, "properties": properties or None}
        namespace = tx.author.namespace
        paper = tx.add(
            Entity(tx.next_seq(ENTITIES), new_id(), namespace, created_at=tx.now, updated_at=tx.now, **given)
        )
        self._documents.add(paper)
        self._report.entities["added"] += 1
        if doubted:
            claims = {DOUBT_PREFIX + other.id: other.id for other in doubted[:_MOST_DOUBTS]}
            source = f"{SOURCE_PREFIX}{namespace} pdfs"
            fields = {"kind": paper.kind, "name": paper.name}
            tx.add(Provenance(tx.next_seq(PROVENANCE), source, f"{content_ref} {paper.id}", paper.id, fields, claims))
            self._report.note_doubt(work.path, 1, paper, doubted[0])
        return paper
