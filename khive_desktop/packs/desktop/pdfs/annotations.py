"""The annotations inside a PDF: they come in as notes, and a copy goes out with the notes in their place."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from khive_desktop.formats.pdf.process import PdfProcess, Source
from khive_desktop.formats.pdf.reading import read_whole
from khive_desktop.formats.pdf.values import Annotation
from khive_desktop.formats.saving import draft_of
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import Highlight, highlight_of
from khive_desktop.model.records import Attachment, Node, is_live
from khive_desktop.packs.desktop.pdfs.highlights import add_highlight
from khive_desktop.store import blobs, pdf_texts, pdfs
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


def source_of(reader: Reader, content_ref: str) -> Source:
    return Source(blobs.known_size(reader, content_ref), partial(blobs.chunk_at, reader, content_ref))


def taken_from(reader: Reader, file: Attachment) -> frozenset[str]:
    """The origins of the file's annotations that are notes, in the trash too, and the ids that name ours in a copy.

    The id counts only for a highlight that is shown in this file: in a second file, the annotation stands for it.
    """
    notes = pdfs.highlights_in(reader, file)
    origins = (each.origin for each in map(highlight_of, notes) if each and each.file == file.content_ref)
    return frozenset(filter(None, [*origins, *(note.id for note in notes)]))


def take_annotations(tx: Transaction, holder: Node, file: Attachment, annotations: Sequence[Annotation]) -> int:
    """Returns how many were new. Those of a copy that was saved from here are not."""
    known = taken_from(tx, file) | {note.id for note in pdfs.highlights_of(tx, holder)}
    new = [each.highlight for each in annotations if known.isdisjoint({each.highlight.origin, each.name})]
    for highlight in new:
        add_highlight(tx, holder, highlight._replace(file=file.content_ref))
    return len(new)


def read_attached(tx: Transaction, process: PdfProcess, holder: Node, file: Attachment) -> None:
    """Indexes a PDF that this step has attached, and takes its annotations, unless it cannot be opened."""
    with suppress(InvalidInput):
        process.open(source_of(tx, file.content_ref))
        reading = read_whole(process, with_annotations=True, progress=partial(tx.progress, f"Reading {file.role}"))
        pdf_texts.add(tx, file.content_ref, reading.pages)
        take_annotations(tx, holder, file, reading.annotations)


def live_highlights(reader: Reader, file: Attachment) -> dict[str, Highlight]:
    """By their notes' ids, in reading order."""
    notes = filter(is_live, pdfs.highlights_in(reader, file))
    found = [(note.id, highlight) for note in notes if (highlight := highlight_of(note))]
    return dict(sorted(found, key=lambda each: each[1].order))


def save_copy(reader: Reader, file: Attachment, path: Path, password: str | None) -> int:
    """Returns how many highlights it has."""
    highlights = live_highlights(reader, file)
    with PdfProcess() as process:
        process.open(source_of(reader, file.content_ref), password, taken_from(reader, file))
        with draft_of(path) as draft, draft.open("wb") as copy:
            process.save(highlights, copy.write)
    return len(highlights)
