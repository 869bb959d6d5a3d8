"""The PDFs of records, their highlights, and where each was left."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import NotFound
from khive_desktop.model.highlights import Highlight, highlight_of
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import Attachment, Entity, Node, Note, is_live, quoted, tags_of
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pdfs import named
from khive_desktop.packs.desktop.pdfs.annotations import taken_from
from khive_desktop.store import pdfs
from khive_desktop.store.pdfs import Position as Position
from khive_desktop.store.reader import NODE_TABLES, Reader
from khive_desktop.store.tables import ATTACHMENTS


class Pdf(NamedTuple):
    file: Attachment
    holder: Node


class Mark(NamedTuple):
    """A highlight and its note."""

    seq: int
    id: str
    highlight: Highlight
    tags: list[str]


class Marked(NamedTuple):
    """`marks` are in reading order. `taken` names those of the file's own annotations that are not to be drawn."""

    pdf: Pdf
    marks: list[Mark]
    taken: frozenset[str]


class Arrival(NamedTuple):
    """`mark` is the seq of the highlight that was asked for."""

    marked: Marked
    position: Position
    mark: int | None


class Offered(NamedTuple):
    """For the inspector: a record's PDFs, or the one that it is a highlight in, and those that it names."""

    files: list[Attachment]
    highlight: Highlight | None
    named: list[Path]


def _marked(reader: Reader, file: Attachment) -> Marked:
    holder = reader.find(file.record_uuid, NODE_TABLES)
    if not is_live(holder):
        raise NotFound(f"{quoted(holder)} is in the trash")
    notes = filter(is_live, pdfs.highlights_in(reader, file))
    marks = [Mark(note.seq, note.id, found, tags_of(note)) for note in notes if (found := highlight_of(note))]
    marks.sort(key=lambda mark: mark.highlight.order)
    return Marked(Pdf(file, holder), marks, taken_from(reader, file))


def _arrival(reader: Reader, place: PdfPlace) -> Arrival:
    try:
        record = (
            reader.record(place.record) if isinstance(place.record, int) else reader.find(place.record, NODE_TABLES)
        )
    except NotFound:
        record = None
    if isinstance(record, Entity):
        record = reader.survivor(record)[0]
    if not isinstance(record, Node):
        raise NotFound("the PDF that this leads to is not in this store")
    file = pdfs.file_of(reader, record) if isinstance(record, Note) else None
    files = [file] if file else pdfs.of_record(reader, record.seq)
    if not files:
        raise NotFound(f"{quoted(record)} has no PDF")
    chosen = next((each for each in files if each.content_ref == place.file), files[0])
    return Arrival(_marked(reader, chosen), pdfs.position_in(reader, chosen.content_ref), record.seq if file else None)


async def arrive_at(core: Core, place: PdfPlace) -> Arrival:
    return await core.read(partial(_arrival, place=place))


async def read_again(core: Core, pdf: Pdf) -> Marked | None:
    """None if it has been removed, or its record has. After a merge it is the survivor's."""

    def read(reader: Reader) -> Marked | None:
        holder = reader.record(pdf.holder.seq)
        survivor = reader.survivor(holder)[0] if isinstance(holder, Entity) else None
        files = [
            *reader.records(ATTACHMENTS, [pdf.file.seq]),
            *(pdfs.of_record(reader, survivor.seq) if survivor else ()),
        ]
        file = next((each for each in files if each.content_ref == pdf.file.content_ref), None)
        return _marked(reader, file) if file else None

    try:
        return await core.read(read)
    except NotFound:
        return None


async def latest(core: Core, limit: int) -> list[Pdf]:
    """Those that were read or attached last come first."""

    def read(reader: Reader) -> list[Pdf]:
        files = pdfs.latest(reader, limit)
        holders = reader.endpoints({file.record_seq for file in files})
        return [Pdf(file, holder) for file in files if isinstance(holder := holders[file.record_seq], Node)]

    return await core.read(read)


async def holders(core: Core) -> set[int]:
    """The seqs of the records that have a PDF."""
    return await core.read(pdfs.holders)


async def last_read(core: Core) -> PdfPlace | None:
    def read(reader: Reader) -> PdfPlace | None:
        files = (each for each in pdfs.latest(reader, 1) if pdfs.has_been_read(reader, each.content_ref))
        return next((PdfPlace(each.record_seq, file=each.content_ref) for each in files), None)

    return await core.read(read)


async def offered(core: Core, node: Node) -> Offered:
    def read(reader: Reader) -> Offered:
        if isinstance(node, Note) and (file := pdfs.file_of(reader, node)):
            return Offered([file], highlight_of(node), [])
        files = pdfs.of_record(reader, node.seq)
        lacking = named.lacking(reader, [node]) if isinstance(node, Entity) and not files else []
        return Offered(files, None, [path for _, path in lacking])

    return await core.read(read)


async def keep_position(core: Core, pdf: Pdf, position: Position) -> None:
    await core.remember(partial(pdfs.keep_position, file=pdf.file, position=position))


def _of(pdf: Pdf) -> Json:
    return {"id": pdf.holder.id, "role": pdf.file.role}


async def add_highlight(core: Core, pdf: Pdf, highlight: Highlight) -> str:
    """Returns the note's id."""
    fields = {name: getattr(highlight, name) for name in ("quote", "colour", "style", "label", "offset")}
    note = await core.do("desktop.highlight", **_of(pdf), boxes=list(map(list, highlight.boxes)), **fields)
    return str(note["id"])


def change_highlight(core: Core, mark: Mark, **changes: str) -> Awaitable[object]:
    return core.do("desktop.change_highlight", id=mark.id, **changes)


def take_annotations(core: Core, pdf: Pdf, password: str | None) -> Awaitable[object]:
    return core.do("desktop.take_annotations", **_of(pdf), password=password)


def save_copy(core: Core, pdf: Pdf, path: Path, password: str | None) -> Awaitable[object]:
    return core.do("desktop.save_pdf", **_of(pdf), path=str(path), password=password)


async def attach_named(core: Core, ids: list[str] | None, folder: Path | None) -> tuple[int, list[str]]:
    """How many were attached, and why each of the others was not."""
    reply = await core.do("desktop.attach_named_pdfs", ids=ids, folder=str(folder) if folder else None)
    return reply["attached"], [each["reason"] for each in reply["problems"]]


async def count_named(core: Core) -> int:
    return len(await core.read(named.lacking))


def start_indexing(core: Core, on_progress: Callable[[], object]) -> None:
    core.registry.pdf_index.progressed.connect(on_progress)
    core.registry.pdf_index.start()


def stop_indexing(core: Core) -> None:
    core.registry.pdf_index.close()


def waiting_for_index(core: Core) -> int:
    return core.registry.pdf_index.waiting
