"""The stored records. Each field is a column of the same name; `seq` is explained in `substrate.py`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from khive_desktop.model.choices import Choice
from khive_desktop.model.own_words import Word
from khive_desktop.model.property_types import SetType
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.unshared import is_unshared, shared_as
from khive_desktop.model.values import Json


class Entity(NamedTuple):
    """`content_ref` is no column: it is read from the attachment whose role is `content`."""

    seq: int
    id: str
    namespace: str
    kind: str
    name: str
    created_at: int
    updated_at: int
    entity_type: str | None = None
    description: str | None = None
    properties: Json | None = None
    tags: Sequence[str] = ()
    aliases: Sequence[dict[str, str]] = ()
    keys: Sequence[str] = ()
    version: int = 1
    deleted_at: int | None = None
    merged_into: str | None = None
    merge_event_id: str | None = None
    own_kind: str | None = None
    content_ref: str | None = None


class Note(NamedTuple):
    seq: int
    id: str
    namespace: str
    kind: str
    content: str
    created_at: int
    updated_at: int
    name: str | None = None
    status: str = "active"
    salience: float | None = None
    decay_factor: float | None = None
    expires_at: int | None = None
    properties: Json | None = None
    key: str | None = None
    version: int = 1
    deleted_at: int | None = None


class Edge(NamedTuple):
    """The ends are held twice: as UUIDs for callers, and as seqs, which index in a fraction of the space."""

    seq: int
    id: str
    namespace: str
    source_seq: int
    target_seq: int
    source_id: str
    target_id: str
    relation: str
    created_at: int
    updated_at: int
    weight: float = 1.0
    metadata: Json | None = None
    target_backend: str | None = None
    deleted_at: int | None = None
    own_relation: str | None = None


class Event(NamedTuple):
    seq: int
    id: str
    namespace: str
    verb: str
    actor: str
    kind: str
    substrate: str
    payload: Json
    created_at: int
    outcome: str = "success"
    payload_schema_version: int = 1
    duration_us: int = 0
    target_id: str | None = None
    session_id: str | None = None
    aggregate_kind: str | None = None
    aggregate_id: str | None = None


#: The `last_decision` of a proposal whose edited copy was applied. khive has no status for it but `rejected`.
ACCEPTED_WITH_EDITS = "accepted_with_edits"


class Proposal(NamedTuple):
    """A proposal whose apply failed has status `approved` and an `apply_error`."""

    seq: int
    id: str
    namespace: str
    proposer: str
    title: str
    description: str
    changeset: Json
    created_at: int
    updated_at: int
    reviewers: Sequence[str] = ()
    expiry: int | None = None
    parent_id: str | None = None
    status: str = "open"
    last_decision: str | None = None
    review_count: int = 0
    approve_count: int = 0
    reject_count: int = 0
    apply_error: str | None = None

    @property
    def is_waiting(self) -> bool:
        return self.status in ("open", "changes_requested")


class View(NamedTuple):
    seq: int
    id: str
    name: str
    created_at: int
    updated_at: int
    locked: bool = False


class Provenance(NamedTuple):
    """What one source, under one of its keys, last said of an entity and of the edges that start there."""

    seq: int
    source: str
    key: str
    entity_id: str
    fields: Json
    edges: Json


class Attachment(NamedTuple):
    """One blob of one entity or note. The record is held twice, like an edge's ends."""

    seq: int
    record_seq: int
    record_uuid: str
    substrate: str
    role: str
    content_ref: str
    size_bytes: int
    created_at: int
    media_type: str | None = None


Node = Entity | Note
GraphRecord = Entity | Note | Edge
Endpoint = Entity | Note | Edge | Event
Record = Entity | Note | Edge | Event | Proposal | View | Provenance | Attachment | Choice | Word | SetType

#: Namespace, source's seq, target's seq, relation and own word. No two edges have the same, not even deleted ones.
EdgeKey = tuple[str, int, int, str, str | None]

#: Left out where they are empty, so that a record with no own word has exactly the shape that khive gives it.
OWN_WORD_FIELDS = ("own_kind", "own_relation")
TIME_FIELDS = ("created_at", "updated_at", "deleted_at", "expires_at")


def is_live(record: Record) -> bool:
    return getattr(record, "deleted_at", None) is None


def node_name(node: Node) -> str:
    return node.name or f"[{node.kind}]"


def _texts_in(listed: object) -> list[str]:
    """Properties and metadata are free-form, so what should be a list of texts may be anything."""
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list | tuple) else []


def tags_of(node: Node) -> list[str]:
    return _texts_in(node.tags if isinstance(node, Entity) else (node.properties or {}).get("tags"))


def natural_key(edge: Edge) -> EdgeKey:
    return edge.namespace, edge.source_seq, edge.target_seq, edge.relation, edge.own_relation


def turned(edge: Edge) -> Edge:
    return edge._replace(
        source_seq=edge.target_seq, source_id=edge.target_id, target_seq=edge.source_seq, target_id=edge.source_id
    )


def own_words_of(record: Endpoint) -> Json:
    """Its own kind or relation, if it has one, to go beside `kind` or `relation` in a short row."""
    return {name: word for name in OWN_WORD_FIELDS if (word := getattr(record, name, None))}


def relation_words(relation: str) -> str:
    return relation.replace("_", " ")


def labels_of(edge: Edge) -> list[str]:
    return _texts_in((edge.metadata or {}).get("labels"))


def with_labels_added(edge: Edge, labels: Sequence[str]) -> Edge:
    had = labels_of(edge)
    gained = [label for label in labels if label not in had]
    return edge._replace(metadata=(edge.metadata or {}) | {"labels": had + gained}) if gained else edge


def edge_label(relation: str, labels: object, own_relation: str | None = None) -> str:
    """What an edge is called: its own word and its `metadata.labels`, if it has any, else its relation."""
    words = _texts_in(labels)
    if own_relation:
        words = [own_relation, *(label for label in words if label != own_relation)]
    return ", ".join(words) or relation_words(relation)


def label_of(edge: Edge) -> str:
    return edge_label(edge.relation, labels_of(edge), edge.own_relation)


def kind_word(node: Node) -> str:
    """The user's own kind, or else khive's."""
    return (node.own_kind or node.kind) if isinstance(node, Entity) else node.kind


def quoted(record: Endpoint) -> str:
    """A record as it is mentioned in a sentence."""
    if isinstance(record, Edge):
        return f"the edge “{shortened(label_of(record))}”"
    if isinstance(record, Event):
        return "an event"
    if isinstance(record, Note):
        # A highlight's words are in quotation marks already.
        words = record.content[1:].partition("”")[0] if record.content.startswith("“") else record.content
        return f"the note “{shortened(record.name or words)}”"
    return f"“{shortened(record.name)}”"


def shortened(text: str, length: int = 48) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    plural = {"entity": "entities", "person": "people"}.get(noun, noun + "s")
    return f"{count:,} {noun if count == 1 else plural}"


def shown_fields(record: Record) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in record._asdict().items()
        if not name.endswith("seq") and (value or name not in OWN_WORD_FIELDS)
    }


def to_json(record: Record) -> Json:
    """The canonical form, in which handlers return a record."""
    shown = shown_fields(record)
    for name in TIME_FIELDS:
        if shown.get(name) is not None:
            shown[name] = micros_to_iso(shown[name])
    if isinstance(record, Note) and (status := (record.properties or {}).get("status")) is not None:
        shown |= {"status": status, "lifecycle": record.status}
    if isinstance(record, Note | Event) and is_unshared(record.namespace):
        shown |= {"namespace": shared_as(record.namespace), "shared": False}
    return shown
