"""Stored records as an archive holds them."""

from collections.abc import Sequence

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.model.records import Edge, Entity
from khive_desktop.store.reader import Reader
from khive_desktop.store.vocabulary import read_vocabulary


def edges_within(edges: list[Edge], seqs: set[int]) -> list[Edge]:
    """A file has no namespaces, so edges that differ only in theirs would be repeats: the newest stands for them."""
    inside = (edge for edge in edges if edge.source_seq in seqs and edge.target_seq in seqs)
    return list({(e.source_seq, e.target_seq, e.relation, e.own_relation): e for e in inside}.values())


def archive_of(reader: Reader, namespace: str, entities: Sequence[Entity], edges: Sequence[Edge]) -> Archive:
    archived = [
        ArchivedEntity(
            *(entity.id, entity.kind, entity.name, entity.entity_type, entity.description, entity.properties),
            *(list(entity.tags), list(entity.keys), list(entity.aliases), entity.created_at, entity.updated_at),
            own_kind=entity.own_kind,
        )
        for entity in entities
    ]
    links = [
        ArchivedEdge(
            *(e.id, e.source_id, e.target_id, e.relation, e.weight, e.metadata, e.created_at, e.updated_at),
            own_relation=e.own_relation,
        )
        for e in edges
    ]
    used = {"kind": {entity.own_kind for entity in entities}, "relation": {edge.own_relation for edge in edges}}
    words = [word for word in read_vocabulary(reader).words if word.name in used[word.sort]]
    return Archive(namespace, archived, links, words=words)
