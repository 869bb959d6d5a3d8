"""The edges that could join two records, and writing the one that is picked. It knows no Qt."""

from typing import Any, NamedTuple

from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import End
from khive_desktop.model.records import Edge, Endpoint, is_live, labels_of, relation_words
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS
from khive_desktop.packs.kg.link import stored_order
from khive_desktop.store.reader import Reader


class Choice(NamedTuple):
    source: Endpoint
    target: Endpoint
    relation: str
    existing: Edge | None

    @property
    def words(self) -> str:
        return relation_words(self.relation)

    @property
    def meaning(self) -> str:
        return "already linked" if self.existing else RELATIONS[self.relation].meaning


async def link_choices(session: Session, source: Endpoint, target: Endpoint) -> list[Choice]:
    """The legal relations from `source` to `target`, then those that are legal only the other way."""
    forward, backward = (
        session.ontology.legal_relations(End.of(a), End.of(b)) for a, b in ((source, target), (target, source))
    )
    wanted = [(source, target, relation) for relation in sorted(forward, key=lambda name: name == PLAIN_LINK)]
    wanted += [(target, source, relation) for relation in backward if relation not in forward]

    def existing(reader: Reader, start: Endpoint, end: Endpoint, relation: str) -> Edge | None:
        first, second = stored_order(relation, start, end)
        edge = reader.edge_at(start.namespace, first.seq, second.seq, relation)
        return edge if edge and is_live(edge) else None

    return await session.read(lambda reader: [Choice(*each, existing(reader, *each)) for each in wanted])


async def write_link(session: Session, choice: Choice, label: str = "") -> None:
    """`link` would replace an existing edge's weight and metadata, so such an edge only gains the label."""
    if edge := choice.existing:
        if not label or label in labels_of(edge):
            raise Conflict("these two are already linked in that way", field="relation")
        await session.do("update", id=edge.id, properties=(edge.metadata or {}) | {"labels": [*labels_of(edge), label]})
        return
    ends: dict[str, Any] = {"source_id": choice.source.id, "target_id": choice.target.id}
    if label:
        ends["metadata"] = {"labels": [label]}
    await session.do("link", relation=choice.relation, resurrect=True, namespace=choice.source.namespace, **ends)
