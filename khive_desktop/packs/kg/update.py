"""The `update` verb."""

from typing import Annotated, TypeVar

from pydantic import Field

from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.pages import taken_over
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, natural_key, quoted, to_json
from khive_desktop.model.relations import check_metadata
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json, check_not_blank, check_properties, fits_as_alias
from khive_desktop.packs.kg.delete import log_change, remove_edges
from khive_desktop.packs.kg.kinds import find_editable, refuse_foreign
from khive_desktop.packs.kg.link import between
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Fraction, Params
from khive_desktop.runtime.rules import check_rules, edge_written, rules_of
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import ENDPOINT_TABLES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

G = TypeVar("G", bound=GraphRecord)

_NODE_FIELDS = ("name", "properties", "tags", "remove_properties", "expected_version")
_ENTITY_FIELDS = (*_NODE_FIELDS, "description", "entity_type", "add_aliases", "remove_aliases", "keep_old_name")
_NOTE_FIELDS = (*_NODE_FIELDS, "content", "salience", "decay_factor")
_EDGE_FIELDS = ("relation", "weight", "properties")


class Patch(Params):
    name: str | None = None
    """A renamed entity keeps its old name as an alias."""
    description: str | None = None
    """Of an entity; null clears it."""
    entity_type: str | None = None
    """Of an entity; null clears it."""
    properties: Json | None = None
    """Overwrites these keys of an entity or note; replaces all of an edge's metadata."""
    remove_properties: list[str] | None = None
    """Keys to drop, after `properties` is applied."""
    tags: list[str] | None = None
    """Replaces the whole list."""
    add_aliases: list[str] | None = None
    """Other names of an entity."""
    remove_aliases: list[str] | None = None
    """Only aliases that a caller added can be removed."""
    keep_old_name: bool = True
    """False renames without leaving an alias."""
    content: str | None = None
    """Of a note."""
    salience: Fraction | None = None
    """Of a note, from 0 to 1; null clears it."""
    decay_factor: Annotated[float, Field(ge=0)] | None = None
    """Of a note, per day; null clears it."""
    relation: str | None = None
    """Of an edge. An own relation's inverse turns the edge round."""
    weight: Fraction | None = None
    """Of an edge, from 0 to 1."""
    expected_version: int | None = None
    """Refuses the update if the record's version is another."""


class UpdateParams(Patch):
    id: str
    """A UUID, 8 or more of its first digits, or an entity's exact name."""
    kind: str | None = None
    """What the record must be."""


def save_edit(tx: Transaction, old: G, new: G) -> G:
    """Saves an edit, and logs which fields it changed."""
    changed = [name for name, was, now in zip(old._fields, old, new, strict=True) if not same(was, now)]
    facts: Json = {"changed_fields": [{"metadata": "properties"}.get(n, n) for n in changed if not n.endswith("_seq")]}
    tx.name = f"Edit {quoted(old)}"
    if isinstance(old, Entity) and isinstance(new, Entity) and "name" in changed:
        facts |= {"previous_name": old.name, "name": new.name}
        tx.name = f"Rename {quoted(old)} to {quoted(new)}"
    log_change(tx, old, "updated", **facts)
    return tx.save(old, new, always=True)


def _patched_properties(stored: Json | None, patch: Patch, extra: Json) -> Json | None:
    check_properties(patch.properties)
    if not (patch.properties or patch.remove_properties or extra):
        return stored
    merged = (stored or {}) | (patch.properties or {}) | extra
    return {key: value for key, value in merged.items() if key not in (patch.remove_properties or ())}


def _patched_aliases(entity: Entity, name: str, patch: Patch) -> tuple[list[dict[str, str]], Json]:
    """The aliases after the patch, and those that could not be added or removed."""
    adding, removing = patch.add_aliases or [], patch.remove_aliases or []
    if both := set(adding) & set(removing):
        raise InvalidInput(f"the alias {min(both)!r} is both added and removed", field="add_aliases")
    if not all(map(fits_as_alias, adding)):
        raise InvalidInput("an alias is 1 to 512 bytes long, with no NUL", field="add_aliases")
    removed = {entry["alias"] for entry in entity.aliases if entry["origin"] == "caller"} & set(removing)
    wanted = [entry for entry in entity.aliases if entry["alias"] not in removed]
    if name != entity.name and patch.keep_old_name:
        wanted.append({"alias": entity.name, "origin": "rename"})
    wanted += ({"alias": alias, "origin": "caller"} for alias in adding)
    aliases = tidy_aliases(name, wanted)
    stored = {entry["alias"] for entry in aliases}
    offered = [*adding, *([entity.name] if name != entity.name and patch.keep_old_name else [])]
    left = {
        "not_stored": [alias for alias in offered if alias not in stored],
        "not_removed": [alias for alias in removing if alias not in removed],
    }
    return aliases, {label: listed for label, listed in left.items() if listed}


def update_entity(tx: Transaction, runtime: Runtime, entity: Entity, patch: Patch) -> Json:
    given = patch.model_fields_set
    name = check_not_blank(patch.name, "name") if "name" in given else entity.name
    aliases, left = _patched_aliases(entity, name, patch)
    edited = entity._replace(
        name=name,
        aliases=aliases,
        description=patch.description if "description" in given else entity.description,
        properties=_patched_properties(entity.properties, patch, {}),
        tags=entity.tags if patch.tags is None else patch.tags,
    )
    if "entity_type" in given:
        edited = edited._replace(entity_type=runtime.checked_entity_type(entity.kind, patch.entity_type))
    return to_json(save_edit(tx, entity, edited)) | left


def update_note(tx: Transaction, note: Note, patch: Patch) -> Json:
    rules = rules_of(tx)
    hook, given = rules.hook(note.kind), patch.model_dump(exclude_unset=True)
    hook.normalize_note_update(to_json(note), given)
    patch = Patch.parse(given)
    edited = note._replace(
        content=note.content if patch.content is None else check_not_blank(patch.content, "content"),
        properties=_patched_properties(note.properties, patch, {} if patch.tags is None else {"tags": patch.tags}),
        **{name: getattr(patch, name) for name in ("name", "salience", "decay_factor") if name in given},
    )
    saved = save_edit(tx, note, hook.settle_note(tx, rules.settings, edited, note))
    check_rules(tx, patch=given)
    hook.note_written(tx, saved, note)
    return to_json(saved)


def _update_edge(tx: Transaction, runtime: Runtime, edge: Edge, patch: Patch) -> Json:
    meant = None if patch.relation is None else read_vocabulary(tx).parse_relation(patch.relation)
    edited = edge._replace(
        relation=meant.base if meant else edge.relation,
        own_relation=meant.own if meant else edge.own_relation,
        weight=edge.weight if patch.weight is None else patch.weight,
        metadata=edge.metadata if patch.properties is None else patch.properties,
    )
    edited = taken_over(edited)
    check_metadata(edited.relation, edited.metadata)
    if meant and (meant.is_inverse or natural_key(edited) != natural_key(edge)):
        if edge.target_backend:
            raise InvalidInput("an edge to another backend keeps its relation; link the two anew", field="relation")
        source, target = (tx.find_live(end, ENDPOINT_TABLES) for end in (edge.source_id, edge.target_id))
        if meant.is_inverse:
            source, target = target, source
        runtime.ontology.check_ends(edited.relation, source, target, edited.own_relation)
        edited = between(edited, source, target)
        if (twin := tx.edge_at(*natural_key(edited))) and twin.seq != edge.seq:
            if meant.own or not meant.symmetric:
                state = "an" if twin.deleted_at is None else "a deleted"
                message = f"these two already have {state} edge with the relation {meant.name}"
                raise Conflict(message, reason="edge_exists", edge_id=twin.id, field="relation")
            remove_edges(tx, [edge])
            edge_written(tx, None, edge)
            log_change(tx, edge, "deleted", hard=True)
            tx.name = f"Edit {quoted(edge)}"
            return to_json(twin)
    saved = save_edit(tx, edge, edited)
    edge_written(tx, saved, edge)
    return to_json(saved)


def update_one(tx: Transaction, runtime: Runtime, params: UpdateParams) -> Json:
    record = find_editable(tx, runtime.ontology, params.id, params.kind, live=True)
    patch = Patch.parse(params.model_dump(exclude_unset=True, exclude={"id", "kind"}))
    if isinstance(record, Edge):
        refuse_foreign(patch.model_fields_set, _EDGE_FIELDS, "an edge")
        return _update_edge(tx, runtime, record, patch)
    if patch.expected_version not in (None, record.version):
        message = f"{quoted(record)} has changed: it is at version {record.version}, not {patch.expected_version}"
        raise Conflict(message, reason="version_mismatch", expected=patch.expected_version, actual=record.version)
    if isinstance(record, Note):
        refuse_foreign(patch.model_fields_set, _NOTE_FIELDS, "a note")
        return update_note(tx, record, patch)
    refuse_foreign(patch.model_fields_set, _ENTITY_FIELDS, "an entity")
    return update_entity(tx, runtime, record, patch)


@verb("update", "Declaration")
async def update(call: Call, params: UpdateParams) -> Json:
    """Changes the given fields of an entity, note or edge, and returns it."""
    return await call.write(lambda tx: update_one(tx, call.runtime, params))
