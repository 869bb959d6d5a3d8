"""One record as the inspector shows it, and the changes that are made to it there."""

from collections.abc import Awaitable
from functools import partial
from typing import NamedTuple, TypedDict, Unpack

from khive_desktop.gui.api import words
from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Edge, Endpoint, Entity, GraphRecord, Note
from khive_desktop.model.steps import Step
from khive_desktop.model.streams import place_of
from khive_desktop.model.values import Json
from khive_desktop.model.weights import typed_weight, with_weight
from khive_desktop.packs.comm.messages import MESSAGE
from khive_desktop.store import journal
from khive_desktop.store.reader import Reader

_STEPS_LISTED = 50


class Inspected(NamedTuple):
    """`ends` are those of an edge, and `steps` the last that changed the record."""

    record: GraphRecord
    ends: list[Endpoint]
    steps: list[Step]


class Changes(TypedDict, total=False):
    name: str | None
    description: str | None
    content: str
    tags: list[str]
    entity_type: str | None
    relation: str
    weight: float
    #: A node's are added to those that it has. An edge's take their place.
    properties: Json
    remove_properties: list[str]


def _inspected(reader: Reader, seq: int) -> Inspected | None:
    record = reader.endpoint(seq)
    if not isinstance(record, GraphRecord):
        return None
    ends = []
    if isinstance(record, Edge):
        ends = [end for each in (record.source_seq, record.target_seq) if (end := reader.endpoint(each))]
        if len(ends) < 2:
            return None
    return Inspected(record, ends, journal.history(reader, _STEPS_LISTED, of_seq=seq))


async def inspected(core: Core, seq: int) -> Inspected | None:
    return await core.read(partial(_inspected, seq=seq))


def is_fixed(record: GraphRecord) -> bool:
    """A stream's entry cannot change, and an edit to one copy of a message would part it from the other."""
    return isinstance(record, Note) and (record.kind == MESSAGE or place_of(record) is not None)


def update(core: Core, record: GraphRecord, **changes: Unpack[Changes]) -> Awaitable[object]:
    """It starts at once, so that a field which is left as the store closes is still saved."""
    return core.do("update", id=record.id, namespace=record.namespace, **changes)


def change_properties(core: Core, record: GraphRecord, changed: Json, removed: list[str]) -> Awaitable[object]:
    if not isinstance(record, Edge):
        return update(core, record, properties=changed, remove_properties=removed)
    merged = (record.metadata or {}) | changed
    return update(core, record, properties={key: value for key, value in merged.items() if key not in removed})


def change_labels(core: Core, edge: Edge, labels: list[str]) -> Awaitable[object]:
    if labels:
        return change_properties(core, edge, {"labels": labels}, [])
    return change_properties(core, edge, {}, ["labels"])


async def _refused(refusal: InvalidInput) -> None:
    raise refusal


def change_weight(core: Core, edge: Edge, typed: str) -> Awaitable[object]:
    try:
        changed = with_weight(edge, typed_weight(typed))
    except InvalidInput as refusal:
        return _refused(refusal)
    if changed.metadata == edge.metadata:
        return update(core, edge, weight=changed.weight)
    return update(core, edge, weight=changed.weight, properties=changed.metadata or {})


async def change_relation(core: Core, edge: Edge, typed: str, base_if_new: str) -> None:
    """A kind of dependency goes with the relation that had it."""
    meant = core.graph.vocabulary.meant(typed)
    metadata = dict(edge.metadata or {})
    changes: Json = {"id": edge.id, "namespace": edge.namespace}
    if "dependency_kind" in metadata and (meant.base if meant else base_if_new) != edge.relation:
        del metadata["dependency_kind"]
        changes["properties"] = metadata
    await words.do_with_relation(core, "update", typed, base_if_new, **changes)


async def change_kind(core: Core, entity: Entity, typed: str) -> None:
    """A new word refines the kind that the entity has, so that its edges stay legal."""
    await words.do_with_kind(core, "desktop.reclassify", typed, entity.kind, id=entity.id, namespace=entity.namespace)
