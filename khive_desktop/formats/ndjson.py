"""An archive as NDJSON for git, in which the same graph always gives the same bytes; and its content hash."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from pathlib import Path

import orjson

from khive_desktop.formats import archive as archives
from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.saving import Written, save_files
from khive_desktop.formats.suffixes import NDJSON_FILES, is_one_ndjson_file, kg_folder
from khive_desktop.formats.text import naming, parse_json, read_text, with_plain_line_ends
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.time import micros_to_datetime
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json, full_id

_GITIGNORE = b"*\n!.gitignore\n!config.toml\n!kg/\n!kg/**\nkg/remotes/\n"
_LEFT_OUT_IF_EMPTY = ("own_kind", "entity_type", "keys", "aliases")
_WRITTEN_KEYS = frozenset({"id", "kind", "name", "tags", "created_at", "updated_at"})


def is_archive(path: Path, text: str) -> bool:
    """Whether NDJSON is ours and so held to the strict rules: by its place, or by its first record."""
    if path.name in NDJSON_FILES and path.parent.name == "kg":
        return True
    try:
        first = orjson.loads(text[: 2**24].lstrip().partition("\n")[0].partition("\r")[0])
    except orjson.JSONDecodeError:
        return path.name in NDJSON_FILES and not text.strip()
    if not isinstance(first, dict):
        return False
    is_whole = first.keys() >= _WRITTEN_KEYS or (path.name == NDJSON_FILES[0] and first.keys() >= {"kind", "name"})
    own_id = first.get("id") if is_whole else first.get("edge_id")
    return isinstance(own_id, str) and full_id(own_id) is not None


def read_edge(record: Json) -> ArchivedEdge:
    if "edge_id" not in record:
        raise InvalidInput("edge_id is missing")
    return archives.read_edge({"weight": 1.0} | record)


def read_ndjson(path: Path) -> Archive:
    """One bad line refuses the file."""
    text = read_text(path, None, "an archive is saved as UTF-8")
    archive = Archive(DEFAULT_NAMESPACE, [], [], lines={"entities": [], "edges": []})
    carried: list[ArchivedEdge] = []
    with naming(path):
        for line, content in enumerate(with_plain_line_ends(text).split("\n"), 1):
            if not content.strip():
                continue
            if not isinstance(record := parse_json(content, f"line {line}"), dict):
                raise InvalidInput(f"line {line} must be an object")
            is_edge = path.name == NDJSON_FILES[1] or "edge_id" in record or record.keys() >= {"source", "target"}
            listing = "edges" if is_edge else "entities"
            try:
                if is_edge:
                    archive.edges.append(read_edge(record))
                else:
                    archive.entities.append(archives.read_entity(record))
                carried += archives.carried_edges(record, listing, len(archive.lines[listing]))
            except InvalidInput as error:
                raise InvalidInput(f"line {line}: {error.reason}") from error
            archive.lines[listing].append(line)
        archive.edges += carried
        archives.refuse_repeats(archive)
    return archive


def write_ndjson(path: Path, archive: Archive, progress: Written | None = None) -> None:
    write = write_ndjson_file if is_one_ndjson_file(path) else write_ndjson_folder
    write(path, archive, progress)


def write_ndjson_folder(root: Path, archive: Archive, progress: Written | None = None) -> None:
    """Leaves alone whatever else is in the folder."""
    folder = kg_folder(root)
    files = {folder / name: lines for name, lines in zip(NDJSON_FILES, _lines(archive), strict=True)}
    # A bad weight is refused before any folder is made.
    for edge in archive.edges:
        _weight(edge.weight)
    lay_out(root)
    save_files(files, progress)


def lay_out(root: Path) -> None:
    """Makes `.khive/kg`, and the `.gitignore` above it, where they are missing."""
    folder = kg_folder(root)
    try:
        for each in dict.fromkeys((root, folder.parent, folder) if root != folder else (folder.parent, folder)):
            each.mkdir(exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot write {root}: {error.strerror}", field="path") from error
    if not os.path.lexists(ignore := folder.parent / ".gitignore"):
        save_files({ignore: [_GITIGNORE]})


def write_ndjson_file(path: Path, archive: Archive, progress: Written | None = None) -> None:
    """The lines of the two files, one after the other."""
    save_files({path: chain(*_lines(archive))}, progress)


def content_hash(archive: Archive) -> str:
    entities, edges = _in_order(archive)
    content = {"edges": [*map(content_of, edges)], "entities": [*map(content_of, entities)]}
    return "sha256:" + hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()


def content_of(record: ArchivedEntity | ArchivedEdge) -> Json:
    """The fields that count towards the hash, for orjson to write."""
    if isinstance(record, ArchivedEdge):
        return _edge_fields(record)
    return _entity_fields(record) | {"entity_type": record.entity_type}


def in_canonical_order(edge: ArchivedEdge) -> ArchivedEdge:
    is_reversed = RELATIONS[edge.relation].symmetric and edge.target < edge.source
    return replace(edge, source=edge.target, target=edge.source) if is_reversed else edge


def _in_order(archive: Archive) -> tuple[list[ArchivedEntity], list[ArchivedEdge]]:
    edges = sorted(
        map(in_canonical_order, archive.edges), key=lambda e: (e.source, e.target, e.relation, e.own_relation or "")
    )
    return sorted(archive.entities, key=lambda entity: entity.id), edges


def _lines(archive: Archive) -> list[Iterator[bytes]]:
    """Those of the entities, and of the edges. Not to be kept in lists: each holds 4 KiB, however short it is."""

    def encoded(records: Iterable[Json]) -> Iterator[bytes]:
        return (orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)

    listings = archives.folded(
        *_in_order(archive),
        lambda entity: _entity_fields(entity) | _times(entity),
        lambda edge: _edge_fields(edge) | _times(edge),
    )
    return list(map(encoded, listings))


def _times(record: ArchivedEntity | ArchivedEdge) -> Json:
    return {"created_at": _time(record.created_at), "updated_at": _time(record.updated_at)}


def _entity_fields(entity: ArchivedEntity) -> Json:
    fields = {
        "id": entity.id,
        "kind": entity.kind,
        "own_kind": entity.own_kind,
        "entity_type": entity.entity_type,
        "name": entity.name,
        "description": entity.description,
        "properties": _sorted(entity.properties),
        "tags": sorted(entity.tags),
        "keys": sorted(entity.keys),
        "aliases": [{"alias": a, "origin": o} for a, o in sorted((e["alias"], e["origin"]) for e in entity.aliases)],
    }
    return {key: value for key, value in fields.items() if value or key not in _LEFT_OUT_IF_EMPTY}


def _edge_fields(edge: ArchivedEdge) -> Json:
    return {
        "edge_id": edge.edge_id,
        "source": edge.source,
        "target": edge.target,
        "relation": edge.relation,
        **({"own_relation": edge.own_relation} if edge.own_relation else {}),
        "weight": _weight(edge.weight),
        "properties": _sorted(edge.properties),
    }


def _sorted(properties: Json | None) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(properties, option=orjson.OPT_SORT_KEYS))


@lru_cache(maxsize=1024)
def _weight(weight: float) -> orjson.Fragment:
    """The shortest decimal that reads back the same, and never `1e-7`, which has no decimal point."""
    if not 0 <= weight <= 1:
        raise InvalidInput(f"an edge has the weight {weight}, which is not from 0 to 1")
    return orjson.Fragment(format(Decimal(repr(abs(float(weight)))), "f"))


@lru_cache(maxsize=1024)
def _time(micros: int) -> str:
    digits = "microseconds" if micros % 1000 else "milliseconds" if micros % 10**6 else "seconds"
    return micros_to_datetime(micros).isoformat(timespec=digits)
