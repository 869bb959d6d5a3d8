"""A message is a pair of notes: the sender's `outbound` copy, and the addressee's `inbound` one."""

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Note, shortened
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import MAX_LABEL_BYTES, Json, check_not_blank, fits_as_alias, full_id, new_id
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import FullId, Params
from khive_desktop.store.merges import merged_away, survivor_id, survivor_ids
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import NOTES, dumps
from khive_desktop.store.transaction import Transaction

MESSAGE = "message"
_IS_MESSAGE = f"kind = '{MESSAGE}'"
SCHEMA = (f"CREATE INDEX IF NOT EXISTS comm_copies ON notes (properties ->> 'outbound_ref') WHERE {_IS_MESSAGE}",)


class SendParams(Params):
    to: str
    """The addressee's name."""
    content: str
    """The text."""
    subject: str | None = None
    """A title."""
    thread_id: FullId | None = None
    """The thread to continue. Without it the message starts one, named by its own id."""


class DeliveredParams(Params):
    id: FullId
    """The `full_id` that `comm.send` returned."""


@verb("comm.send", "Commissive")
async def send(call: Call, params: SendParams) -> Json:
    """Leaves a message in this store, as an outbound and an inbound note. Nothing goes over a network."""
    to = check_not_blank(params.to, "to").strip()
    if not (fits_as_alias(to) and to.isprintable()):
        raise InvalidInput(f"an addressee's name is one line of up to {MAX_LABEL_BYTES} bytes", field="to")

    def run(tx: Transaction) -> Json:
        def copy(**properties: object) -> Draft:
            return Draft(name=params.subject, content=params.content, properties=envelope | properties)

        sent_id = new_id()
        envelope: Json = {"from_actor": call.token.actor.id, "to_actor": to, "thread_id": params.thread_id or sent_id}
        envelope |= params.model_dump(include={"subject"}, exclude_none=True) | {"sent_at": micros_to_iso(tx.now)}
        add_note(tx, MESSAGE, copy(direction="outbound"), note_id=sent_id)
        add_note(tx, MESSAGE, copy(direction="inbound", outbound_ref=sent_id))
        tx.name = f"Send a message to “{shortened(to)}”"
        return {"id": sent_id[:8], "full_id": sent_id, "thread_id": envelope["thread_id"]}

    return await call.write(run)


@verb("comm.delivered", "Assertive")
async def delivered(call: Call, params: DeliveredParams) -> Json:
    """Whether a message of the caller's has its inbound copy in this store. It says nothing of who has read it."""

    def count(reader: Reader) -> int:
        sent_id = survivor_id(reader, params.id)
        ids = dumps([sent_id, *merged_away(reader, [sent_id])])
        clause = f"""WHERE {_IS_MESSAGE} AND properties ->> 'outbound_ref' {IN_LIST} AND namespace = ?
            AND deleted_at ISNULL AND properties ->> 'direction' = 'inbound' AND properties ->> 'from_actor' = ?"""
        return len(reader.select(NOTES, clause, ids, call.token.namespace, call.token.actor.id))

    copies = await call.read(count)
    status = "delivered" if copies else "undelivered"
    return {"id": params.id, "status": status, "delivered": bool(copies), "inbound_count": copies}


def latest_messages(reader: Reader, most: int) -> list[Note]:
    """In all namespaces, newest first, and without the inbound copy of one that is listed."""
    clause = f"WHERE {_IS_MESSAGE} AND deleted_at ISNULL ORDER BY seq DESC LIMIT ?"
    notes = reader.select(NOTES, clause, 2 * most)
    ids = {note.id for note in notes}
    ids.update(merged_away(reader, ids))
    return [note for note in notes if str((note.properties or {}).get("outbound_ref")) not in ids][:most]


def _thread_named_by(message: Note) -> str:
    named = (message.properties or {}).get("thread_id")
    return (isinstance(named, str) and full_id(named)) or message.id


def latest_threads(reader: Reader, most: int) -> dict[str, list[Note]]:
    """The latest messages, by their thread's id. A thread whose first message was merged goes on in the survivor's."""
    messages = latest_messages(reader, most)
    survivors = survivor_ids(reader, map(_thread_named_by, messages))
    joined = {note.id: _thread_named_by(note) for note in reader.with_ids(NOTES, survivors.values())}
    threads: dict[str, list[Note]] = {}
    for message in messages:
        named = _thread_named_by(message)
        threads.setdefault(joined.get(survivors.get(named, ""), named), []).append(message)
    return threads
