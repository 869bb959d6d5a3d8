"""The `stream.*` verbs: numbered entries that are only ever added to."""

from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import AfterValidator, Field

from khive_desktop.model.errors import REFUSALS, Conflict, InvalidInput, KhiveError
from khive_desktop.model.records import shortened
from khive_desktop.model.streams import LAST_NUMBER, Place
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import MAX_LABEL_BYTES, Json
from khive_desktop.packs.kg.create import Prepared, add_note, after_create, prepare
from khive_desktop.packs.kg.link import MAX_BULK
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params, Positive
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import streams
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction

_MOST_READ = 10_000


def _checked_name(name: str) -> str:
    if len(name.encode()) > MAX_LABEL_BYTES or "\0" in name:
        raise ValueError(f"a stream's name is up to {MAX_LABEL_BYTES} bytes long, with no NUL")
    return name


class StreamParams(Params):
    stream: Annotated[str, AfterValidator(_checked_name)]
    """The stream's name within the namespace."""


class AppendParams(StreamParams):
    record: Any
    """Any JSON value."""
    expected_seq: int | None = None
    """Refuses the entry unless it would get this number."""
    note_kind: str = "observation"
    """The kind of the note that holds the entry."""
    tags: list[str] | None = None
    """The note's tags."""


class ReadParams(StreamParams):
    after: Annotated[int, Field(ge=0, lt=LAST_NUMBER)] = 0
    """Starts with the entry after this number."""
    limit: Positive = 1000
    """How many entries, up to 10,000."""


class BatchParams(Params):
    ops: list[Any] = Field(min_length=1, max_length=MAX_BULK)
    """Up to 1000 members, each with `op: "append"` and the arguments of `stream.append`."""
    atomic: bool = False
    """All or nothing."""


class _Entry(NamedTuple):
    params: AppendParams
    note: Prepared


async def _prepared(call: Call, params: AppendParams) -> _Entry:
    args: Json = {"kind": "note", "note_kind": params.note_kind, "content": dumps(params.record)}
    try:
        return _Entry(
            params, await prepare(call.runtime, args | params.model_dump(include={"tags"}, exclude_none=True))
        )
    except InvalidInput as error:
        # A kind's hook is not told which verb it serves.
        if "route" in error.details:
            error.details["route"] = call.verb
        raise


def _append(tx: Transaction, runtime: Runtime, entry: _Entry) -> Json:
    stream, expected = entry.params.stream, entry.params.expected_seq
    number = streams.head(tx, tx.author.namespace, stream) + 1
    if expected not in (None, number):
        message = f"the next entry of the stream {stream!r} is {number}, not {expected}"
        raise Conflict(message, reason="seq_conflict", stream=stream, expected_seq=str(expected), next_seq=str(number))
    note = add_note(tx, entry.note.kind, entry.note.draft, runtime, Place(stream, number).key)
    tx.name = f"Append to the stream “{shortened(stream)}”"
    return {"seq": number, "id": note.id, "created_at": micros_to_iso(note.created_at)}


@verb("stream.append", "Commissive")
async def append(call: Call, params: AppendParams) -> Json:
    """Adds a JSON value to the end of a stream, and returns its number."""
    entry = await _prepared(call, params)
    reply = await call.write(lambda tx: _append(tx, call.runtime, entry))
    await after_create(call.runtime, entry.note, reply["id"])
    return reply


@verb("stream.read", "Assertive")
async def read(call: Call, params: ReadParams) -> Json:
    """A stream's entries, in order. `next_after` is the `after` of the next page, or null at the end."""

    def page(reader: Reader) -> Json:
        which = call.token.namespace, params.stream
        head, notes = streams.head(reader, *which), streams.entries(reader, *which, params.after, limit)
        entries = [
            {"seq": seq, "id": n.id, "record": orjson.loads(n.content), "created_at": micros_to_iso(n.created_at)}
            for seq, n in enumerate(notes, params.after + 1)
        ]
        last = params.after + len(entries)
        return {"entries": entries, "head_seq": head, "next_after": last if last < head else None}

    limit = min(params.limit, _MOST_READ)
    return await call.read(page)


@verb("stream.stat", "Assertive")
async def stat(call: Call, params: StreamParams) -> Json:
    """The number of a stream's last entry, and how many it has."""
    head = await call.read(lambda reader: streams.head(reader, call.token.namespace, params.stream))
    return {"head_seq": head, "count": head}


def _of_member(error: KhiveError, index: int) -> KhiveError:
    return type(error)(f"ops[{index}]: {error.reason}", **(error.details | {"member": str(index)}))


async def _member(call: Call, member: Any) -> _Entry | Conflict:
    """An unknown `op` is no malformed member: it is refused in its turn."""
    if not (isinstance(member, dict) and isinstance(op := member.get("op"), str)):
        raise InvalidInput('a member is an object with op: "append"', field="ops")
    if op != "append":
        return Conflict(f"unknown op {shortened(op)!r}; valid: append", reason="unknown_op", op=op)
    return await _prepared(call, AppendParams.parse({name: value for name, value in member.items() if name != "op"}))


@verb("stream.batch", "Commissive")
async def batch(call: Call, params: BatchParams) -> Json:
    """Appends several entries in order, as one step. Unless `atomic`, a refused member's result is its error."""
    members: list[_Entry | Conflict] = []
    for index, member in enumerate(params.ops):
        try:
            members.append(await _member(call, member))
        except REFUSALS as error:
            raise _of_member(error, index) from error

    def run(tx: Transaction) -> list[Json]:
        results = []
        for index, member in enumerate(members):
            try:
                if isinstance(member, Conflict):
                    raise member
                with tx.savepoint():
                    results.append(_append(tx, call.runtime, member))
            except REFUSALS as error:
                if params.atomic:
                    raise _of_member(error, index) from error
                results.append(error.to_wire())
        if len({member.params.stream for member in members if isinstance(member, _Entry)}) > 1:
            tx.name = "Append to several streams"
        return results

    results = await call.write(run)
    for entry, result in zip(members, results, strict=True):
        if isinstance(entry, _Entry) and "id" in result:
            await after_create(call.runtime, entry.note, result["id"])
    return {"results": results, "committed": True}
