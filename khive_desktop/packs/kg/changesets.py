"""The changes that a proposal can hold. Each knows what to check when proposed, and how to apply itself.

A record that has been merged since it was named stands for its survivor.
"""

from collections.abc import Mapping
from copy import deepcopy
from types import MappingProxyType
from typing import Any

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.changing_kind import change_kind
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.packs.kg.delete import delete_record
from khive_desktop.packs.kg.kinds import find_editable
from khive_desktop.packs.kg.link import MAX_BULK, LinkSpec, link_one
from khive_desktop.packs.kg.merge import MergeParams, merge_pair
from khive_desktop.packs.kg.new_words import NewKind, NewRelation, NewWord
from khive_desktop.packs.kg.subgraph import PartEdge, PartEntity, PartNote, Refs, add_edge, part
from khive_desktop.packs.kg.update import Patch, update_entity
from khive_desktop.runtime.params import Fraction, FullId, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.merges import survivor_id
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

# Few enough for the owner to read.
_MOST_NEW_WORDS = 10


class Changeset(Params):
    kind: str

    def entries(self) -> int:
        """How many entities and notes it would create."""
        return 0

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        """What is refused at `propose` already. Anything else only earns a warning there."""

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        """Returns the ids of the records that it created."""
        return []


class _Definition(Changeset, NewWord):
    def check(self, tx: Transaction, runtime: Runtime) -> None:
        with tx.savepoint(keep=False):
            self.apply(tx, runtime)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        self.define(tx, runtime.ontology)
        return []


class DefineKind(_Definition, NewKind):
    pass


class DefineRelation(_Definition, NewRelation):
    pass


class WithNewWords(Changeset):
    """It may bring the own kinds and relations that it uses."""

    new_kinds: list[NewKind] = Field(default_factory=list, max_length=_MOST_NEW_WORDS)
    new_relations: list[NewRelation] = Field(default_factory=list, max_length=_MOST_NEW_WORDS)

    def define_words(self, tx: Transaction, runtime: Runtime) -> None:
        for word in (*self.new_kinds, *self.new_relations):
            word.define(tx, runtime.ontology)


def _read_only(draft: Params, kind: str) -> Mapping[str, Any]:
    return MappingProxyType(deepcopy(draft.model_dump(exclude={"ref"})) | {"kind": kind})


class EntityFields(Params):
    name: str | None = None
    description: str | None = None
    properties: Json | None = None
    tags: list[str] | None = None


class EntityDraft(EntityFields):
    kind: str
    name: str


class NoteDraft(Params):
    kind: str
    content: str
    name: str | None = None
    properties: Json | None = None


def _add_entity(tx: Transaction, runtime: Runtime, draft: EntityDraft | PartEntity) -> str:
    kind = runtime.ontology.entity_kind_in(read_vocabulary(tx), draft.kind).base
    runtime.kind_hook(kind).validate_proposal_entity(_read_only(draft, kind))
    return runtime.add_entity(tx, **draft.model_dump(exclude={"ref"})).id


def _admitted_kind(runtime: Runtime, draft: NoteDraft | PartNote) -> str:
    kind = runtime.ontology.note_kind(draft.kind)
    runtime.kind_hook(kind).validate_proposal_note(_read_only(draft, kind))
    return kind


def _add_note(tx: Transaction, runtime: Runtime, draft: NoteDraft | PartNote, about: list[str]) -> str:
    fields = draft.model_dump(exclude={"ref"}) | {"annotates": about}
    return add_note(tx, _admitted_kind(runtime, draft), Draft.parse(fields), runtime).id


class AddEntity(WithNewWords):
    entity: EntityDraft

    def entries(self) -> int:
        return 1

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        with tx.savepoint(keep=False):
            self.define_words(tx, runtime)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        self.define_words(tx, runtime)
        return [_add_entity(tx, runtime, self.entity)]


class UpdateEntity(Changeset):
    id: FullId
    patch: EntityFields

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        entity = tx.find_live(survivor_id(tx, self.id), [ENTITIES])
        update_entity(tx, runtime, entity, Patch.parse(self.patch.given()))
        return []


class AddEdge(WithNewWords):
    source: FullId
    target: FullId
    relation: str
    weight: Fraction | None = None

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        with tx.savepoint(keep=False):
            self.define_words(tx, runtime)
            read_vocabulary(tx).parse_relation(self.relation)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        self.define_words(tx, runtime)
        weight = 1.0 if self.weight is None else self.weight
        source, target = (survivor_id(tx, end) for end in (self.source, self.target))
        spec = LinkSpec(source_id=source, target_id=target, relation=self.relation, weight=weight)
        return [link_one(tx, runtime, spec)["id"]]


class AddNote(Changeset):
    note: NoteDraft

    def entries(self) -> int:
        return 1

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        _admitted_kind(runtime, self.note)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        return [_add_note(tx, runtime, self.note, [])]


class MergeEntities(Changeset):
    into: FullId
    duplicate: FullId = Field(alias="from")

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        into, duplicate = (survivor_id(tx, member) for member in (self.into, self.duplicate))
        merge_pair(tx, runtime.ontology, MergeParams(into_id=into, from_id=duplicate, force=True))
        return []


class SupersedeEntity(Changeset):
    old: FullId
    new: FullId

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        for end in (self.old, self.new):
            tx.find_live(survivor_id(tx, end), [ENTITIES])

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        new, old = (survivor_id(tx, end) for end in (self.new, self.old))
        link_one(tx, runtime, LinkSpec(source_id=new, target_id=old, relation="supersedes"))
        return []


class DeleteRecord(Changeset):
    """Sends an entity, note or edge to the trash. What was meant for a duplicate must not befall its survivor."""

    id: FullId

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        find_editable(tx, runtime.ontology, self.id, None, live=True)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        delete_record(tx, find_editable(tx, runtime.ontology, self.id, None, live=True))
        return []


class ChangeKind(WithNewWords):
    id: FullId
    to: str

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        with tx.savepoint(keep=False):
            self.apply(tx, runtime)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        self.define_words(tx, runtime)
        change_kind(tx, runtime.ontology, tx.find_live(survivor_id(tx, self.id), [ENTITIES]), self.to)
        return []


class AddSubgraph(WithNewWords):
    """New entities, edges and notes, whose ends are each other's `ref`s or the full ids of stored records."""

    entities: list[PartEntity] = Field(default_factory=list, max_length=MAX_BULK)
    edges: list[PartEdge] = Field(default_factory=list, max_length=MAX_BULK)
    notes: list[PartNote] = Field(default_factory=list, max_length=MAX_BULK)

    def entries(self) -> int:
        return len(self.entities) + len(self.notes)

    def check(self, tx: Transaction, runtime: Runtime) -> None:
        with tx.savepoint(keep=False):
            self.apply(tx, runtime)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        if not (self.entities or self.edges or self.notes):
            raise InvalidInput("a subgraph needs at least one entity, edge or note", field="changeset")
        self.define_words(tx, runtime)
        refs, created = Refs(tx), []
        for index, entity in enumerate(self.entities):
            with part("entities", index):
                created.append(refs.bind(entity.ref, _add_entity(tx, runtime, entity)))
                tx.check_rules()
        # A note may be about an edge, and an edge may start at a note.
        of_notes = {note.ref for note in self.notes}
        for after_notes in (False, True):
            for index, edge in enumerate(self.edges):
                if bool(of_notes & {edge.source, edge.target}) == after_notes:
                    with part("edges", index):
                        edge_id, is_new = add_edge(tx, runtime, edge, refs)
                        refs.bind(edge.ref, edge_id)
                        created += [edge_id] * is_new
            for index, note in enumerate(() if after_notes else self.notes):
                with part("notes", index):
                    about = [refs.id_of(end) for end in note.annotates]
                    created.append(refs.bind(note.ref, _add_note(tx, runtime, note, about)))
                    tx.check_rules()
        return created


class Compound(Changeset):
    steps: list[Json]


CHANGESETS: dict[str, type[Changeset]] = {
    "add_entity": AddEntity,
    "update_entity": UpdateEntity,
    "add_edge": AddEdge,
    "add_note": AddNote,
    "merge_entities": MergeEntities,
    "supersede_entity": SupersedeEntity,
    "delete_record": DeleteRecord,
    "change_kind": ChangeKind,
    "add_subgraph": AddSubgraph,
    "define_kind": DefineKind,
    "define_relation": DefineRelation,
    "compound": Compound,
}


def parse_changeset(raw: Json) -> Changeset:
    """A compound of one step gives that step; an empty one changes nothing."""
    kind = raw.get("kind")
    if not isinstance(kind, str) or kind not in CHANGESETS:
        raise InvalidInput(f"a changeset's kind is one of: {', '.join(CHANGESETS)}", field="changeset")
    try:
        changeset = CHANGESETS[kind].parse(raw)
    except InvalidInput as error:
        raise InvalidInput(f"changeset {kind}: {error.reason}", field="changeset") from None
    if not (isinstance(changeset, Compound) and changeset.steps):
        return changeset
    if len(changeset.steps) > 1:
        raise InvalidInput("a compound changeset may hold one step at most; propose each step", field="changeset")
    return parse_changeset(changeset.steps[0])
