"""The owner's verbs for the memories of untrusted agents: `memory.unshared` and `memory.share`."""

from functools import partial

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.memories import MEMORY, SOURCE_PROPERTY, counted_memories
from khive_desktop.model.records import Note, shortened, to_json
from khive_desktop.model.unshared import is_unshared, shared_as
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.delete import log_change
from khive_desktop.packs.kg.link import Link, write_link
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store import memories
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

_MOST_LISTED = 200


class UnsharedParams(Params):
    agent: str | None = None
    """Only this agent's; "" is the one without a name."""
    limit: Count = 50
    """How many, up to 200."""
    offset: Count = 0
    """How many of the newest to pass over."""


class ShareParams(Params):
    ids: list[str] = Field(min_length=1)
    """The memories. One that is shared already is passed over."""


@verb("memory.unshared", "Assertive")
async def unshared(call: Call, params: UnsharedParams) -> Json:
    """Lists the memories that only the agents who made them can see, newest first."""

    def read(reader: Reader) -> Json:
        seqs = memories.newest_first(reader, params.agent, None, only_unshared=True)
        page = seqs[params.offset : params.offset + min(params.limit, _MOST_LISTED)]
        return {"items": [to_json(memory) for memory in reversed(reader.records(NOTES, page))], "total": len(seqs)}

    return await call.read(read)


def _share_one(tx: Transaction, memory: Note) -> None:
    namespace, source = shared_as(memory.namespace), memories.intended_source(tx, memory)
    properties = {name: value for name, value in (memory.properties or {}).items() if name != SOURCE_PROPERTY}
    # Another memory may have its idempotency key there.
    key = None if memory.key and memories.with_key(tx, namespace, memory.key) else memory.key
    shared = tx.save(memory, memory._replace(namespace=namespace, properties=properties, key=key))
    with tx.acting_as(namespace=namespace):
        log_change(tx, shared, "updated", changed_fields=["namespace"])
        # An edge would show a source that is still unshared to everyone.
        if source and not is_unshared(source.namespace):
            write_link(tx, Link(shared, source, "annotates"))
    tx.name = f"Share the memory “{shortened(memory.content)}”"


def _share(tx: Transaction, ids: list[str]) -> Json:
    notes = {note.seq: note for note in (tx.find_live(reference, [NOTES]) for reference in ids)}
    if other := next((note for note in notes.values() if note.kind != MEMORY), None):
        raise InvalidInput(f"{other.id} is no memory", field="ids")
    # Oldest first, since one may be the source of a later one.
    waiting = [notes[seq] for seq in sorted(notes) if is_unshared(notes[seq].namespace)]
    for memory in waiting:
        with tx.part():
            _share_one(tx, memory)
    if len(waiting) > 1:
        tx.name = f"Share {counted_memories(len(waiting))}"
    return {"shared": len(waiting)}


@verb("memory.share", "Declaration")
async def share(call: Call, params: ShareParams) -> Json:
    """Puts untrusted agents' memories in the namespaces that they were meant for, each tied to its `source_id`."""
    return await call.write(partial(_share, ids=params.ids))
