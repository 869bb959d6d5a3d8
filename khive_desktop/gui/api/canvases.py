"""A view on its way to or from a JSON Canvas."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats import json_canvas
from khive_desktop.formats.json_canvas import MOST_ARROWS, MOST_CARDS, SUFFIX, Arrow, Board
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.pictures import save_export
from khive_desktop.model.markings import Marking
from khive_desktop.model.records import Entity, Note
from khive_desktop.packs.desktop.pages.reading import pages_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES

__all__ = ["MOST_ARROWS", "MOST_CARDS", "SUFFIX"]

Point = tuple[float, float]


class Spot(NamedTuple):
    seq: int
    centre: Point
    colour: str


class Line(NamedTuple):
    """Its ends are seqs of nodes."""

    seq: int
    source: int
    target: int
    label: str
    is_mutual: bool


class Imported(NamedTuple):
    view: int
    places: dict[int, Point]
    markings: tuple[Marking, ...]
    added: dict[str, int]
    left_out: dict[str, int]


async def import_canvas(core: Core, path: Path) -> Imported:
    made = await core.do("desktop.import_canvas", path=str(path))

    def read_places(reader: Reader) -> dict[int, Point]:
        records: list[Entity | Note] = [
            *reader.with_ids(ENTITIES, made["places"]),
            *reader.with_ids(NOTES, made["places"]),
        ]
        return {record.seq: tuple(made["places"][record.id]) for record in records}

    view = next(view for view in core.standing.views if view.id == made["view"]["id"])
    markings = tuple(Marking(**each) for each in made["markings"])
    return Imported(view.seq, await core.read(read_places), markings, made["added"], made["left_out"])


async def export_canvas(
    core: Core, path: Path, spots: Sequence[Spot], lines: Sequence[Line], markings: Sequence[Marking]
) -> None:
    def board_of(reader: Reader) -> Board:
        records = reader.endpoints([*(spot.seq for spot in spots), *(line.seq for line in lines)])
        cards = {}
        for seq, centre, colour in spots:
            if isinstance(record := records.get(seq), Entity):
                file = next((page.path for page in pages_of(reader, record) if page.file), None)
                cards[seq] = json_canvas.card_at(
                    record.id, centre, colour, text=record.name, file=file, kind=record.kind
                )
            elif isinstance(record, Note):
                text = "\n".join(filter(None, (record.name, record.content)))
                cards[seq] = json_canvas.card_at(record.id, centre, colour, text=text)
        arrows: list[Arrow] = []
        for seq, source, target, label, is_mutual in lines:
            if source in cards and target in cards:
                name = records[seq].id if seq in records else f"{json_canvas.TIE}{len(arrows)}"
                arrows.append(json_canvas.arrow_between(name, cards[source], cards[target], label, is_mutual=is_mutual))
        # The first is drawn lowest.
        ground = [json_canvas.card_of(f"marking-{place}", each) for place, each in enumerate(markings)]
        return Board(nodes=[*ground, *cards.values()], edges=arrows)

    await save_export(core, path, await asyncio.to_thread(json_canvas.canvas_bytes, await core.read(board_of)))
