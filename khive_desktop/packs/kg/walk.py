"""The verbs that follow edges: `neighbors` and `traverse`."""

import time
from collections.abc import Iterator
from typing import Literal

from pydantic import AliasChoices, Field

from khive_desktop.model.errors import DeadlineExceeded, InvalidInput, NotFound
from khive_desktop.model.records import Edge, Endpoint, Entity, Node, is_live, node_name, own_words_of
from khive_desktop.model.unshared import is_unshared
from khive_desktop.model.values import Json
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Fraction, Params
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import ENDPOINT_TABLES, Reader
from khive_desktop.store.vocabulary import read_vocabulary

MAX_EDGE_ROWS = 100_000
MAX_SECONDS = 5
_FIRST_EDGE_ROWS = 128


class _WalkParams(Params):
    direction: Literal["out", "outgoing", "in", "incoming", "both"] = "both"
    """Which way the edges point."""
    relations: list[str] | None = None
    """Only edges with these relations. A base finds its own words too, and an inverse turns `direction`."""
    min_weight: Fraction | None = None
    """Only edges at least this heavy."""


class NeighborsParams(_WalkParams):
    node_id: str = Field(validation_alias=AliasChoices("node_id", "id"))
    """The record to start from; also accepted as `id`."""
    limit: Count | None = None
    """At most this many rows, heaviest first."""
    include_entity_type: bool = False
    """Adds each entity's subtype."""


class TraverseParams(_WalkParams):
    roots: list[str] = Field(max_length=100)
    """Up to 100 records to start from."""
    max_depth: int = Field(3, ge=0, le=10)
    """Up to 10 hops."""
    limit: int = Field(100, ge=0, le=1000)
    """Up to 1000 nodes for each root."""
    include_roots: bool = True
    """Lists each root as its own first node."""
    include_properties: bool = False
    """Adds each node's properties."""


class Walker:
    def __init__(
        self, reader: Reader, call: Call, direction: str, relations: list[str] | None, min_weight: float | None = None
    ) -> None:
        self._reader = reader
        self._direction = {"outgoing": "out", "incoming": "in"}.get(direction, direction)
        self._visible = call.token.visible_namespaces
        self._where = Filter().live().among("namespace", self._visible)
        self.words = read_vocabulary(reader)
        self._relations = [self.words.parse_relation(relation) for relation in relations or ()]
        self._where.above("weight", min_weight, inclusive=True)
        self.rows_read = 0

    def start(self, reference: str) -> Endpoint:
        record: Endpoint | None = self._reader.find(reference, ENDPOINT_TABLES)
        if isinstance(record, Entity):
            record, _ = self._reader.survivor(record)
        if record is None or not is_live(record):
            raise NotFound(f"{reference} has been deleted")
        return record

    def edges_at(self, seq: int, max_rows: int = -1) -> list[Edge]:
        return listing.edges_around(self._reader, seq, self._direction, self._relations, self._where, max_rows)

    def around(self, seq: int, max_rows: int = -1) -> list[tuple[Edge, Endpoint]]:
        """Each edge at a record, with its far end, unless that is deleted or is another's unshared memory."""
        edges = self.edges_at(seq, max_rows)
        self.rows_read += len(edges)
        far = [edge.target_seq if edge.source_seq == seq else edge.source_seq for edge in edges]
        ends = {seq: end for seq, end in self._reader.endpoints(far).items() if self.reaches(end)}
        return [(edge, ends[end]) for edge, end in zip(edges, far, strict=True) if end in ends]

    def reaches(self, end: Endpoint) -> bool:
        return is_live(end) and (end.namespace in self._visible or not is_unshared(end.namespace))

    def heaviest_first(self, seq: int) -> Iterator[tuple[Edge, Endpoint]]:
        """As `around`, for a caller that seldom wants all of a hub's edges."""
        before = self.rows_read
        yield from (first := self.around(seq, _FIRST_EDGE_ROWS))
        if self.rows_read - before == _FIRST_EDGE_ROWS:
            yield from self.around(seq)[len(first) :]


def _named(record: Endpoint) -> Json:
    return {"name": node_name(record), "kind": record.kind} | own_words_of(record) if isinstance(record, Node) else {}


def neighbor_row(origin: Endpoint, edge: Edge, far: Endpoint, params: NeighborsParams) -> Json:
    return (
        {"origin_id": origin.id, "id": far.id, "edge_id": edge.id, "relation": edge.relation, "weight": edge.weight}
        | own_words_of(edge)
        | _named(far)
        | ({"entity_type": far.entity_type} if params.include_entity_type and isinstance(far, Entity) else {})
    )


@verb("neighbors", "Assertive")
async def neighbors(call: Call, params: NeighborsParams) -> list[Json]:
    """One row for each edge at a record, with the record at its other end."""

    def read(reader: Reader) -> list[Json]:
        walker = Walker(reader, call, params.direction, params.relations, params.min_weight)
        origin = walker.start(params.node_id)
        return [neighbor_row(origin, edge, far, params) for edge, far in walker.around(origin.seq)[: params.limit]]

    return await call.read(read)


def _breadth_first(walker: Walker, root: Endpoint, params: TraverseParams, deadline: float) -> list[Json]:
    visits: list[tuple[Endpoint, str | None, int]] = [(root, None, 0)]
    seen = {root.seq}
    for record, _, depth in visits:
        if depth == params.max_depth or len(visits) > params.limit:
            break
        steps = walker.around(record.seq, MAX_EDGE_ROWS + 1 - walker.rows_read)
        if walker.rows_read > MAX_EDGE_ROWS:
            raise InvalidInput(f"this walk reads more than {MAX_EDGE_ROWS:,} edges; narrow it by relation or depth")
        if time.monotonic() > deadline:
            raise DeadlineExceeded(f"this walk takes more than {MAX_SECONDS} seconds; narrow it by relation or depth")
        for edge, far in steps:
            if far.seq not in seen:
                seen.add(far.seq)
                visits.append((far, edge.id, depth + 1))
    return [
        {"id": record.id, "via_edge": via, "depth": depth}
        | _named(record)
        | ({"properties": record.properties} if params.include_properties and isinstance(record, Node) else {})
        for record, via, depth in visits[0 if params.include_roots else 1 : params.limit + 1]
    ]


@verb("traverse", "Assertive")
async def traverse(call: Call, params: TraverseParams) -> list[Json]:
    """Walks breadth-first from each root, and lists every record reached once, at its least depth."""

    def read(reader: Reader) -> list[Json]:
        walker = Walker(reader, call, params.direction, params.relations, params.min_weight)
        deadline = time.monotonic() + MAX_SECONDS
        roots = {root.id: root for root in map(walker.start, params.roots)}
        return [
            {"root_id": id_, "nodes": _breadth_first(walker, root, params, deadline)} for id_, root in roots.items()
        ]

    return await call.read(read)
