"""The `create` verb: an entity, a note, or many of them."""

import logging
from copy import deepcopy
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from khive_desktop.model.errors import REFUSALS, InvalidInput, KhiveError
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.records import Note, counted, quoted, to_json
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json, check_not_blank, check_properties, new_id
from khive_desktop.packs.kg.kinds import parse_kind, refuse_foreign
from khive_desktop.packs.kg.link import MAX_BULK, Link, LinkSpec, at_index, link_one, write_link
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Fraction, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.search.passages import MAX_CHARACTERS
from khive_desktop.search.text import named_like
from khive_desktop.store import vector_queue
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import ENDPOINT_TABLES
from khive_desktop.store.tables import ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

log = logging.getLogger(__name__)

_SHARED_FIELDS = ("kind", "name", "properties", "tags")
_FIELDS = {
    Substrate.ENTITY: (*_SHARED_FIELDS, "entity_kind", "description", "entity_type", "edges", "skip_dedup_check"),
    Substrate.NOTE: (*_SHARED_FIELDS, "note_kind", "content", "salience", "embedding_content", "annotates"),
}
_LOOK_ALIKES = 5


class _KindNamed(Params):
    # What `create` does not know is for the kind's hook.
    model_config = ConfigDict(extra="allow")

    kind: str | None = None
    """An entity kind such as `person`, an own kind, a note kind such as `question`, or `note` for an observation."""
    entity_kind: str | None = None
    """The specific kind, when `kind` is `entity`."""
    note_kind: str | None = None
    """The specific kind, when `kind` is `note`."""


class Draft(_KindNamed):
    name: str | None = None
    """Required of an entity."""
    description: str | None = None
    """Of an entity."""
    entity_type: str | None = None
    """A subtype of the entity's kind, such as `paper`."""
    properties: Json | None = None
    """Any object."""
    tags: list[str] | None = None
    """Free labels."""
    edges: list[Json] | None = Field(None, max_length=MAX_BULK)
    """Edges from the new entity: `target_id`, `relation` and `weight`. One that fails does not undo the entity."""
    skip_dedup_check: bool = False
    """Does not look for entities with a like name."""
    content: str | None = None
    """Required of a note."""
    salience: Fraction | None = None
    """How much a note matters, from 0 to 1."""
    embedding_content: str | None = None
    """The start of `content`, to stand for all of it in search by meaning."""
    annotates: list[str] | None = Field(None, max_length=MAX_BULK)
    """The records that a note is about."""


class CreateParams(Draft):
    items: list[Any] | None = Field(None, max_length=MAX_BULK)
    """Up to 1000 entities or notes, each with the arguments above, in place of a single one."""
    atomic: bool = True
    """With `items`: all or nothing."""
    verbose: bool = False
    """With `items`: return whole records."""


class Prepared(NamedTuple):
    substrate: Substrate
    kind: str
    draft: Draft
    args: Json
    own_kind: str | None = None


def refuse_foreign_to(substrate: Substrate, args: Json) -> None:
    """A kind with a hook may take any argument, so it is the hook that calls this, once it has taken its own."""
    given = {name for name, value in args.items() if value is not None or name not in Draft.model_fields}
    refuse_foreign(given, _FIELDS[substrate], f"a new {substrate.label}")


async def prepare(runtime: Runtime, arguments: Any, words: Vocabulary = NO_WORDS) -> Prepared:
    named = _KindNamed.parse(arguments)
    if named.kind is None:
        raise InvalidInput("kind is required", field="kind")
    kind = parse_kind(runtime.ontology, named.kind, named.entity_kind, named.note_kind, words=words)
    if kind.substrate not in _FIELDS:
        raise InvalidInput(f"create makes entities and notes, not {kind.substrate.label}s", field="kind")
    if kind.substrate == Substrate.ENTITY and kind.specific is None:
        raise InvalidInput(f"an entity needs a specific kind: {', '.join(runtime.ontology.entity_kinds)}", field="kind")
    specific = kind.specific or "observation"
    args = deepcopy(arguments)
    await runtime.kind_hook(specific).prepare_create(runtime, args)
    if specific not in runtime.kind_hooks:
        refuse_foreign_to(kind.substrate, args)
    draft = Draft.parse(args)
    return Prepared(
        kind.substrate,
        specific,
        draft.model_copy(update={"entity_type": kind.implied_type}) if draft.entity_type is None else draft,
        args,
        kind.own,
    )


def add_note(
    tx: Transaction,
    kind: str,
    draft: Draft,
    runtime: Runtime | None = None,
    key: str | None = None,
    *,
    note_id: str | None = None,
) -> Note:
    """The kind's hook settles the note only if there is a `runtime`."""
    content = check_not_blank(draft.content, "content")
    start = draft.embedding_content
    if start is not None and not (start and start != content and content.startswith(start)):
        raise InvalidInput("embedding_content must be the start of content, and shorter", field="embedding_content")
    check_properties(draft.properties)
    properties = draft.properties if draft.tags is None else (draft.properties or {}) | {"tags": draft.tags}
    targets = {target.seq: target for target in (tx.find_live(t, ENDPOINT_TABLES) for t in draft.annotates or ())}
    note = Note(tx.next_seq(NOTES), note_id or new_id(), tx.author.namespace, kind, content, tx.now, tx.now, draft.name)
    note = note._replace(salience=draft.salience, properties=properties, key=key)
    note = tx.add(runtime.kind_hook(kind).settle_note(tx, runtime.settings, note, None) if runtime else note)
    if start:
        vector_queue.embed_only(tx.db, note, start)
    payload = {"id": note.id, "namespace": note.namespace, "kind": kind}
    tx.log("note_created", payload, substrate="note", target_id=note.id)
    for target in targets.values():
        write_link(tx, Link(note, target, "annotates"))
    tx.name = f"Annotate {quoted(*targets.values())}" if len(targets) == 1 else f"Add {quoted(note)}"
    if runtime:
        runtime.kind_hook(kind).note_written(tx, note, None)
    return note


def add_prepared(tx: Transaction, runtime: Runtime, prepared: Prepared, look_in: tuple[str, ...] = ()) -> Json:
    """`look_in` names the namespaces in which to look for an entity with a like name."""
    kind, draft = prepared.kind, prepared.draft
    if prepared.substrate == Substrate.NOTE:
        return to_json(add_note(tx, kind, draft, runtime))
    fields = draft.model_dump(include={"description", "entity_type", "properties", "tags"})
    entity = runtime.add_entity(tx, prepared.own_kind or kind, draft.name, **fields)
    # Before its edges, each of which may fail alone.
    tx.check_rules()
    reply, step_name = to_json(entity), tx.name
    if look_in and not draft.skip_dedup_check:
        where = Filter().among("namespace", look_in).equal("kind", kind)
        if similar := named_like(tx, ENTITIES, entity.name, where, _LOOK_ALIKES):
            reply["similar_existing"] = [{"id": other.id, "name": other.name, "kind": kind} for other in similar]
    for index, edge in enumerate(draft.edges or ()):
        try:
            link_one(tx, runtime, LinkSpec.parse(edge | {"source_id": entity.id}))
        except REFUSALS as error:
            reply.setdefault("edge_errors", []).append({"index": index, "error": str(error)})
    tx.name = step_name
    return reply


async def after_create(runtime: Runtime, prepared: Prepared, record_id: str) -> None:
    try:
        await runtime.kind_hook(prepared.kind).after_create(runtime, record_id, prepared.args)
    except Exception:
        log.exception("the after_create hook of the kind %s failed", prepared.kind)


async def _create_many(call: Call, params: CreateParams, items: list[Any]) -> Json:
    results: dict[int, Json] = {}
    ready: dict[int, Prepared] = {}

    def fail(index: int, error: KhiveError) -> None:
        if params.atomic:
            raise at_index(error, "items", index) from error
        results[index] = {"index": index, "ok": False, "error": error.to_wire()}

    def add_all(tx: Transaction) -> dict[int, Json]:
        created = {}
        for index, prepared in ready.items():
            try:
                with tx.savepoint(), tx.part():
                    created[index] = add_prepared(tx, call.runtime, prepared)
            except REFUSALS as error:
                fail(index, error)
        if len(created) > 1:
            tx.name = f"Add {counted(len(created), 'record')}"
        return created

    words = await call.read(read_vocabulary)
    shared = {} if params.kind is None else {"kind": params.kind}
    for index, item in enumerate(items):
        try:
            ready[index] = await prepare(call.runtime, shared | item if isinstance(item, dict) else item, words)
        except REFUSALS as error:
            fail(index, error)
    created = await call.write(add_all)
    for index, record in created.items():
        await after_create(call.runtime, ready[index], record["id"])
        brief = {name: record[name] for name in ("id", "kind", "own_kind", "name", "edge_errors") if name in record}
        results[index] = {"index": index, "ok": True, "result": record if params.verbose else brief}
    counts = {"attempted": len(items), "created": len(created), "skipped": 0, "failed": len(items) - len(created)}
    return counts | {"results": [results[index] for index in range(len(items))]}


@verb("create", "Commissive")
async def create(call: Call, params: CreateParams) -> Json:
    """Adds an entity or a note and returns it, with any look-alikes in `similar_existing`."""
    if params.items is not None:
        refuse_foreign(params.named(), ("items", "kind", "atomic", "verbose"), "a bulk create")
        return await _create_many(call, params, params.items)
    words = await call.read(read_vocabulary)
    prepared = await prepare(call.runtime, params.model_dump(exclude_unset=True, exclude={"items"}), words)
    record = await call.write(lambda tx: add_prepared(tx, call.runtime, prepared, call.token.visible_namespaces))
    await after_create(call.runtime, prepared, record["id"])
    text = prepared.draft.embedding_content or prepared.draft.content or prepared.draft.description or ""
    if len(text) > MAX_CHARACTERS and call.runtime.meaning.embedder():
        record["warnings"] = [f"search by meaning sees only the first {MAX_CHARACTERS:,} characters of this text"]
    return record
