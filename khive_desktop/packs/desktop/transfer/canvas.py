"""`desktop.import_canvas`: finds or makes a record for each card of a JSON Canvas, and an edge for each arrow."""

import asyncio
import itertools
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from khive_desktop.formats.json_canvas import TIE, Arrow, Board, Card, read_canvas
from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.markings import MOST_CHARACTERS, MOST_MARKINGS
from khive_desktop.model.records import Entity, Node, View, is_live, shortened
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json, new_id
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.kg.link import LinkSpec, link_one
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import folders
from khive_desktop.store.tables import ENTITIES, NOTES, VIEWS
from khive_desktop.store.transaction import Transaction

_LONGEST_NAME = 120


class ImportCanvasParams(Params):
    path: DiskPath
    """A `.canvas` file."""


class _Cards:
    """The record that each card stands for."""

    def __init__(self, tx: Transaction, runtime: Runtime) -> None:
        self.added = 0
        self._tx = tx
        self._kinds = runtime.ontology.entity_kinds
        self._pages: defaultdict[str, list[tuple[tuple[str, ...], int]]] = defaultdict(list)
        for _, path, _, seq, _ in folders.present_pages(tx):
            self._pages[PurePosixPath(path).name].append((PurePosixPath(path).parts, seq))

    def known_by_id(self, card: Card) -> Node | None:
        """A card that we wrote has its record's id."""
        if entity := self._tx.with_id(ENTITIES, card.id):
            return self._tx.live_survivor(entity)
        note = self._tx.with_id(NOTES, card.id)
        return note if note and is_live(note) else None

    def entity_for(self, card: Card) -> Entity | None:
        """None for a card that holds nothing."""
        kind = card.kind if card.kind in self._kinds else None
        if card.type == "file" and card.file:
            path = PurePosixPath(card.file)
            name = path.stem if path.suffix == ".md" else path.name
            return self._page_at(path) or self._named(name, kind or "document", None, {"file": card.file})
        if card.type == "link" and card.url:
            return self._named(card.url, "document", None, {"url": card.url})
        title, _, rest = card.words.partition("\n")
        if not card.kind and len(title) > _LONGEST_NAME:
            title, rest = shortened(title, _LONGEST_NAME), card.words
        return self._named(title, kind or "concept", rest.strip() or None, None)

    def _page_at(self, path: PurePosixPath) -> Entity | None:
        """The folder that is followed may be the vault, or one above or below it."""
        fitting = [
            (min(len(parts), len(path.parts)), -len(parts), seq)
            for parts, seq in self._pages[path.name]
            if all(ours == theirs for ours, theirs in zip(parts[::-1], path.parts[::-1], strict=False))
        ]
        return self._tx.live_survivor(self._tx.records(ENTITIES, [max(fitting)[2]])[0]) if fitting else None

    def _named(self, name: str, kind: str, description: str | None, properties: Json | None) -> Entity | None:
        """Of namesakes, only one that says nothing else than the card is the same thing."""
        tx, name = self._tx, name.strip()
        if not name:
            return None
        file = (properties or {}).get("file")
        for entity in filter(is_live, tx.entities_named(name)):
            is_that_file = file is None or (entity.properties or {}).get("file", file) == file
            if entity.namespace == tx.author.namespace and description in (None, entity.description) and is_that_file:
                return entity
        self.added += 1
        made = Entity(tx.next_seq(ENTITIES), new_id(), tx.author.namespace, kind, name, tx.now, tx.now)
        return tx.add(made._replace(description=description, properties=fitted_to(kind, properties)))


def _link(tx: Transaction, runtime: Runtime, source: Node, target: Node, label: str) -> bool:
    """By the relation that the label names, if that may join them, and else by a plain link that shows the label."""
    ends: Json = {"source_id": source.id, "target_id": target.id, "resurrect": True}
    if label:
        for relation in dict.fromkeys((label, label.lower().replace(" ", "_"))):
            with suppress(*REFUSALS):
                return bool(link_one(tx, runtime, LinkSpec(relation=relation, **ends)))
    with suppress(*REFUSALS):
        metadata = {"labels": [label]} if label else None
        return bool(link_one(tx, runtime, LinkSpec(relation=PLAIN_LINK, metadata=metadata, **ends)))
    return False


def _link_all(tx: Transaction, runtime: Runtime, arrows: list[Arrow], records: dict[str, Node]) -> tuple[int, int]:
    """Returns how many edges were made, and how many arrows were left out. Two that are joined stay as they are."""
    edges = filter(is_live, tx.edges_touching({each.seq for each in records.values()}))
    joined = {frozenset((edge.source_seq, edge.target_seq)) for edge in edges}
    made = left_out = 0
    for arrow in arrows:
        source, target = map(records.get, arrow.ends)
        if source is None or target is None:
            left_out += 1
        elif not arrow.id.startswith(TIE) and frozenset((source.seq, target.seq)) not in joined:
            is_made = _link(tx, runtime, source, target, " ".join((arrow.label or "").split()))
            made += is_made
            left_out += not is_made
    return made, left_out


def _import(tx: Transaction, runtime: Runtime, board: Board, title: str) -> Json:
    cards = _Cards(tx, runtime)
    at_arrows = {end for arrow in board.edges for end in arrow.ends}
    records: dict[str, Node] = {}
    markings = []
    for card in board.nodes:
        is_loose = card.type == "text" and not card.kind and card.id not in at_arrows
        if known := cards.known_by_id(card):
            records[card.id] = known
        elif card.type == "group" or (is_loose and 0 < len(card.words) <= MOST_CHARACTERS):
            marking = card.as_marking()
            markings.append(marking._replace(text=marking.text[:MOST_CHARACTERS])._asdict())
        elif entity := cards.entity_for(card):
            records[card.id] = entity
    if len(markings) > MOST_MARKINGS:
        raise InvalidInput(f"a view holds at most {MOST_MARKINGS} groups and loose texts, and this has {len(markings)}")
    made, left_out = _link_all(tx, runtime, board.edges, records)
    names = itertools.chain([title], (f"{title} {number}" for number in itertools.count(2)))
    view = tx.add(View(tx.next_seq(VIEWS), new_id(), next(n for n in names if not tx.view_named(n)), tx.now, tx.now))
    tx.name = f"Import the canvas “{shortened(title)}”"
    return {
        "view": {"id": view.id, "name": view.name},
        "places": {records[card.id].id: list(card.centre) for card in board.nodes if card.id in records},
        "markings": markings,
        "added": {"entities": cards.added, "edges": made},
        "left_out": {"cards": len(board.nodes) - len(records) - len(markings), "arrows": left_out},
    }


@verb("desktop.import_canvas", "Commissive")
async def import_canvas(call: Call, params: ImportCanvasParams) -> Json:
    """Adds what a JSON Canvas has and the store lacks, and a view for the window to fill with the `places` returned."""
    path = Path(params.path)
    board = await asyncio.to_thread(read_canvas, path)
    return await call.write(partial(_import, runtime=call.runtime, board=board, title=path.stem.strip() or "Canvas"))
