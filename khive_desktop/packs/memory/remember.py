"""The `memory.remember` verb, and the hook that closes every other road to a new memory."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from khive_desktop.model import memories
from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.memories import (
    AUTHOR_PROPERTY,
    DEFAULT_DECAY,
    MEMORY,
    SOURCE_PROPERTY,
    TYPE_PROPERTY,
    MemoryType,
)
from khive_desktop.model.records import Note, shortened
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.unshared import is_unshared, unshared_in
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json, check_namespace, check_not_blank, new_id
from khive_desktop.packs.kg.link import Link, write_link
from khive_desktop.runtime.hooks import KindHook
from khive_desktop.runtime.identity import UNATTRIBUTED, NamespaceToken
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Fraction, Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import quotas, vector_queue
from khive_desktop.store.memories import source_edges, with_key
from khive_desktop.store.reader import ENDPOINT_TABLES
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

_RESERVED_KEYS = "khive:"


def _refusal(route: str) -> InvalidInput:
    message = "a memory is made only by memory.remember"
    return InvalidInput(message, reason="kind_admission_refused", kind=MEMORY, route=route)


class MemoryHook(KindHook):
    async def prepare_create(self, runtime: Runtime, args: Json) -> None:
        # The stream verbs put their own name in place of this route.
        raise _refusal("create")

    def validate_proposal_note(self, draft: Mapping[str, Any]) -> None:
        raise _refusal("proposal_add_note")


class RememberParams(Params):
    content: str
    """What to remember."""
    memory_type: MemoryType = "episodic"
    """`episodic` for something that happened, kept in the caller's namespace; `semantic` for a lasting fact."""
    salience: Fraction | None = None
    """How much it matters, from 0 to 1. By default 0.3 if episodic, 0.5 if semantic."""
    decay_factor: Annotated[float, Field(ge=0)] = DEFAULT_DECAY
    """How fast it fades. The half-life in days is 0.693 divided by this; 0 never fades."""
    source_id: str | None = None
    """The record that it comes from, which it annotates once it is shared."""
    tags: list[str] | None = None
    """Free labels."""
    embedding_model: str | None = None
    """The one engine that is to embed it; by default all do."""
    idempotency_key: str | None = Field(None, max_length=512)
    """Makes a retry safe: the same key and content return the stored memory."""


def _namespace(token: NamespaceToken, memory_type: MemoryType) -> str:
    if token.explicit_namespace:
        return token.namespace
    return check_namespace(token.actor.id) if memory_type == "episodic" else DEFAULT_NAMESPACE


def shown_values(memory: Note) -> Json:
    return {
        "salience": memories.salience_of(memory),
        "decay_factor": memories.decay_of(memory),
        "memory_type": memories.type_of(memory),
        "created_at": micros_to_iso(memory.created_at),
    }


def _reply(tx: Transaction, memory: Note) -> Json:
    edges = source_edges(tx, [memory.seq])
    reply = {"id": memory.id, "kind": MEMORY} | shown_values(memory)
    if edges:
        reply["edge_id"] = edges[0].id
    if is_unshared(memory.namespace):
        reply["shared"] = False
    return reply


def _stored_under(tx: Transaction, key: str, namespace: str, token: NamespaceToken) -> Note | None:
    """An agent's memory may have been shared since its first try, or the agent trusted."""
    if token.sight and (own := with_key(tx, unshared_in(namespace, token.actor.id), key)):
        return own
    stored = with_key(tx, namespace, key)
    if stored and token.is_untrusted and (memories.author_of(stored) or UNATTRIBUTED) != token.actor.id:
        return None
    return stored


def add_memory(tx: Transaction, params: RememberParams, author: str | None) -> Note:
    source = None if params.source_id is None else tx.find_live(params.source_id, ENDPOINT_TABLES)
    properties = {TYPE_PROPERTY: params.memory_type, "tags": params.tags, AUTHOR_PROPERTY: author}
    is_shared = not is_unshared(tx.author.namespace)
    if source and not is_shared:
        properties[SOURCE_PROPERTY] = source.id
    memory = Note(
        *(tx.next_seq(NOTES), new_id(), tx.author.namespace, MEMORY, params.content, tx.now, tx.now),
        salience=memories.DEFAULT_SALIENCE[params.memory_type] if params.salience is None else params.salience,
        decay_factor=params.decay_factor,
        properties={name: value for name, value in properties.items() if value},
        key=params.idempotency_key,
    )
    tx.add(memory)
    payload = {"id": memory.id, "namespace": memory.namespace, "kind": MEMORY}
    tx.log("note_created", payload, substrate="note", target_id=memory.id)
    if source and is_shared:
        write_link(tx, Link(memory, source, "annotates"))
    tx.name = f"Remember “{shortened(memory.content)}”"
    return memory


@verb("memory.remember", "Commissive")
async def remember(call: Call, params: RememberParams) -> Json:
    """Stores something for `memory.recall` to find later. An untrusted agent's is its own until the owner shares it."""
    check_not_blank(params.content, "content")
    key, actor = params.idempotency_key, call.token.actor
    if key is not None and check_not_blank(key, "idempotency_key").startswith(_RESERVED_KEYS):
        raise InvalidInput(f"keys that start with {_RESERVED_KEYS} are reserved", field="idempotency_key")
    only = None if params.embedding_model is None else call.runtime.engine(params.embedding_model)
    namespace = _namespace(call.token, params.memory_type)
    home = check_namespace(unshared_in(namespace, actor.id)) if call.token.is_untrusted else namespace

    def run(tx: Transaction) -> Json:
        if key and (stored := _stored_under(tx, key, namespace, call.token)):
            if stored.content != params.content:
                message = "this idempotency_key was used for other content"
                raise Conflict(message, reason="idempotency_key_conflict", key=key, existing_id=stored.id)
            return _reply(tx, stored) | {"replayed": True}
        with tx.acting_as(namespace=home):
            memory = add_memory(tx, params, None if actor.unattributed else actor.id)
        if call.token.is_untrusted:
            quotas.check_memories(tx, actor.id)
        if only:
            vector_queue.leave_to(tx.db, memory.seq, only.engine)
        return _reply(tx, memory)

    return await call.write(run)
