"""The `context` verb: a few entities and what surrounds them, cut to fit a budget."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.records import Edge, Entity, Node, node_name, own_words_of, shortened
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.read import visible
from khive_desktop.packs.kg.walk import Walker
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.search.pages import entities_and_pages
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, dumps

_CLAMPS = {"hops": (0, 2), "budget": (256, 65536), "limit": (1, 20), "fanout": (1, 50)}
_MAX_IDS = 100
_NOTE_CHARACTERS = 200


class ContextParams(Params):
    query: str | None = None
    """The entities that this finds are anchors, after `entity_ids`."""
    entity_ids: list[str] | None = Field(None, max_length=_MAX_IDS)
    """Up to 100 entities to be anchors."""
    hops: int = 1
    """How far to look from each anchor, from 0 to 2."""
    budget: int = 4096
    """Characters of compact JSON, from 256 to 65536."""
    relations: list[str] | None = None
    """Only edges with these relations."""
    direction: Literal["out", "outgoing", "in", "incoming", "both"] = "both"
    """Which way the edges point."""
    limit: int = 5
    """Anchors from the query, from 1 to 20."""
    fanout: int = 10
    """Neighbours of each node at each hop, from 1 to 50."""


def _anchor(reader: Reader, reference: str) -> Entity:
    if (entity := reader.live_survivor(reader.find(reference, [ENTITIES]))) is None:
        raise NotFound(f"{reference} has been deleted")
    return entity


def _neighbor(words: Vocabulary, edge: Edge, node: Node, hop: int, via: Node) -> Json:
    is_symmetric = edge.relation in RELATIONS and words.is_symmetric(edge.relation, edge.own_relation)
    return {
        "id": node.id,
        "name": node_name(node),
        "relation": edge.relation,
        **own_words_of(edge),
        "direction": "both" if is_symmetric else "outgoing" if edge.target_seq == node.seq else "incoming",
        "weight": edge.weight,
        "hop": hop,
        "via": via.id if hop > 1 else None,
        "description": node.description if isinstance(node, Entity) else shortened(node.content, _NOTE_CHARACTERS),
    }


def _surroundings(walker: Walker, anchor: Entity, params: ContextParams) -> Iterator[Json]:
    """Each record once, at its least hop: by hop, then weight, then id."""
    seen = {anchor.seq}
    frontier: list[Node] = [anchor]
    for hop in range(1, params.hops + 1):
        reached: list[tuple[Edge, Node, Node]] = []
        for via in frontier:
            taken = 0
            for edge, node in walker.heaviest_first(via.seq):
                if isinstance(node, Node) and node.seq not in seen:
                    seen.add(node.seq)
                    reached.append((edge, node, via))
                    if (taken := taken + 1) == params.fanout:
                        break
        reached.sort(key=lambda each: (-each[0].weight, each[1].id))
        yield from (_neighbor(walker.words, edge, node, hop, via) for edge, node, via in reached)
        frontier = [node for _, node, _ in reached]


def _within(budget: int, anchors: Sequence[Entity], surroundings: Sequence[list[Json]]) -> Json:
    """The anchors go in first, and then their neighbours in turns, so that one hub cannot take all the room."""
    dropped = {"anchors": len(anchors), "neighbors": sum(map(len, surroundings))}
    kept: list[Json] = []
    room = budget - len(dumps({"anchors": [], "truncated": False, "dropped": dropped}))

    def fits(row: Json, among: list[Json], counter: str) -> bool:
        nonlocal room
        size = len(dumps(row)) + bool(among)
        if size > room:
            return False
        room -= size
        among.append(row)
        dropped[counter] -= 1
        return True

    growing = []
    for entity, neighbors in zip(anchors, surroundings, strict=True):
        fields = {name: getattr(entity, name) for name in ("id", "name", "kind", "description", "properties")}
        if fits({"entity": fields | own_words_of(entity), "neighbors": []}, kept, "anchors"):
            growing.append((kept[-1]["neighbors"], iter(neighbors)))
    while growing:
        growing = [(held, rest) for held, rest in growing if (row := next(rest, None)) and fits(row, held, "neighbors")]
    return {"anchors": kept, "truncated": any(dropped.values()), "dropped": dropped}


@verb("context", "Assertive")
async def context(call: Call, params: ContextParams) -> Json:
    """The entities given or found, each with its neighbours, in at most `budget` characters."""
    query = (params.query or "").strip()
    if not (query or params.entity_ids):
        raise InvalidInput("give a query or entity_ids", field="query")
    clamped = {name: min(max(getattr(params, name), least), most) for name, (least, most) in _CLAMPS.items()}
    params = params.model_copy(update=clamped)
    hits = await entities_and_pages(call.runtime.search, query, visible(call).live(), params.limit) if query else []

    def gather(reader: Reader) -> Json:
        walker = Walker(reader, call, params.direction, params.relations)
        given = [_anchor(reader, reference) for reference in params.entity_ids or ()]
        found = [hit.node for hit in hits if isinstance(hit.node, Entity)]
        anchors = list({entity.seq: entity for entity in (*given, *found)}.values())
        return _within(params.budget, anchors, [list(_surroundings(walker, entity, params)) for entity in anchors])

    return await call.read(gather)
