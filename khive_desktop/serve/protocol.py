"""What crosses the socket: frames of JSON, each after its length in four big-endian bytes."""

import asyncio
from typing import Literal

import orjson
from pydantic import Field

from khive_desktop.model.errors import Cancelled, InvalidInput, KhiveError
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json
from khive_desktop.runtime.params import FullId, Params
from khive_desktop.runtime.presentation import Mode
from khive_desktop.serve.language import MAX_OPERATIONS

PROTOCOL_VERSION = 1
MAX_FRAME_BYTES = 8 * 2**20
_LENGTH_BYTES = 4


class Arguments(Params):
    ops: str
    """One call, a [batch, of, calls], a chain | of | calls, or the JSON form."""
    presentation: Mode = "agent"
    """`agent` shortens ids, leaves out what is empty, and cuts a long reply. `verbose` and `human` change nothing."""
    presentation_per_op: list[Mode | None] | None = Field(default=None, max_length=MAX_OPERATIONS)
    """A mode for each operation, by position. null means `presentation`."""

    def mode_of(self, position: int) -> Mode:
        own = self.presentation_per_op or []
        return (own[position] if position < len(own) else None) or self.presentation


class Message(Arguments):
    """A request with its caller. It has no field for the origin: whatever comes this way is an agent's."""

    protocol_version: Literal[1]
    config_id: str | None = None
    """The fingerprint of the settings that the caller needs. Without one, the server's own will do."""
    namespace: str = DEFAULT_NAMESPACE
    actor_id: str | None = None
    visible_namespaces: list[str] = Field(default_factory=list, max_length=256)
    process_ref: str | None = Field(default=None, max_length=1024)
    request_id: str | None = Field(default=None, max_length=256)
    session_id: FullId | None = None
    key_proof: str | None = Field(default=None, pattern="^[0-9a-f]{64}$", repr=False)
    """From a caller that has the store's key, and whom a lock therefore does not shut out."""


class Mismatch(KhiveError):
    """The two ends differ in their version or settings."""

    code = "mismatch"


class Closing(KhiveError):
    code = "closing"


class Locked(Cancelled):
    """Raised during a write, it rolls that back."""

    code = "locked"

    @classmethod
    def for_agent(cls, detail: str = "") -> "Locked":
        return cls(f"the store is locked{detail}; ask its owner to unlock it in khive desktop, then try again")


class ConnectionLost(KhiveError):
    code = "connection_lost"
    wrote_nothing = False


class ResultTooLarge(KhiveError):
    code = "result_too_large"
    wrote_nothing = False


def parse_message(frame: bytes) -> Message:
    try:
        fields = orjson.loads(frame)
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"the frame is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InvalidInput("the frame is not a JSON object")
    # Before the other fields, which another version may spell differently.
    if fields.get("protocol_version") != PROTOCOL_VERSION:
        raise Mismatch(f"the program that serves this store speaks protocol_version {PROTOCOL_VERSION} only")
    return Message.parse(fields)


def reply_frame(request_id: str | None, outcome: bytes | KhiveError) -> bytes:
    """Holds the `envelope`, or else an `error`, which means that nothing ran."""
    body: Json = (
        {"error": outcome.to_wire()} if isinstance(outcome, KhiveError) else {"envelope": orjson.Fragment(outcome)}
    )
    return orjson.dumps({"protocol_version": PROTOCOL_VERSION, "request_id": request_id} | body)


async def read_frame(reader: asyncio.StreamReader) -> bytes:
    """Raises `EOFError` if the other end has gone."""
    length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES), "big")
    if length > MAX_FRAME_BYTES:
        raise InvalidInput(f"a frame holds at most {MAX_FRAME_BYTES >> 20} MiB")
    return await reader.readexactly(length)


async def write_frame(writer: asyncio.StreamWriter, frame: bytes) -> None:
    writer.write(len(frame).to_bytes(_LENGTH_BYTES, "big") + frame)
    await writer.drain()
