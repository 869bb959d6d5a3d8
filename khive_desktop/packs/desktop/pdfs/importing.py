"""Imports PDFs. Each is attached to the one stored document that it is, or else makes a new one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from khive_desktop.formats.pdf.process import PdfProcess, Source
from khive_desktop.formats.pdf.reading import Reading, read_whole
from khive_desktop.formats.pdf.values import Front, NeedsPassword
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, is_live, quoted
from khive_desktop.model.values import new_id
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.pdfs.annotations import take_annotations
from khive_desktop.packs.desktop.pdfs.attaching import attach_stored, opened_pdf
from khive_desktop.packs.desktop.pdfs.identity import Documents, Work
from khive_desktop.store import blobs, pdf_texts, pdfs
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_MOST_DOUBTS = 5


@dataclass
class Taken:
    """What became of one file. `paper` has gained it, and may be one of the `doubted`."""

    path: Path
    fate: Fate = "skipped"
    refusal: InvalidInput | None = None
    paper: Entity | None = None
    doubted: list[Entity] = field(default_factory=list)
    highlights: int = 0
    remarks: list[str] = field(default_factory=list)


def import_pdfs(tx: Transaction, paths: Sequence[Path], floor_bytes: int, *, keep: bool) -> list[Taken]:
    """Unless the step is to `keep` anything, only first pages are read, and no bytes are copied."""
    outcomes = []
    with PdfProcess() as process:
        process.start()
        job = _Import(tx, process, floor_bytes, keep)
        for done, path in enumerate(paths):
            taken = Taken(path)
            try:
                job.take(taken, partial(_report, tx, path, done, len(paths)))
            except InvalidInput as error:
                taken = Taken(path, refusal=error)
            outcomes.append(taken)
    return outcomes


def _report(tx: Transaction, path: Path, done: int, count: int, fraction: float) -> None:
    tx.progress(f"Reading {path.name}", (done + fraction) / count)


class _Import:
    def __init__(self, tx: Transaction, process: PdfProcess, floor_bytes: int, keep: bool) -> None:
        self._tx = tx
        self._process = process
        self._floor_bytes = floor_bytes
        self._keep = keep
        self._documents = Documents(tx, tx.author.namespace)
        self._seen: set[str] = set()

    def take(self, taken: Taken, progress: Callable[[float], None]) -> None:
        tx, path = self._tx, taken.path
        progress(0)
        with opened_pdf(path) as file:
            content_ref = blobs.digest_of(file)
            if content_ref in self._seen or self._is_stored(content_ref):
                taken.fate = "folded" if content_ref in self._seen else "unchanged"
                return
            front, reading = self._read(taken, Source.of_file(file), progress)
            if self._keep:
                content_ref = blobs.put_file(tx, file, path.name, self._floor_bytes)
        self._seen.add(content_ref)
        paper = taken.paper = self._paper_of(Work(path, front), taken)
        self._documents.with_pdf.add(paper.seq)
        if self._keep:
            row = attach_stored(tx, paper, content_ref, path.name)
            pdf_texts.add(tx, content_ref, reading.pages)
            taken.highlights = take_annotations(tx, paper, row, reading.annotations)

    def _is_stored(self, content_ref: str) -> bool:
        tx = self._tx
        held = tx.records(ENTITIES, (row.record_seq for row in pdfs.with_content(tx, content_ref)))
        holders = [entity for entity in held if entity.namespace == tx.author.namespace]
        if holders and not any(map(is_live, holders)):
            raise InvalidInput(f"this PDF is attached to {quoted(holders[0])}, which is in the trash; restore that")
        return bool(holders)

    def _read(self, taken: Taken, source: Source, progress: Callable[[float], None]) -> tuple[Front, Reading]:
        process, name = self._process, taken.path.name
        try:
            process.open(source)
            front = process.front()
        except NeedsPassword:
            taken.remarks.append(f"{name} has a password, which the reader asks for. Its words are not indexed")
            return Front("", "", {}), Reading()
        except InvalidInput as error:
            raise InvalidInput(f"cannot read {name}: {error.reason}", field="paths") from None
        if not self._keep:
            return front, Reading()
        reading = read_whole(process, with_annotations=True, progress=progress)
        if reading.problem:
            taken.remarks.append(f"{name} {reading.problem}")
        elif not any(page.text.strip() for page in reading.pages):
            taken.remarks.append(f"{name} has no text, only pictures, so search cannot find its words")
        return front, reading

    def _paper_of(self, work: Work, taken: Taken) -> Entity:
        tx = self._tx
        sure, doubted = self._documents.fit(work)
        if sure:
            taken.fate = "updated"
            taken.remarks.append(f"{work.path.name} goes with the stored {quoted(sure)}")
            return sure
        paper = Entity(tx.next_seq(ENTITIES), new_id(), tx.author.namespace, "document", work.title, tx.now, tx.now)
        subtype = "paper" if work.dois or work.arxiv_ids else None
        paper = tx.add(paper._replace(entity_type=subtype, properties=work.properties() or None))
        self._documents.add(paper)
        taken.fate, taken.doubted = "added", doubted[:_MOST_DOUBTS]
        return paper
