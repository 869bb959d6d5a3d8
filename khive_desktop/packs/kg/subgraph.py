"""The parts of an `add_subgraph` changeset, and how they are written together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.records import is_live, with_labels_added
from khive_desktop.model.values import Json, check_not_blank, full_id
from khive_desktop.packs.kg.link import MAX_BULK, LinkSpec, at_index, checked_link, link_one, stored_order
from khive_desktop.runtime.params import Fraction, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.merges import survivor_id
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class PartEntity(Params):
    ref: str | None = None
    kind: str
    name: str
    description: str | None = None
    entity_type: str | None = None
    properties: Json | None = None
    tags: list[str] | None = None


class PartNote(Params):
    ref: str | None = None
    kind: str
    content: str
    name: str | None = None
    properties: Json | None = None
    annotates: Annotated[list[str], Field(max_length=MAX_BULK)] = Field(default_factory=list)


class PartEdge(Params):
    ref: str | None = None
    source: str
    target: str
    relation: str
    weight: Fraction | None = None
    labels: list[str] = Field(default_factory=list)


@contextmanager
def part(listing: str, index: int) -> Iterator[None]:
    try:
        yield
    except REFUSALS as error:
        raise at_index(error, listing, index) from error


class Refs:
    """The local names by which the parts refer to each other."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._ids: dict[str, str] = {}

    def bind(self, ref: str | None, record_id: str) -> str:
        if ref is not None:
            if check_not_blank(ref, "ref") in self._ids:
                raise InvalidInput(f"two parts have the ref {ref!r}", field="changeset")
            self._ids[ref] = record_id
        return record_id

    def id_of(self, end: str) -> str:
        if end in self._ids:
            return self._ids[end]
        if stored_id := full_id(end):
            return survivor_id(self._reader, stored_id)
        raise InvalidInput(f"{end!r} is neither the ref of a part nor a full UUID", field="changeset")


def add_edge(tx: Transaction, runtime: Runtime, edge: PartEdge, refs: Refs) -> tuple[str, bool]:
    """Its id, and whether it is new. An edge that is there already keeps its weight, and only gains the labels."""
    spec = LinkSpec(
        source_id=refs.id_of(edge.source),
        target_id=refs.id_of(edge.target),
        relation=edge.relation,
        weight=1.0 if edge.weight is None else edge.weight,
        metadata={"labels": edge.labels} if edge.labels else None,
    )
    link = checked_link(tx, runtime, spec)
    source, target = stored_order(link.relation, link.source, link.target)
    stored = tx.edge_at(tx.author.namespace, source.seq, target.seq, link.relation, link.own_relation)
    if stored is None or not is_live(stored):
        return link_one(tx, runtime, spec)["id"], True
    tx.save(stored, with_labels_added(stored, edge.labels))
    return stored.id, False
