"""Adding, linking, tagging and deleting records, and taking that back."""

from collections.abc import Awaitable, Sequence
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import End
from khive_desktop.model.records import Edge, Endpoint, Entity, Note, is_live, labels_of, relation_words
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.duplicates import look_alikes as duplicates
from khive_desktop.packs.kg.link import stored_order
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES


class LinkChoice(NamedTuple):
    """An edge that the rules allow, with the one that is there already."""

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


async def add_entity(core: Core, kind: str, name: str, description: str) -> Entity:
    made = await core.do(
        "create", kind=kind, name=name, description=description or None, properties=fitted_to(kind, None)
    )
    return await core.read(lambda reader: reader.find(made["id"], [ENTITIES]))


async def add_note(core: Core, about: Sequence[Endpoint], *, kind: str, name: str, content: str) -> Note:
    made = await core.do(
        "create",
        kind=kind,
        content=content,
        name=name or None,
        annotates=[record.id for record in about],
        namespace=about[0].namespace,
    )
    return await core.read(lambda reader: reader.find(made["id"], [NOTES]))


async def look_alikes(core: Core, name: str, kind: str, most: int) -> list[Entity]:
    return await core.read(lambda reader: duplicates.look_alikes(reader, name, kind, most))


async def link_choices(core: Core, source: Endpoint, target: Endpoint) -> list[LinkChoice]:
    """The legal relations from `source` to `target`, then those that are legal only the other way."""
    forward = core.ontology.legal_relations(End.of(source), End.of(target))
    backward = core.ontology.legal_relations(End.of(target), End.of(source))
    wanted = [(source, target, relation) for relation in sorted(forward, key=lambda name: name == PLAIN_LINK)]
    wanted += [(target, source, relation) for relation in backward if relation not in forward]

    def choice(reader: Reader, start: Endpoint, end: Endpoint, relation: str) -> LinkChoice:
        first, second = stored_order(relation, start, end)
        edge = reader.edge_at(start.namespace, first.seq, second.seq, relation)
        return LinkChoice(start, end, relation, edge if edge and is_live(edge) else None)

    return await core.read(lambda reader: [choice(reader, start, end, relation) for start, end, relation in wanted])


async def link(core: Core, choice: LinkChoice, label: str = "") -> None:
    """The verb `link` would replace an existing edge's weight and metadata, so such an edge only gains the label."""
    if edge := choice.existing:
        if not label or label in labels_of(edge):
            raise Conflict("these two are already linked in that way", field="relation")
        await core.do("update", id=edge.id, properties=(edge.metadata or {}) | {"labels": [*labels_of(edge), label]})
        return
    labelled = {"metadata": {"labels": [label]}} if label else {}
    await core.do(
        "link",
        source_id=choice.source.id,
        target_id=choice.target.id,
        relation=choice.relation,
        resurrect=True,
        namespace=choice.source.namespace,
        **labelled,
    )


def tag(core: Core, ids: list[str], *, add: list[str], remove: list[str]) -> Awaitable[object]:
    return core.do("desktop.tag", ids=ids, add=add, remove=remove)


def delete(core: Core, ids: list[str]) -> Awaitable[object]:
    return core.do("desktop.delete", ids=ids)


def add_sample(core: Core) -> Awaitable[object]:
    return core.do("desktop.add_sample")


def undo(core: Core) -> Awaitable[object]:
    return core.do("desktop.undo")


def redo(core: Core) -> Awaitable[object]:
    return core.do("desktop.redo")
