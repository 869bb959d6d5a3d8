"""The changes that a proposal can hold. Each knows what to check when proposed, and how to apply itself."""

from collections.abc import Mapping
from copy import deepcopy
from types import MappingProxyType
from typing import Any, ClassVar

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.relations import parse_relation
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.packs.kg.link import LinkSpec, link_one
from khive_desktop.packs.kg.merge import MergeParams, merge_pair
from khive_desktop.packs.kg.update import Patch, update_entity
from khive_desktop.runtime.params import Fraction, FullId, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


class Changeset(Params):
    kind: str
    new_entries: ClassVar[int] = 0

    def check(self, reader: Reader, runtime: Runtime) -> None:
        """What is refused at `propose` already. Everything else waits for the apply."""

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        """Returns the ids of the records that it created."""
        return []


def _read_only(draft: Params, kind: str) -> Mapping[str, Any]:
    return MappingProxyType(deepcopy(draft.model_dump()) | {"kind": kind})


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


class AddEntity(Changeset):
    entity: EntityDraft
    new_entries = 1

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        kind, _ = runtime.ontology.entity_kind(self.entity.kind)
        runtime.kind_hook(kind).validate_proposal_entity(_read_only(self.entity, kind))
        return [runtime.add_entity(tx, **self.entity.model_dump()).id]


class UpdateEntity(Changeset):
    id: FullId
    patch: EntityFields

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        update_entity(tx, runtime, tx.find_live(self.id, [ENTITIES]), Patch.parse(self.patch.given()))
        return []


class AddEdge(Changeset):
    source: FullId
    target: FullId
    relation: str
    weight: Fraction | None = None

    def check(self, reader: Reader, runtime: Runtime) -> None:
        parse_relation(self.relation)

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        weight = 1.0 if self.weight is None else self.weight
        spec = LinkSpec(source_id=self.source, target_id=self.target, relation=self.relation, weight=weight)
        return [link_one(tx, runtime, spec)["id"]]


class AddNote(Changeset):
    note: NoteDraft
    new_entries = 1

    def check(self, reader: Reader, runtime: Runtime) -> None:
        kind = runtime.ontology.note_kind(self.note.kind)
        runtime.kind_hook(kind).validate_proposal_note(_read_only(self.note, kind))

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        self.check(tx, runtime)
        return [add_note(tx, runtime.ontology.note_kind(self.note.kind), Draft.parse(self.note.model_dump())).id]


class MergeEntities(Changeset):
    into: FullId
    duplicate: FullId = Field(alias="from")

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        merge_pair(tx, runtime.ontology, MergeParams(into_id=self.into, from_id=self.duplicate, force=True))
        return []


class SupersedeEntity(Changeset):
    old: FullId
    new: FullId

    def check(self, reader: Reader, runtime: Runtime) -> None:
        for end in (self.old, self.new):
            reader.find_live(end, [ENTITIES])

    def apply(self, tx: Transaction, runtime: Runtime) -> list[str]:
        link_one(tx, runtime, LinkSpec(source_id=self.new, target_id=self.old, relation="supersedes"))
        return []


class Compound(Changeset):
    steps: list[Json]


_CHANGESETS: dict[str, type[Changeset]] = {
    "add_entity": AddEntity,
    "update_entity": UpdateEntity,
    "add_edge": AddEdge,
    "add_note": AddNote,
    "merge_entities": MergeEntities,
    "supersede_entity": SupersedeEntity,
    "compound": Compound,
}


def parse_changeset(raw: Json) -> Changeset:
    """A compound of one step gives that step; an empty one changes nothing."""
    kind = raw.get("kind")
    if not isinstance(kind, str) or kind not in _CHANGESETS:
        raise InvalidInput(f"a changeset's kind is one of: {', '.join(_CHANGESETS)}", field="changeset")
    try:
        changeset = _CHANGESETS[kind].parse(raw)
    except InvalidInput as error:
        raise InvalidInput(f"changeset {kind}: {error.reason}", field="changeset") from None
    if not (isinstance(changeset, Compound) and changeset.steps):
        return changeset
    if len(changeset.steps) > 1:
        raise InvalidInput("a compound changeset may hold one step at most; propose each step", field="changeset")
    return parse_changeset(changeset.steps[0])
