"""Serves one open store on its channel."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.values import new_id
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve import channel
from khive_desktop.serve.protocol import parse_message, read_frame, reply_frame, write_frame
from khive_desktop.serve.service import Service

# For a reply that is ready, to a client that has stopped reading.
_LAST_REPLY_SECONDS = 1


class SocketServer:
    """A connection carries one request at a time; a client with several opens more."""

    def __init__(self, registry: Registry) -> None:
        self._service = Service(registry)
        self._files = ExitStack()
        self._stop_accepting: Callable[[], None] = lambda: None
        self._connections: dict[asyncio.Task[None], asyncio.StreamWriter] = {}
        self._answering: set[asyncio.Task[None]] = set()
        self._is_closing = False

    async def start(self) -> Path:
        """Returns the socket's path. Raises `Conflict` if another program serves the store."""
        main, *others = (runtime.store for runtime in self._service.registry.backends)
        if main.path is None:
            raise InvalidInput("a store in memory has no socket; name a file")
        secondaries = [store.path for store in others if store.path and not store.read_only]
        address, self._stop_accepting = await channel.listen(
            main.path, self._accept, self._files, read_only=main.read_only, secondaries=secondaries
        )
        return address

    async def close(self, seconds: float) -> None:
        """Stops accepting, gives the requests under way that long to be answered, and removes the socket."""
        self._is_closing = True
        with self._files:
            self._stop_accepting()
            await self._service.drain(seconds)
            if self._answering:
                await asyncio.wait(self._answering, timeout=_LAST_REPLY_SECONDS)
            for connection, writer in self._connections.items():
                writer.transport.abort()
                connection.cancel()
            await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._is_closing:
            writer.close()
            return
        # So that a reply counts as written only once all of it has left.
        writer.transport.set_write_buffer_limits(0)
        connection = asyncio.ensure_future(self._converse(reader, writer))
        self._connections[connection] = writer
        connection.add_done_callback(self._connections.pop)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.current_task()
        assert connection is not None
        session_id = new_id()
        with closing(writer), suppress(EOFError, OSError):
            while not self._is_closing:
                try:
                    frame = await read_frame(reader)
                except InvalidInput as error:
                    # What follows a frame that is too long cannot be told from it.
                    await write_frame(writer, reply_frame(None, error))
                    return
                self._answering.add(connection)
                try:
                    await write_frame(writer, await self._reply(frame, session_id))
                finally:
                    self._answering.discard(connection)

    async def _reply(self, frame: bytes, session_id: str) -> bytes:
        request_id = None
        try:
            message = parse_message(frame)
            message.session_id = message.session_id or session_id
            request_id = message.request_id
            return reply_frame(request_id, await self._service.answer(message))
        except KhiveError as error:
            return reply_frame(request_id, error)
