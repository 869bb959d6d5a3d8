"""Adding, linking, tagging and deleting records, and taking that back."""

from collections.abc import Awaitable, Sequence
from typing import NamedTuple

from khive_desktop.gui.api import words
from khive_desktop.gui.api.core import Core
from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import End
from khive_desktop.model.own_words import Word
from khive_desktop.model.records import Edge, Endpoint, Entity, Note, is_live, labels_of, relation_words
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS
from khive_desktop.model.values import check_not_blank
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.duplicates import look_alikes as duplicates
from khive_desktop.packs.kg.link import stored_order
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES


class LinkChoice(NamedTuple):
    """An edge that the rules allow, with the one that is there already. `relation` is the base of an `own` word."""

    source: Endpoint
    target: Endpoint
    relation: str
    own: Word | None = None
    #: Whether it is offered by its inverse name, which reads from `target` to `source`.
    is_inverse: bool = False
    existing: Edge | None = None

    @property
    def words(self) -> str:
        if self.own is None:
            return relation_words(self.relation)
        return (self.own.inverse if self.is_inverse else None) or self.own.name

    @property
    def first(self) -> Endpoint:
        """The end from which `words` read."""
        return self.target if self.is_inverse else self.source

    @property
    def meaning(self) -> str:
        if self.existing:
            return "already linked"
        if self.own is None:
            return RELATIONS[self.relation].meaning
        if not self.own.seq:
            return "a new relation of your own"
        return f"the inverse of “{self.own.name}”" if self.is_inverse else "your own relation"


async def add_entity(core: Core, kind: str, name: str, description: str) -> Entity:
    """A kind that is new is defined with it."""
    check_not_blank(name, "name")
    properties = fitted_to(words.base_of_kind(core, check_not_blank(kind, "kind")), None)
    made = await words.do_with_kind(
        core, "create", kind, name=name, description=description or None, properties=properties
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
    own = core.graph.vocabulary.kind(kind)
    return await core.read(lambda reader: duplicates.look_alikes(reader, name, own.base if own else kind, most))


async def link_choices(core: Core, source: Endpoint, target: Endpoint) -> list[LinkChoice]:
    """The relations that are legal from `source` to `target`, then those that are legal only the other way.

    The user's own come last, the most used first, and with their inverses.
    """
    forward = core.ontology.legal_relations(End.of(source), End.of(target))
    backward = core.ontology.legal_relations(End.of(target), End.of(source))
    wanted = []
    if source.seq != target.seq:
        wanted += [LinkChoice(source, target, name) for name in sorted(forward, key=lambda name: name == PLAIN_LINK)]
        wanted += [LinkChoice(target, source, name) for name in backward if name not in forward]
    uses = words.uses(core.graph, "relation")
    for word in sorted(core.graph.vocabulary.relations, key=lambda word: -uses.get(word.name, 0)):
        if word.base in forward:
            wanted.append(LinkChoice(source, target, word.base, word))
        if word.base in backward and source.seq != target.seq and (word.inverse or word.base not in forward):
            wanted.append(LinkChoice(target, source, word.base, word, is_inverse=bool(word.inverse)))

    def with_existing(reader: Reader, choice: LinkChoice) -> LinkChoice:
        first, second = stored_order(choice.relation, choice.source, choice.target)
        own = choice.own.name if choice.own else None
        edge = reader.edge_at(choice.source.namespace, first.seq, second.seq, choice.relation, own)
        return choice._replace(existing=edge if edge and is_live(edge) else None)

    return await core.read(lambda reader: [with_existing(reader, choice) for choice in wanted])


def choice_of_new_word(source: Endpoint, target: Endpoint, typed: str) -> LinkChoice:
    """`link` defines it."""
    return LinkChoice(source, target, PLAIN_LINK, Word(0, "relation", typed, PLAIN_LINK))


async def link(core: Core, choice: LinkChoice, label: str = "") -> None:
    """The verb `link` would replace an existing edge's weight and metadata, so such an edge only gains the label."""
    if edge := choice.existing:
        if not label or label in labels_of(edge):
            raise Conflict("these two are already linked in that way", field="relation")
        await core.do("update", id=edge.id, properties=(edge.metadata or {}) | {"labels": [*labels_of(edge), label]})
        return
    labelled = {"metadata": {"labels": [label]}} if label else {}
    await words.do_with_relation(
        core,
        "link",
        choice.own.name if choice.own else choice.relation,
        source_id=choice.source.id,
        target_id=choice.target.id,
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
