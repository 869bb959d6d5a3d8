"""Turns what a store holds into what the matcher takes: one collection for each namespace."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from khive_desktop.analysis.matching.inputs import Collection, Record, Rows
from khive_desktop.analysis.matching.pages import PAGE_CHARACTERS
from khive_desktop.analysis.matching.profiles import VALUE_CHARACTERS
from khive_desktop.formats.markdown import split_page
from khive_desktop.model.records import Entity, Note, is_live
from khive_desktop.store import folders, vectors, verdicts
from khive_desktop.store.arrays import read_graph
from khive_desktop.store.reader import MAX_REDIRECTS, Reader
from khive_desktop.store.tables import ENTITIES, NOTES

_ROW_IDS = ("source_id", "source_id (column)")


class Part(NamedTuple):
    """The live entities of one namespace, since no merge crosses namespaces."""

    seqs: list[int]
    collection: Collection


def read_parts(reader: Reader, namespaces: Container[str] | None) -> list[Part]:
    live: dict[str, list[Entity]] = defaultdict(list)
    merged: dict[str, Entity] = {}
    for entity in reader.scan(ENTITIES, "WHERE deleted_at ISNULL OR merged_into NOTNULL ORDER BY seq"):
        if not is_live(entity):
            merged[entity.id] = entity
        elif namespaces is None or entity.namespace in namespaces:
            live[entity.namespace].append(entity)
    sources: dict[str, list[str]] = defaultdict(list)
    for entity_id, source in verdicts.givers(reader):
        sources[entity_id].append(source)
    edges = read_graph(reader).edges
    ends = np.column_stack([edges.source_seq, edges.target_seq])
    judged = verdicts.kept_apart(reader)
    pages = _pages(reader)
    return [_part(reader, entities, merged, sources, pages, ends, judged) for entities in live.values()]


def _pages(reader: Reader) -> dict[int, str]:
    """By the seq of the entity that each was made for."""
    owners = {note_id: seq for _, _, note_id, seq, _ in folders.present_pages(reader)}
    return {owners[note.id]: page_start(note) for note in reader.with_ids(NOTES, owners)}


def page_start(text: Note) -> str:
    return split_page(text.content)[2].strip()[:PAGE_CHARACTERS]


def _part(
    reader: Reader,
    entities: list[Entity],
    merged: Mapping[str, Entity],
    sources: Mapping[str, list[str]],
    pages: Mapping[int, str],
    ends: Rows,
    judged: list[list[list[str]]],
) -> Part:
    row_of = {entity.id: row for row, entity in enumerate(entities)}
    records = [as_record(entity, sources.get(entity.id, ()), pages.get(entity.seq)) for entity in entities]
    accepted = []
    for gone in merged.values():
        if (row := row_of.get(_survivor_id(gone, merged))) is not None:
            row_of[gone.id] = row
            absorbed = as_record(gone, sources.get(gone.id, ()))
            # Without the aliases, which the merge itself made agree.
            accepted.append(
                (as_record(entities[row], sources.get(entities[row].id, ()))._replace(aliases=()), absorbed)
            )
            page = records[row].page or pages.get(gone.seq, records[row].page)
            records[row] = records[row]._replace(sources=(*records[row].sources, *absorbed.sources), page=page)
    rejected = [[[row_of[id_] for id_ in side if id_ in row_of] for side in sides] for sides in judged]
    seqs = np.array([entity.seq for entity in entities])
    links = np.searchsorted(seqs, ends[np.isin(ends, seqs).all(axis=1)])
    meanings, embedded = vectors.of_records(reader, seqs)
    return Part(
        seqs.tolist(),
        Collection(records, links, meanings.astype(np.float16) if embedded.any() else None, rejected, accepted),
    )


def _survivor_id(entity: Entity, merged: Mapping[str, Entity]) -> str:
    reached = entity.id
    for _ in range(MAX_REDIRECTS):
        if reached not in merged:
            break
        reached = merged[reached].merged_into or ""
    return reached


def as_record(entity: Entity, sources: Sequence[str], page: str | None = None) -> Record:
    properties = entity.properties or {}
    # A row without a name is imported under its id, which is no more evidence there than in `source_id`.
    name = "" if entity.name == properties.get("source_id") and _looks_like_an_id(entity.name) else entity.name
    return Record(
        name,
        entity.kind,
        {key: value for key, value in properties.items() if key not in _ROW_IDS},
        (entity.description or "")[:VALUE_CHARACTERS],
        tuple(entry["alias"] for entry in entity.aliases),
        tuple(entity.tags),
        tuple(sources),
        page,
    )


def _looks_like_an_id(name: str) -> bool:
    """Many node lists use names as their ids, and those are still names."""
    return " " not in name and any(character.isdecimal() or character in "/:_" for character in name)
