"""Sends requests to the program that serves a store."""

import asyncio
from contextlib import suppress
from pathlib import Path

import orjson

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json
from khive_desktop.serve import channel
from khive_desktop.serve.protocol import ConnectionLost, Message, read_frame, write_frame

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class SocketClient:
    """Each request under way has a connection of its own, so a read never waits behind a write."""

    def __init__(self, store: Path) -> None:
        self._store = store.resolve()
        self._idle: list[_Streams] = []

    async def send(self, message: Message) -> Json | None:
        """The reply, or None if nobody serves the store. After `ConnectionLost`, the request may have run."""
        if (streams := await self._connection()) is None:
            return None
        reader, writer = streams
        try:
            await write_frame(writer, message.model_dump_json(exclude_none=True).encode())
            reply: Json = orjson.loads(await read_frame(reader))
        except BaseException as error:
            writer.close()
            if isinstance(error, EOFError | OSError | ValueError | InvalidInput):
                advice = "it may have run, so look before you repeat it"
                raise ConnectionLost(f"the store was closed before it answered; {advice}") from None
            raise
        self._idle.append(streams)
        return reply

    async def _connection(self) -> _Streams | None:
        while self._idle:
            reader, writer = self._idle.pop()
            if not (reader.at_eof() or writer.is_closing()):
                return reader, writer
            writer.close()
        if address := channel.find(self._store):
            with suppress(OSError):
                return await channel.connect(address)
        return None

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()
