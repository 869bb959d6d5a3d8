"""Asks the matcher about two entities. It is shown their surroundings, and not the whole store as in a scan."""

import numpy as np

from khive_desktop.analysis.matching.inputs import Collection, Match
from khive_desktop.analysis.matching.matcher import find_duplicates
from khive_desktop.model.records import Edge, Entity, is_live
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.packs.desktop.duplicates.reading import as_record, page_start
from khive_desktop.store.folders import texts_of
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.verdicts import kept_apart

_MOST_RIVALS = 6
_MOST_EDGES = 150


def _edges_around(reader: Reader, seqs: set[int]) -> list[Edge]:
    """Two hops, which reach an author's co-authors."""
    near = [edge for seq in seqs for edge in reader.edges_touching([seq], _MOST_EDGES // len(seqs))]
    far = reader.edges_touching(_ends(near) - seqs, _MOST_EDGES)
    return [edge for edge in {edge.seq: edge for edge in (*near, *far)}.values() if is_live(edge)]


def _ends(edges: list[Edge]) -> set[int]:
    return {seq for edge in edges for seq in (edge.source_seq, edge.target_seq)}


def match_of(reader: Reader, first: Entity, second: Entity) -> Match | None:
    """The group that holds both, if the matcher would suggest one."""
    pair = {first.seq, second.seq}
    rivals = {each.seq for one in (first, second) for each in look_alikes(reader, one.name, one.kind, _MOST_RIVALS)}
    edges = _edges_around(reader, pair | rivals)
    entities = list(filter(is_live, reader.records(ENTITIES, pair | rivals | _ends(edges))))
    row_of = {entity.seq: row for row, entity in enumerate(entities)}
    links = [
        (row_of[edge.source_seq], row_of[edge.target_seq])
        for edge in edges
        if edge.source_seq in row_of and edge.target_seq in row_of
    ]
    by_id = {entity.id: row for row, entity in enumerate(entities)}
    rejected = [[[by_id[id_] for id_ in side if id_ in by_id] for side in sides] for sides in kept_apart(reader)]
    pages = {one.seq: page_start(text) for one in (first, second) for text in texts_of(reader, one)[:1]}
    records = [as_record(entity, (), pages.get(entity.seq)) for entity in entities]
    collection = Collection(records, np.array(links, np.int64).reshape(-1, 2), rejected=rejected)
    rows = {row_of[seq] for seq in pair}
    return next((match for match in find_duplicates(collection) if rows <= set(match.rows)), None)
