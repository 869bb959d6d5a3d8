"""Gives an entity another kind, and keeps the edges that this makes illegal as plain links."""

from collections.abc import Sequence

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import Edge, Entity, labels_of, quoted, relation_words
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.kg.delete import remove_edges
from khive_desktop.packs.kg.rewiring import yield_to_twin
from khive_desktop.packs.kg.update import save_edit
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary


def _relabelled(edge: Edge) -> Edge:
    # Only `depends_on` may carry a `dependency_kind`.
    renamed = {"dependency_kind": "former_dependency_kind"}
    metadata = {renamed.get(key, key): value for key, value in (edge.metadata or {}).items()}
    labels = [*labels_of(edge), edge.own_relation or relation_words(edge.relation)]
    return edge._replace(relation=PLAIN_LINK, own_relation=None, metadata=metadata | {"labels": labels})


def make_plain_link(tx: Transaction, edge: Edge) -> None:
    """Turns an edge into `links_to`, labelled with what it was. If its ends have one already, that gains the label."""
    if twin := tx.edge_at(edge.namespace, edge.source_seq, edge.target_seq, PLAIN_LINK):
        yield_to_twin(tx, twin, _relabelled(edge), fold=True)
        remove_edges(tx, [edge])
    else:
        tx.save(edge, _relabelled(edge))


def change_kind(tx: Transaction, ontology: Ontology, entity: Entity, kind: str) -> tuple[Entity, int]:
    """Returns the entity, and how many of its edges became plain links. A subtype that the kind lacks becomes a tag."""
    return give_kind(tx, ontology, entity, *ontology.entity_kind_in(read_vocabulary(tx), kind))


def give_kind(
    tx: Transaction,
    ontology: Ontology,
    entity: Entity,
    kind: str,
    implied_type: str | None = None,
    own_kind: str | None = None,
) -> tuple[Entity, int]:
    """As `change_kind`, for a word that has been resolved."""
    changed = with_kind(ontology, entity, kind, implied_type, own_kind)
    if changed is entity:
        return entity, 0
    saved = save_edit(tx, entity, changed)
    return saved, fit_edges(tx, ontology, [entity.seq]) if End.of(saved) != End.of(entity) else 0


def with_kind(ontology: Ontology, entity: Entity, kind: str, implied_type: str | None, own_kind: str | None) -> Entity:
    """The entity itself if it has that kind already."""
    entity_type = implied_type or (entity.entity_type and ontology.types.find(kind, entity.entity_type))
    if (kind, entity_type) == (entity.kind, entity.entity_type):
        return entity if own_kind == entity.own_kind else entity._replace(own_kind=own_kind)
    lost = [entity.entity_type] if entity.entity_type and entity.entity_type not in (entity_type, *entity.tags) else []
    changed = entity._replace(kind=kind, entity_type=entity_type, own_kind=own_kind, tags=[*entity.tags, *lost])
    return changed._replace(properties=fitted_to(kind, entity.properties))


def fit_edges(tx: Transaction, ontology: Ontology, seqs: Sequence[int]) -> int:
    """Once these entities have their new kinds, makes plain links of their illegal edges, and counts the live ones."""
    edges = [edge for edge in tx.edges_touching(seqs) if not edge.target_backend]
    converted = 0
    ends = tx.ends_of(edges)
    for edge in edges:
        source = End.of(ends[edge.source_seq])
        target = End.of(ends[edge.target_seq])
        if ontology.allows(edge.relation, source, target):
            continue
        if edge.source_seq == edge.target_seq or not ontology.allows(PLAIN_LINK, source, target):
            at = ends[edge.source_seq if edge.source_seq in seqs else edge.target_seq]
            reason = f"as a {End.of(at)}, {quoted(at)} cannot have {quoted(edge)}; remove that first"
            raise InvalidInput(reason, field="kind")
        converted += edge.deleted_at is None
        make_plain_link(tx, edge)
    return converted
