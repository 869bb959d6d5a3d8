"""stdin and stdout on the event loop. The SDK's own take three changes of thread a message, a third of its cost."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any


class _Pipes:
    """As much of a text file, in each direction, as the SDK uses."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def __aiter__(self) -> "_Pipes":
        return self

    async def __anext__(self) -> str:
        return (await anext(self._reader)).decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


def _are_two_pipes() -> bool:
    ends = [os.fstat(descriptor) for descriptor in (0, 1)]
    are_pipes = all(stat.S_ISFIFO(end.st_mode) or stat.S_ISSOCK(end.st_mode) for end in ends)
    return sys.platform != "win32" and are_pipes and not os.path.samestat(*ends)


@asynccontextmanager
async def standard_pipes() -> AsyncIterator[Any]:
    """Gives None for a terminal or a file, which are left to the SDK."""
    if not _are_two_pipes():
        yield None
        return
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # From now on, a stray print of a library or of a child process misses the wire.
    os.dup2(2, 1)
    reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
    writing, flow = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
    )
    writing.set_write_buffer_limits(0)
    with closing(reading), closing(asyncio.StreamWriter(writing, flow, None, loop)) as writer:
        yield _Pipes(reader, writer)
