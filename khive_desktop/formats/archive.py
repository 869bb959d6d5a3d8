"""The `khive-kg` archive: one JSON object of entities and edges. Kinds and relations are the importer's to check.

Own words are in fields that khive ignores. So are the edges that it would refuse: those that differ from another only
in their own word travel inside that one, and an edge from an entity to itself travels inside the entity.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import orjson

from khive_desktop.formats.saving import Written, save_files
from khive_desktop.formats.text import naming, parse_json, read_text
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Word, tidy_word, word_key
from khive_desktop.model.time import iso_to_micros, micros_to_iso, now_micros
from khive_desktop.model.values import (
    MAX_LABEL_BYTES,
    Json,
    check_json,
    check_not_blank,
    check_properties,
    fits_as_alias,
    full_id,
    new_id,
)

FORMAT = "khive-kg"
VERSION = "0.1"
#: By the listing of a record, its field for the edges that travel inside it.
CARRIED = {"entities": "self_edges", "edges": "folded_edges"}

_KEYS = frozenset({"format", "version", "namespace", "exported_at", "entities", "edges"})
_MARK = re.compile(f'"{FORMAT}"|"exported_at"')
_ORIGINS = ("caller", "rename", "merge")
_TYPE_NAMES: dict[type, str] = {str: "text", list: "an array", dict: "an object"}

_T = TypeVar("_T")


@dataclass(slots=True)
class ArchivedEntity:
    id: str
    kind: str
    name: str
    entity_type: str | None = None
    description: str | None = None
    properties: Json | None = None
    tags: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    aliases: list[dict[str, str]] = field(default_factory=list)
    created_at: int | None = None
    updated_at: int | None = None
    own_kind: str | None = None


@dataclass(slots=True)
class ArchivedEdge:
    edge_id: str | None
    source: str
    target: str
    relation: str
    weight: float
    properties: Json | None = None
    created_at: int | None = None
    updated_at: int | None = None
    own_relation: str | None = None
    #: The listing and the index of the record inside which it was read.
    carrier: tuple[str, int] | None = field(default=None, compare=False)


@dataclass(slots=True)
class Archive:
    """The `edges` that were read inside other records come last."""

    namespace: str
    entities: list[ArchivedEntity]
    edges: list[ArchivedEdge]
    #: For a file that has a record a line, the lines of its "entities" and its "edges".
    lines: dict[str, list[int]] = field(default_factory=dict, compare=False)
    words: list[Word] = field(default_factory=list)
    #: For tables and XML only: more columns of the entities, each by id; and whether the edges have a direction.
    added: dict[str, Json] = field(default_factory=dict)
    is_directed: bool = True

    def written_at(self, listing: str, index: int) -> tuple[str, int]:
        carrier = self.edges[index].carrier if listing == "edges" else None
        return carrier or (listing, index)

    def line(self, listing: str, index: int) -> int:
        listing, index = self.written_at(listing, index)
        return self.lines[listing][index] if self.lines else index + 1

    def place(self, listing: str, index: int) -> str:
        if self.lines:
            return f"line {self.line(listing, index)}"
        return "{}[{}]".format(*self.written_at(listing, index))


def is_archive(text: str) -> bool:
    """Whether JSON sets out to be an archive, and so is held to the strict rules even if it fails them."""
    if not (_MARK.search(text) and text.lstrip().startswith("{")):
        return False
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError:
        return f'"{FORMAT}"' in text[:200]
    return document.get("format") == FORMAT or len(document.keys() & _KEYS) >= len(_KEYS) - 1


def read_archive(path: Path) -> Archive:
    """One bad record refuses the file, with an `InvalidInput` that gives its position, such as `edges[3]`."""
    document = parse_json(read_text(path, None, "an archive is JSON saved as UTF-8"), path.name)
    with naming(path):
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InvalidInput(f'this is not an archive: its "format" must be "{FORMAT}"')
        if (version := _required(document, "version", str)) != VERSION:
            raise InvalidInput(f'version "{version[:40]}" cannot be read, only "{VERSION}"')
        _required(document, "exported_at", str)
        _time(document, "exported_at")
        namespace = _required(document, "namespace", str)
        entities = _records(document, "entities", read_entity)
        ids = {entity.id for entity in entities}
        archive = Archive(namespace, entities, _records(document, "edges", lambda record: read_edge(record, ids)))
        for listing in CARRIED:
            for index, record in enumerate(document[listing]):
                try:
                    archive.edges += carried_edges(record, listing, index)
                except InvalidInput as error:
                    raise InvalidInput(f"{listing}[{index}]: {error.reason}") from error
        if "own_words" in document:
            archive.words = _records(document, "own_words", _read_word)
        refuse_repeats(archive)
    return archive


def write_archive(path: Path, archive: Archive, progress: Written | None = None) -> None:
    """Replaces `path` whole or not at all. Missing times become the present, and an edge without an id gets one."""
    save_files({path: _encoded(archive)}, progress)


def _records(document: Json, key: str, read: Callable[[Json], _T]) -> list[_T]:
    records = []
    for index, record in enumerate(_required(document, key, list)):
        if not isinstance(record, dict):
            raise InvalidInput(f"{key}[{index}] must be an object")
        try:
            records.append(read(record))
        except InvalidInput as error:
            raise InvalidInput(f"{key}[{index}]: {error.reason}") from error
    return records


def read_entity(record: Json) -> ArchivedEntity:
    name = check_not_blank(_required(record, "name", str), "name")
    keys = _texts(record, "keys")
    _check_labels(keys, "keys")
    return ArchivedEntity(
        id=_uuid(record, "id"),
        kind=check_not_blank(_required(record, "kind", str), "kind"),
        name=name,
        entity_type=_optional(record, "entity_type", str),
        description=_optional(record, "description", str),
        properties=_properties(record),
        tags=_texts(record, "tags"),
        keys=keys,
        aliases=_aliases(record, name),
        own_kind=_word(record, "own_kind"),
        created_at=_time(record, "created_at"),
        updated_at=_time(record, "updated_at"),
    )


def read_edge(record: Json, entity_ids: Container[str] = ()) -> ArchivedEdge:
    def end(key: str) -> str:
        text = record.get(key)
        return text if isinstance(text, str) and text in entity_ids else _uuid(record, key)

    weight = record.get("weight")
    if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 <= weight <= 1:
        raise InvalidInput("weight must be a number from 0 to 1" if "weight" in record else "weight is missing")
    return ArchivedEdge(
        edge_id=_uuid(record, "edge_id") if "edge_id" in record else None,
        source=end("source"),
        target=end("target"),
        relation=_required(record, "relation", str),
        weight=float(weight),
        properties=_properties(record),
        created_at=_time(record, "created_at"),
        updated_at=_time(record, "updated_at"),
        own_relation=_word(record, "own_relation"),
    )


def carried_edges(record: Json, listing: str, index: int) -> list[ArchivedEdge]:
    """Those inside a record that has been read. They have its ends."""
    if CARRIED[listing] not in record:
        return []
    if listing == "entities":
        shared = {"source": record["id"], "target": record["id"]}
    else:
        shared = {name: record[name] for name in ("source", "target", "relation")}

    def read(inner: Json) -> ArchivedEdge:
        for required in ("edge_id", "own_relation"):
            _required(inner, required, str)
        edge = read_edge(inner | shared)
        edge.carrier = listing, index
        return edge

    return _records(record, CARRIED[listing], read)


def _read_word(record: Json) -> Word:
    if record.get("sort") not in ("kind", "relation"):
        raise InvalidInput("sort must be kind or relation")
    return Word(
        0,
        record["sort"],
        _required(record, "name", str),
        _required(record, "base", str),
        inverse=_optional(record, "inverse", str),
        symmetric=record.get("symmetric") is True,
        colour=_optional(record, "colour", str),
        icon=_optional(record, "icon", str),
        properties=_texts(record, "properties"),
        former_names=_texts(record, "former_names"),
        former_inverses=_texts(record, "former_inverses"),
    )


def _word(record: Json, key: str) -> str | None:
    text = _optional(record, key, str)
    return None if text is None else tidy_word(text, key)


def _required(record: Json, key: str, expected: type[_T]) -> _T:
    value = record.get(key)
    if not isinstance(value, expected):
        raise InvalidInput(f"{key} must be {_TYPE_NAMES[expected]}" if key in record else f"{key} is missing")
    if expected is str:
        check_json(value, key)
    return value


def _optional(record: Json, key: str, expected: type[_T]) -> _T | None:
    return None if record.get(key) is None else _required(record, key, expected)


def _uuid(record: Json, key: str) -> str:
    text = _required(record, key, str)
    if (canonical := full_id(text)) is None:
        raise InvalidInput(f'{key} "{text[:40]}" is not a UUID')
    return canonical


def _time(record: Json, key: str) -> int | None:
    if key not in record:
        return None
    text = _required(record, key, str)
    try:
        return iso_to_micros(text)
    except ValueError as error:
        raise InvalidInput(f'{key} "{text[:40]}" is not a time such as 2026-03-04T09:30:00Z') from error


def _properties(record: Json) -> Json | None:
    properties = _optional(record, "properties", dict)
    check_json(properties, "properties")
    check_properties(properties)
    return properties


def _texts(record: Json, key: str) -> list[str]:
    texts = record.get(key, [])
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise InvalidInput(f"{key} must be an array of strings")
    check_json(texts, key)
    return texts


def _aliases(record: Json, name: str) -> list[dict[str, str]]:
    if "aliases" not in record:
        return []
    aliases = _records(record, "aliases", _alias)
    texts = [each["alias"] for each in aliases]
    _check_labels(texts, "aliases")
    if name in texts:
        raise InvalidInput("an alias equals the name")
    return aliases


def _alias(record: Json) -> dict[str, str]:
    if record.get("origin") not in _ORIGINS:
        raise InvalidInput(f"origin must be one of {', '.join(_ORIGINS)}")
    return {"alias": _required(record, "alias", str), "origin": record["origin"]}


def _check_labels(texts: list[str], key: str) -> None:
    if not all(map(fits_as_alias, texts)):
        raise InvalidInput(f"each of the {key} must be 1 to {MAX_LABEL_BYTES} bytes long, with no NUL")
    if len(set(texts)) < len(texts):
        raise InvalidInput(f"one of the {key} is repeated")


def refuse_repeats(archive: Archive) -> None:
    holders: dict[Hashable, tuple[str, int]] = {}

    def claim(value: Hashable, what: str, array: str, index: int) -> None:
        first = holders.setdefault(value, (array, index))
        if first != (array, index):
            raise InvalidInput(f"{archive.place(array, index)} has the same {what} as {archive.place(*first)}")

    for index, entity in enumerate(archive.entities):
        claim(entity.id, "id", "entities", index)
        for key in entity.keys:
            claim((entity.kind.strip().lower(), key), f'kind and key "{key[:40]}"', "entities", index)
    for index, edge in enumerate(archive.edges):
        if edge.edge_id:
            claim(edge.edge_id, "id", "edges", index)
        own = edge.own_relation and word_key(edge.own_relation)
        claim((edge.source, edge.target, edge.relation, own), "source, target and relation", "edges", index)


def folded(
    entities: Iterable[ArchivedEntity],
    edges: Iterable[ArchivedEdge],
    entity_line: Callable[[ArchivedEntity], Json],
    edge_line: Callable[[ArchivedEdge], Json],
) -> tuple[Iterator[Json], Iterator[Json]]:
    """The records as khive takes them, in their order. Of edges that it would take for one, a plain one leads."""
    loops: dict[str, list[ArchivedEdge]] = defaultdict(list)
    parallel: dict[tuple[str, str, str], list[ArchivedEdge]] = defaultdict(list)
    for edge in edges:
        if edge.source == edge.target:
            loops[edge.source].append(edge)
        else:
            parallel[edge.source, edge.target, edge.relation].append(edge)

    def with_inside(line: Json, listing: str, inside: list[ArchivedEdge]) -> Json:
        shared = ("source", "target") if listing == "entities" else ("source", "target", "relation")
        lines = [{name: v for name, v in edge_line(edge).items() if name not in shared} for edge in inside]
        return line | {CARRIED[listing]: lines} if lines else line

    groups = (sorted(group, key=lambda edge: edge.own_relation or "") for group in parallel.values())
    return (
        (with_inside(entity_line(entity), "entities", loops.get(entity.id, [])) for entity in entities),
        (with_inside(edge_line(first), "edges", others) for first, *others in groups),
    )


def _encoded(archive: Archive) -> Iterator[bytes]:
    now = now_micros()
    head = {"format": FORMAT, "version": VERSION, "namespace": archive.namespace, "exported_at": micros_to_iso(now)}
    yield orjson.dumps(head).removesuffix(b"}")
    entities, edges = folded(
        archive.entities,
        archive.edges,
        lambda entity: _entity_fields(entity) | _times(entity, now),
        lambda edge: _edge_fields(edge) | _times(edge, now),
    )
    yield from _encoded_array("entities", entities)
    yield from _encoded_array("edges", edges)
    if archive.words:
        yield from _encoded_array("own_words", (word._asdict() | {"seq": None} for word in archive.words))
    yield b"}\n"


def _encoded_array(key: str, records: Iterable[Json]) -> Iterator[bytes]:
    yield f',\n"{key}":['.encode()
    for index, record in enumerate(records):
        yield b",\n" if index else b"\n"
        yield orjson.dumps({name: value for name, value in record.items() if value is not None})
    yield b"\n]"


def _entity_fields(entity: ArchivedEntity) -> Json:
    return {
        "id": entity.id,
        "kind": entity.kind,
        "own_kind": entity.own_kind,
        "entity_type": entity.entity_type,
        "name": entity.name,
        "description": entity.description,
        "properties": entity.properties,
        "tags": entity.tags,
        "keys": entity.keys or None,
        "aliases": entity.aliases or None,
    }


def _edge_fields(edge: ArchivedEdge) -> Json:
    return {
        "edge_id": edge.edge_id or new_id(),
        "source": edge.source,
        "target": edge.target,
        "relation": edge.relation,
        "own_relation": edge.own_relation,
        "weight": float(edge.weight),
        "properties": edge.properties,
    }


def _times(record: ArchivedEntity | ArchivedEdge, now: int) -> Json:
    times = {"created_at": record.created_at, "updated_at": record.updated_at}
    return {key: micros_to_iso(now if micros is None else micros) for key, micros in times.items()}
