"""The verbs of the PDF reader. What parses a file is imported when it is first needed."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import Field

from khive_desktop.model.attachments import quoted_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import COLOURS, HEX_COLOUR, Box, Highlight, Style, highlight_of
from khive_desktop.model.records import Attachment, Node, counted, quoted, shortened, to_json
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pdfs.highlights import add_highlight, change_highlight
from khive_desktop.packs.kg.attach import HolderParams, find_holder
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store import pdfs
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction

_MOST_BOXES = 2000


class PdfParams(HolderParams):
    role: str | None = None
    """Which of the record's PDFs. By default its first."""


class HighlightParams(PdfParams):
    boxes: list[list[float]] = Field(min_length=1, max_length=_MOST_BOXES)
    """For each line `[page, left, bottom, right, top]`, in the PDF's own points. Pages count from 1."""
    quote: str = ""
    """The marked words."""
    comment: str = ""
    """What you have to say of them."""
    colour: str = "yellow"
    """Yellow, red, green, blue, purple, magenta, orange, grey or `#rrggbb`."""
    style: Style = "highlight"
    """A `note` is a sticky note, and an `area` a frame."""
    label: str = ""
    """The page's printed number, where that differs."""
    offset: int = Field(0, ge=0)
    """How many characters come before it on the page, for the reading order."""


class ChangeParams(Params):
    id: str
    """The highlight."""
    comment: str | None = None
    """Replaces its comment."""
    colour: str | None = None
    """As for `desktop.highlight`."""
    style: Style | None = None
    """As for `desktop.highlight`."""


class OpeningParams(PdfParams):
    password: str | None = None
    """If the PDF has one. It is not stored."""


class NamedParams(Params):
    ids: list[str] | None = None
    """The papers. By default all that have no PDF."""
    folder: DiskPath | None = None
    """Where to look for those with a relative path, or one of another machine."""


def find_pdf(call: Call, params: PdfParams, reader: Reader) -> tuple[Node, Attachment]:
    node = find_holder(reader, call.runtime.ontology, params.id)
    for file in pdfs.of_record(reader, node.seq):
        if params.role in (None, file.role):
            return node, file
    which = f" called {quoted_role(params.role)}" if params.role else ""
    raise InvalidInput(f"{quoted(node)} has no PDF{which}", field="role" if params.role else "id")


def _checked_colour(colour: str) -> str:
    if colour.lower() not in COLOURS and not HEX_COLOUR.fullmatch(colour.lower()):
        raise InvalidInput(f"a colour is one of {', '.join(COLOURS)}, or is written #rrggbb", field="colour")
    return colour.lower()


def _checked_box(given: list[float]) -> Box:
    if len(given) != len(Box._fields) or not (box := Box(int(given[0]), *given[1:])).is_sound:
        raise InvalidInput("a box is [page, left, bottom, right, top], and pages count from 1", field="boxes")
    return box


@contextmanager
def naming(file: Attachment) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        if "field" in error.details:
            raise
        raise InvalidInput(f"cannot read {quoted_role(file.role)}: {error.reason}") from None


@verb("desktop.highlight", "Commissive")
async def highlight(call: Call, params: HighlightParams) -> Json:
    """Marks a place in a record's PDF, as a note that annotates the record."""
    boxes = tuple(map(_checked_box, params.boxes))
    colour = _checked_colour(params.colour)

    def run(tx: Transaction) -> Json:
        node, file = find_pdf(call, params, tx)
        new = Highlight(file.content_ref, boxes, params.quote, params.comment, colour, params.style, params.label)
        note = add_highlight(tx, node, new._replace(offset=params.offset))
        tx.name = (
            f"Highlight “{shortened(new.quote)}”" if new.quote else f"Mark page {new.printed_page} of {quoted(node)}"
        )
        return to_json(note)

    return await call.write(run)


@verb("desktop.change_highlight", "Declaration")
async def change(call: Call, params: ChangeParams) -> Json:
    """Changes a highlight's comment, colour or style. Its words and its place stay."""
    changes = params.model_dump(exclude={"id"}, exclude_none=True)
    if params.colour is not None:
        changes["colour"] = _checked_colour(params.colour)

    def run(tx: Transaction) -> Json:
        note = tx.find_live(params.id, [NOTES])
        if (old := highlight_of(note)) is None:
            raise InvalidInput(f"{quoted(note)} is not a highlight", field="id")
        subject = f"“{shortened(old.quote)}”" if old.quote else f"page {old.printed_page}"
        tx.name = f"Comment on {subject}" if "comment" in changes else f"Change the highlight of {subject}"
        return to_json(change_highlight(tx, note, old._replace(**changes)))

    return await call.write(run)


@verb("desktop.take_annotations", "Commissive")
async def take(call: Call, params: OpeningParams) -> Json:
    """Makes notes of the highlights, underlines, squiggles, strike-outs and sticky notes inside an attached PDF."""
    from khive_desktop.formats.pdf.process import PdfProcess
    from khive_desktop.formats.pdf.reading import Reading, read_whole
    from khive_desktop.packs.desktop.pdfs.annotations import take_annotations
    from khive_desktop.runtime.pdf_index import stored_source

    _, file = await call.read(partial(find_pdf, call, params))

    def read() -> Reading:
        with naming(file), PdfProcess() as process:
            process.open(stored_source(call.runtime.store, file.content_ref), params.password)
            return read_whole(process, with_annotations=True)

    reading = await asyncio.to_thread(read)

    def run(tx: Transaction) -> Json:
        node = find_holder(tx, call.runtime.ontology, params.id)
        added = take_annotations(tx, node, file, reading.annotations)
        tx.name = f"Take {counted(added, 'annotation')} from {quoted_role(file.role)}"
        return {"added": added} | ({"warnings": [f"{file.role} {reading.problem}"]} if reading.problem else {})

    return await call.write(run)


@verb("desktop.attach_named_pdfs", "Commissive")
async def attach_named_pdfs(call: Call, params: NamedParams) -> Json:
    """Attaches the PDFs that papers name in their `file` property, and lists those that are not there."""
    from khive_desktop.packs.desktop.pdfs.named import attach_named

    floor_bytes = call.runtime.attachments().floor_bytes

    def run(tx: Transaction) -> Json:
        papers = None if params.ids is None else [tx.find_live(each, [ENTITIES]) for each in params.ids]
        return attach_named(tx, papers, Path(params.folder) if params.folder else None, floor_bytes)

    return await call.write(run)


HANDLERS = (highlight, change, take, attach_named_pdfs)
